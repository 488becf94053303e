"""`wrong_text`: checks the words that a shot is meant to show, whether as a title or as a sign in the scene."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from os import PathLike

from detectors.finding import Finding, Severity
from detectors.frame import Frame
from detectors.text.box import Box
from detectors.text.lines import find_lines
from detectors.text.reading import LEGIBLE, grey_of, read_block, spread
from detectors.text.router import binarize
from detectors.text.still import LAYERS, Still, working_size
from detectors.text.tesseract import CannotRead, Reading, Tesseract
from detectors.video import open_clip

#: Looser than the search for captions, since a sign may be dim and a wrong guess costs only a reading.
_CONTRAST, _DIMMEST = 40, 60
_MOST_LINES = 6
#: The confidence from which a near miss is taken for a misspelling.
_CONVINCED = 75


def check_words(path: str | PathLike[str], expected: str, language: str = "eng") -> Finding | None:
    """None when each expected word is read somewhere in the clip, whatever the case and punctuation.

    An error when words are missing or misspelt. Only a warning when Tesseract is missing, or when the mistake may be
    its own: the accents differ, or it is unsure of a near miss. Raises UnreadableMedia.
    """
    expected = " ".join(expected.split())
    words = _plain(expected).split()
    if not words:
        return None
    with open_clip(path) as clip:
        last, fps = sum(1 for _ in clip.frames()) - 1, clip.fps

    def finding(severity: Severity, message: str, text: str | None = None) -> Finding:
        return Finding(kind="wrong_text", start_frame=0, end_frame=last, severity=severity, message=message, text=text)

    readings: list[Reading] = []
    try:
        for reading in _readings(path, spread(0, last, fps), Tesseract(language)):
            readings.append(reading)
            if not _missing(words, [_plain(reading.text) for reading in readings]):
                return None
    except CannotRead as why:
        return finding("warning", f"The words “{expected}” were not checked. {why}")
    legible = [reading for reading in readings if reading.confidence >= LEGIBLE and len(_plain(reading.text)) > 1]
    if not legible:
        return finding("error", f"The shot should show “{expected}”, and no words can be read in it.")
    nearest = max(legible, key=lambda reading: _likeness(expected, reading.text))
    text = " ".join(nearest.text.split())
    message = f"The shot should show “{expected}”, and reads “{text}”."
    if not _missing([_bare(word) for word in words], [_bare(_plain(reading.text)) for reading in readings]):
        return finding("warning", f"{message} Only accents differ: look at it, and check the show's `language`.", text)
    if nearest.confidence < _CONVINCED and _likeness(expected, text) > 0.6:
        return finding("warning", f"{message} It is hard to read, and may be right: look at it.", text)
    return finding("error", message, text)


def _readings(path: str | PathLike[str], indices: list[int], tesseract: Tesseract) -> Iterator[Reading]:
    with open_clip(path) as clip:
        for frame in clip.frames():
            if frame.index in indices:
                yield from _read_frame(frame, tesseract)


def _read_frame(frame: Frame, tesseract: Tesseract) -> Iterator[Reading]:
    """Each line by itself, then the whole picture, for words too short or too large to be found as lines."""
    grey, still = grey_of(frame), Still(frame, working_size(*frame.size))
    scale = grey.shape[0] / still.grey.shape[0]
    boxes: list[Box] = []
    for layer in LAYERS:
        known = [box.scaled(1 / layer.shrink) for box in boxes]
        boxes += [line.box.scaled(layer.shrink) for line in find_lines(still.layer(layer), _CONTRAST, _DIMMEST, known)]
    for box in boxes[:_MOST_LINES]:
        yield from read_block(grey, box.scaled(scale), box.height * scale, tesseract)
    for picture in (~still.grey, still.grey):
        yield tesseract.read(binarize(picture))


def _likeness(expected: str, text: str) -> float:
    return SequenceMatcher(None, _plain(expected), _plain(text)).ratio()


def _missing(words: list[str], texts: list[str]) -> bool:
    text = " ".join(texts)
    # Tesseract may split a word, and scripts written without spaces have no word boundaries to ask for.
    patterns = (" ?".join(word) if _unspaced(word) else rf"(?<!\S){' ?'.join(word)}(?!\S)" for word in words)
    return not all(re.search(pattern, text) for pattern in patterns)


def _unspaced(word: str) -> bool:
    return unicodedata.name(word[0], "").startswith(("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER"))


def _plain(text: str) -> str:
    """Lower-case letters, marks and digits, with single spaces in place of all else."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split())


def _bare(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.replace("đ", "d"))
    return "".join(c for c in letters if not unicodedata.combining(c)) or text
