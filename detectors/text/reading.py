"""Reads the words of burned-in text."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from os import PathLike

import cv2
import numpy as np

from detectors.finding import Finding
from detectors.frame import Frame
from detectors.text.box import Box
from detectors.text.router import Grey, binarize
from detectors.text.tesseract import CannotRead, Reading, Tesseract
from detectors.video import open_clip

#: Lines are scaled to this height, at which Tesseract reads best and strokes fit Sauvola's window.
_LINE_HEIGHT = 36
#: A reading this confident needs no second try, and one under `LEGIBLE` is mostly noise.
_SURE, LEGIBLE = 85, 45
_MOST_FRAMES = 8


def read_findings(path: str | PathLike[str], findings: Iterable[Finding], language: str = "eng") -> tuple[Finding, ...]:
    """The same findings, with `text` filled in for captions and watermarks.

    If Tesseract or the language is missing, their messages say how to get it. Raises UnreadableMedia.
    """
    findings = tuple(findings)
    texts = {at: f for at, f in enumerate(findings) if f.kind in ("burned_text", "watermark") and f.box}
    if not texts:
        return findings
    try:
        words = _read(path, texts, Tesseract(language))
        changes = {at: {"text": words[at] or None} for at in texts}
    except CannotRead as why:
        changes = {at: {"message": f"{finding.message} {why}"} for at, finding in texts.items()}
    return tuple(finding.model_copy(update=changes.get(at)) for at, finding in enumerate(findings))


def _read(path: str | PathLike[str], findings: dict[int, Finding], tesseract: Tesseract) -> dict[int, str]:
    readings: dict[int, list[Reading]] = {at: [] for at in findings}
    with open_clip(path) as clip:
        due: dict[int, list[tuple[int, Box, float]]] = {}
        for at, finding in findings.items():
            box = Box(*finding.box or ())
            for index in spread(finding.start_frame, finding.end_frame, clip.fps):
                due.setdefault(index, []).append((at, box, finding.measures.get("line_height", box.height)))
        for frame in clip.frames():
            for at, box, line_height in due.pop(frame.index, ()):
                readings[at].append(read_block(grey_of(frame), box, line_height, tesseract))
            if not due:
                break
    return {at: "\n".join(_distinct(found)) for at, found in readings.items()}


def spread(first: int, last: int, fps: float) -> list[int]:
    """About a frame a second, and away from the ends, where text may be fading."""
    frames = last - first + 1
    count = max(2, min(_MOST_FRAMES, round(frames / fps)))
    return sorted({first + (2 * step + 1) * frames // (2 * count) for step in range(count)})


def grey_of(frame: Frame) -> Grey:
    return np.asarray(cv2.cvtColor(frame.bgr(), cv2.COLOR_BGR2GRAY), np.uint8)


def read_block(grey: Grey, box: Box, line_height: float, tesseract: Tesseract) -> Reading:
    """The most confident reading of the text in the box, whether it is light or dark."""
    best = Reading("", 0)
    for picture in _dark_on_light(grey, box, max(1, line_height)):
        page = cv2.copyMakeBorder(binarize(picture), 10, 10, 10, 10, cv2.BORDER_CONSTANT, value=[255])
        reading = tesseract.read(np.asarray(page, np.uint8))
        best = max(best, reading, key=lambda reading: reading.confidence)
        if best.confidence >= _SURE:
            break
    return best


def _dark_on_light(grey: Grey, box: Box, line_height: float) -> Iterator[Grey]:
    # The margin takes in accents and punctuation.
    crop = box.grown(round(line_height / 2), round(line_height / 4)).of(grey)
    if not crop.size:
        return
    scale = min(4, _LINE_HEIGHT / line_height)
    size = max(1, round(crop.shape[1] * scale)), max(1, round(crop.shape[0] * scale))
    crop = np.asarray(cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA), np.uint8)
    # Light ink is the brightest thing there, so all that is well below it can be made one flat ground.
    yield np.clip((np.percentile(crop, 98) - crop) * 2.2, 0, 255).astype(np.uint8)
    yield ~crop
    yield crop


def _distinct(readings: list[Reading]) -> list[str]:
    """One text for each caption: the best of the readings that resemble one another."""
    floor = min(LEGIBLE, max((reading.confidence for reading in readings), default=0))
    kept: list[Reading] = []
    for reading in readings:
        if not reading.text or reading.confidence < floor:
            continue
        if not kept or SequenceMatcher(None, kept[-1].text, reading.text).ratio() < 0.6:
            kept.append(reading)
        elif reading.confidence > kept[-1].confidence:
            kept[-1] = reading
    return [reading.text for reading in kept]
