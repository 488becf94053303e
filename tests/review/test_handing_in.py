"""What the Inbox says of a file that is dropped on a card."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import ffmpeg
import numpy as np
import pytest
from PIL import Image

from orchestrator.media.ffmpeg import run, target
from tests.media import pan, picture, write_clip, write_picture
from tests.review.page import Page, Refused, step_of
from tests.shows import Show, blacked, shot, sid

pytestmark = pytest.mark.usefixtures("fast")

FIRST, SECOND = sid(1, 1), sid(1, 2)


@pytest.fixture
def show(tmp_path):
    show = Show(tmp_path / "show", [shot(1, 1), shot(1, 2)], "inbox")
    show.render(code=1)
    return show


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "download.mp4", pan(1, 24))


def cards(page):
    return re.findall(r'<article id="(\w+)"', page.markup("/inbox"))


def test_a_rejected_clip_stays_on_its_card_with_the_reason_and_a_link(show, tmp_path):
    page = Page(show)
    answer = page.drop(FIRST, write_clip(tmp_path / "dark.mp4", blacked(pan(1, 24))))
    assert "Take 1 rejected: black, frames 10–13" in answer["words"]
    assert f'Take 1 rejected: black, frames 10–13. <a href="/shots/{FIRST}">' in page.markup("/inbox")


def test_one_file_sent_twice_at_once_is_one_take(show, clip):
    page = Page(show)
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: page.drop(FIRST, clip), range(2)))
    assert sorted(answer.get("doubted", False) for answer in answers) == [False, True]
    assert len(step_of(show, FIRST).history.takes) == 1


def test_a_retake_has_its_card_at_once(show, clip):
    page = Page(show)
    page.drop(FIRST, clip)
    assert cards(page) == [SECOND]
    page.decide(page.choice("retake", FIRST), note="Slower")
    assert cards(page) == [FIRST]
    assert "Slower" in page.words("/inbox")


def test_a_wrong_clip_that_passed_can_be_taken_back(show, clip):
    page = Page(show)
    (undo,) = page.drop(FIRST, clip)["undo"]
    assert "take back the file" in page.decide(undo)
    assert (show.states()[0], cards(page)) == ("waiting", [FIRST])


@pytest.mark.parametrize(("name", "what"), [("all.zip", "archive"), ("song.mp3", "sound"), ("face.png", "picture")])
def test_a_file_of_another_kind_is_named_with_what_the_card_wants(show, tmp_path, name, what):
    file = tmp_path / name
    if what == "archive":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("clip.mp4", "a clip")
    elif what == "sound":
        run(ffmpeg.input("sine=duration=0.2", f="lavfi").output(target(file)))
    else:
        write_picture(file, picture(7))
    with pytest.raises(Refused, match=rf"{name} is .*{what}.*(clip|video)"):
        Page(show).drop(FIRST, file, wants="video")


def test_a_card_shows_the_still_that_is_in_use(tmp_path):
    show = Show(tmp_path / "show", [shot(1, 1, still_prompt="At the gate")], "inbox")
    show.render(code=1)
    page = Page(show)
    for seed, wants in ((7, "still"), (8, "video")):
        page.drop(FIRST, write_picture(tmp_path / f"still{seed}.png", picture(seed)), wants=wants)
    start = re.search(r'<img src="([^"]+)" alt="Start picture"', page.markup("/inbox"))[1]
    assert (np.asarray(Image.open(io.BytesIO(page.client.get(start).data)))[..., ::-1] == picture(8)).all()
