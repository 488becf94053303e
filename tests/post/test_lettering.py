import unicodedata

import pytest
from PIL import Image

from orchestrator.media import lettering
from orchestrator.media.card import card

BOX = (40, 30, 280, 150)


def lettered(text):
    picture = Image.new("RGB", (320, 180))
    lettering.letter(picture, text, BOX, 20)
    return picture


@pytest.mark.parametrize(
    "text",
    ["Trăm năm trong cõi người ta " * 3, "word " * 50_000, "W" * 300, "a\n" * 40],
    ids=lambda text: ascii(text[:6]),
)
def test_any_amount_of_text_is_wrapped_inside_the_box(text):
    left, top, right, bottom = lettered(text).getbbox()
    assert BOX[0] - 1 <= left < right <= BOX[2] + 1
    assert BOX[1] <= top < bottom <= BOX[3]
    assert bottom - top > 60


def test_no_text_draws_nothing():
    assert lettered("").getbbox() is None


def test_decomposed_accents_look_like_composed_ones():
    assert lettered(unicodedata.normalize("NFD", "Thúy Kiều")) == lettered("Thúy Kiều")


def test_vietnamese_accents_are_told_apart():
    assert len({lettered(word).tobytes() for word in ("Kiều", "Kiểu", "Kiệu", "Kieu")}) == 4


@pytest.mark.parametrize("size", [(64, 64), (90, 160), (320, 180)])
def test_a_card_of_any_shape_is_the_same_every_time_and_shows_its_words(size):
    made = card(*size, "shot01", "A river")
    assert made.size == size
    assert made == card(*size, "shot01", "A river") != card(*size, "shot01", "Moon")
