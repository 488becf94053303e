import sys
import unicodedata

import cv2
import numpy as np
import pytest

from detectors import scan
from detectors.finding import Finding
from detectors.text import check_words, read_findings, tesseract
from detectors.text.tesseract import language_packs
from tests.detectors.text.lettering import BLACK, letter, needs_tesseract
from tests.media import pan, picture, write_clip

CAPTION = Finding(kind="burned_text", start_frame=0, end_frame=0, severity="error", message="Text.", box=(0, 0, 9, 9))


def card(path, text, **style):
    frame = np.full((144, 320, 3), 70, np.uint8)
    letter([frame], text, at=(0.5, 0.5), size=24, **style)
    return write_clip(path, [frame])


@pytest.mark.parametrize(
    ("language", "packs"),
    [
        ("vi", ["vie"]),
        ("vie+eng", ["vie", "eng"]),
        ("en-GB + vi_VN", ["eng", "vie"]),
        ("zh-TW", ["chi_tra"]),
        ("chi_sim", ["chi_sim"]),
        ("", ["eng"]),
    ],
)
def test_language_codes(language, packs):
    assert language_packs(language) == packs


@needs_tesseract()
def test_each_caption_of_a_finding_is_read_once(tmp_path):
    frames = pan(picture(1, 320, 180) // 2, 30, speed=1)
    letter(frames[:13], "Wait by the gate", size=20)
    letter(frames[13:], "Nobody comes here", size=20)
    clip = write_clip(tmp_path / "Truyện Kiều's -y.mp4", frames)
    other = Finding(kind="cut", start_frame=3, end_frame=3, severity="error", message="A cut.")

    cut, caption = read_findings(clip, [other, *scan(clip).findings])

    assert cut == other
    assert caption.text == "Wait by the gate\nNobody comes here"


@needs_tesseract("vi")
def test_vietnamese_is_read_and_a_wrong_accent_is_only_a_warning(tmp_path):
    clip = card(tmp_path / "a.mp4", "Trăm năm trong")
    assert check_words(clip, unicodedata.normalize("NFD", "Trăm năm"), "vi") is None
    assert check_words(clip, "Trầm năm", "vi").severity == "warning"


@needs_tesseract()
def test_expected_words_pass_in_dark_ink_whatever_the_case_and_punctuation(tmp_path):
    clip = card(tmp_path / "a.mp4", "GRAND HOTEL", ink=BLACK, plate=(240, 240, 240))
    assert check_words(clip, "Grand Hotel!") is None


@needs_tesseract()
@pytest.mark.parametrize(("shown", "read"), [("GRAND HOTELL", "GRAND HOTELL"), ("GRAND", "GRAND"), (" ", None)])
def test_misspelt_or_missing_words_are_an_error(tmp_path, shown, read):
    wrong = check_words(card(tmp_path / "a.mp4", shown), "Grand Hotel")
    assert (wrong.kind, wrong.severity, wrong.text) == ("wrong_text", "error", read)


@needs_tesseract()
def test_a_slanted_sign_is_read(tmp_path):
    frame = np.full((180, 320, 3), 70, np.uint8)
    letter([frame], "GRAND HOTEL", at=(0.5, 0.5), size=24)
    slanted = cv2.warpAffine(frame, cv2.getRotationMatrix2D((160, 90), 12, 1), (320, 180), borderValue=(70, 70, 70))
    assert check_words(write_clip(tmp_path / "a.mp4", [slanted]), "Grand Hotel") is None


def test_without_tesseract_the_finding_stands_and_says_how_to_get_the_words(tmp_path, monkeypatch):
    clip = card(tmp_path / "a.mp4", "GRAND HOTEL")
    for name in ("PATH", "PROGRAMFILES", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))

    (found,) = read_findings(clip, [CAPTION], "vi")
    unchecked = check_words(clip, "Grand Hotel")

    assert (found.severity, found.text) == ("error", None)
    assert "winget install" in found.message
    assert "apt install tesseract-ocr tesseract-ocr-vie" in found.message
    assert unchecked.severity == "warning"
    assert "not checked" in unchecked.message


@needs_tesseract()
def test_a_missing_language_is_named(tmp_path):
    (found,) = read_findings(card(tmp_path / "a.mp4", "GRAND"), [CAPTION], "eng+xyz")
    assert "no language xyz" in found.message


def test_a_program_that_fails_leaves_the_finding_standing(tmp_path, monkeypatch):
    monkeypatch.setattr(tesseract.shutil, "which", lambda *_, **__: sys.executable)
    (found,) = read_findings(card(tmp_path / "a.mp4", "GRAND"), [CAPTION])
    assert found.severity == "error"
    assert "failed with exit code" in found.message
