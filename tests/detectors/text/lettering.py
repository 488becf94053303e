"""Writing and scenery for the text tests."""

import cv2
import numpy as np
import pytest

from detectors.text.tesseract import CannotRead, Tesseract

WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def letter(frames, text="Wait by the gate", at=(0.5, 0.88), size=16, ink=WHITE, plate=None, outline=True):
    """Writes on each frame, in place, centred on `at`. Returns the box of the ink."""
    height, width = frames[0].shape[:2]
    mask = np.zeros((height, width), np.uint8)
    font = cv2.FontFace("sans")
    _, _, across, _ = cv2.getTextSize((width, height), text, (0, 0), font, size, 500)
    cv2.putText(mask, text, (round(at[0] * width - across / 2), round(at[1] * height + size / 3)), 255, font, size, 500)
    x, y, w, h = box = cv2.boundingRect(mask)
    face = mask[..., None] / np.float32(255)
    edge = cv2.dilate(mask, np.ones((3, 3), np.uint8))[..., None] / np.float32(255) * (outline and not plate)
    for frame in frames:
        if plate:
            cv2.rectangle(frame, (x - 8, y - 7), (x + w + 8, y + h + 7), plate, -1)
        frame[:] = frame * (1 - edge) * (1 - face) + np.float32(ink) * face
    return box


def needs_tesseract(language="eng"):
    try:
        Tesseract(language)
    except CannotRead as why:
        return pytest.mark.skip(reason=str(why))
    return lambda test: test
