"""A stretch of thumbnails, and the views of it that the transition detectors share."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frame import Pixels

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Strip:
    luma: Pixels
    """Frames by rows by columns, in full range."""
    chroma: Pixels
    """U and V on a last axis, at a quarter of the size."""
    fps: float

    def __len__(self) -> int:
        return len(self.luma)

    def frames(self, seconds: float, least: int = 1) -> int:
        return max(least, round(seconds * self.fps))

    @cached_property
    def small(self) -> Floats:
        """Luma at half size."""
        return _reduce(self.luma, 2).astype(np.float32)

    @cached_property
    def detail(self) -> Floats:
        """Band-passed luma, a row for each frame: the edges without the lighting."""
        bands = [cv2.GaussianBlur(f, (5, 5), 0.7) - cv2.blur(f, (9, 9)) for f in self.small]
        return np.array(bands, np.float32).reshape(len(self), -1)


def _reduce(frames: Pixels, factor: int) -> Pixels:
    count, height, width = frames.shape
    size = (width // factor, count * height // factor)
    reduced = cv2.resize(frames.reshape(-1, width), size, interpolation=cv2.INTER_AREA)
    return np.asarray(reduced, np.uint8).reshape(count, height // factor, width // factor)
