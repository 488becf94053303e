"""A frame at the size at which text is sought."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from detectors.frame import Frame
from detectors.text.box import Box
from detectors.text.router import Grey

#: The short side of the working picture. Subtitles are made to be legible at this size.
_SIDE = 360


class Layer(NamedTuple):
    """One way of looking at a still, such that the text sought is small and light on dark."""

    shrink: int
    dark: bool


#: Subtitles at full size and titles at a third, in light ink and then in dark.
LAYERS = (Layer(1, False), Layer(3, False), Layer(1, True), Layer(3, True))


def working_size(width: int, height: int) -> tuple[int, int]:
    scale = min(1, _SIDE / min(width, height))
    return max(3, round(width * scale)), max(3, round(height * scale))


class Still:
    """Costs nothing until its picture is asked for, and then lets go of the decoded frame."""

    def __init__(self, frame: Frame, size: tuple[int, int]) -> None:
        self.index = frame.index
        self._frame = frame
        self._size = size

    @cached_property
    def grey(self) -> Grey:
        """Full-range luma, upright, with square pixels."""
        frame = self._frame
        del self._frame
        width, height = self._size[::-1] if frame.turn[0] else self._size
        luma: MatLike = frame.planes[0]
        # Halving is OpenCV's one fast shrink that does not alias.
        while luma.shape[0] >= 2 * height and luma.shape[1] >= 2 * width:
            luma = cv2.resize(luma, (luma.shape[1] // 2, luma.shape[0] // 2))
        if luma.shape != (height, width):
            luma = cv2.resize(luma, (width, height))
        gain, black = (1, 0) if frame.full_range else (255 / 219, 16)
        stretched = np.asarray(cv2.convertScaleAbs(luma, alpha=gain, beta=-black * gain), np.uint8)
        return np.ascontiguousarray(frame.upright(stretched))

    @cached_property
    def coarse(self) -> Grey:
        """A third of the size."""
        height, width = (side // 3 for side in self.grey.shape)
        return np.ascontiguousarray(cv2.blur(self.grey, (3, 3))[1 : 3 * height : 3, 1 : 3 * width : 3])

    def layer(self, layer: Layer, window: Box | None = None) -> Grey:
        grey = self.grey if layer.shrink == 1 else self.coarse
        if window:
            grey = window.of(grey)
        return ~grey if layer.dark else grey
