"""Shrinks a frame straight from its planes. Every picture detector but captions and bars works on the result."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from detectors.frame import Frame, Pixels

#: Pixels in a thumbnail: 128 by 72 for a 16:9 picture.
_AREA = 128 * 72
_TO_FULL_RANGE = np.clip(np.round((np.arange(256) - 16) * 255 / 219), 0, 255).astype(np.uint8)


class Thumbnail(NamedTuple):
    """Upright, in the range of the file."""

    luma: Pixels
    u: Pixels
    v: Pixels


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    """About the picture's shape, in multiples of 8 so that it halves cleanly."""
    across = math.sqrt(_AREA * min(8, max(1 / 8, width / height)))
    return 8 * round(across / 8), 8 * round(_AREA / across / 8)


def shrink(frame: Frame, size: tuple[int, int]) -> Thumbnail:
    """A true area average would read the whole plane; this reads 16 samples for each pixel, at a tenth of the cost."""
    width, height = size[::-1] if frame.turn[0] else size
    y, u, v = frame.planes
    luma = cv2.resize(cv2.resize(y, (2 * width, 2 * height)), (width, height), interpolation=cv2.INTER_AREA)
    quarter = (width // 4, height // 4)
    return Thumbnail(frame.upright(luma), frame.upright(cv2.resize(u, quarter)), frame.upright(cv2.resize(v, quarter)))


def to_full_range(luma: Pixels) -> Pixels:
    return cv2.LUT(luma.reshape(-1, luma.shape[-1]), _TO_FULL_RANGE).reshape(luma.shape)


def in_colour(frame: Frame, luma: Pixels) -> Pixels:
    """The BGR thumbnail that goes with `luma`."""
    size = luma.shape[::-1]
    u, v = (frame.upright(cv2.resize(plane, size[::-1] if frame.turn[0] else size)) for plane in frame.planes[1:])
    red, blue = frame.weights
    green = 1 - red - blue
    matrix = np.array(
        [
            [1, 2 * (1 - blue), 0],
            [1, -2 * (1 - blue) * blue / green, -2 * (1 - red) * red / green],
            [1, 0, 2 * (1 - red)],
        ]
    )
    matrix *= (1, 1, 1) if frame.full_range else (255 / 219, 255 / 224, 255 / 224)
    offset = -matrix @ (0 if frame.full_range else 16, 128, 128)
    return cv2.transform(cv2.merge([luma, u, v]), np.column_stack([matrix, offset]))
