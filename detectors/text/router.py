"""Black on white for OCR: Otsu's one threshold where the ground is flat, Sauvola's local one where it is not.

Every function takes an 8-bit grey picture of dark text on a lighter ground.
"""

from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

#: The unevenness at which a ground stops being flat. `calibrate` finds the figure for other material.
THRESHOLD = 15.5132

_WINDOW, _K, _HALF_RANGE = 25, 0.2, 127.5


def unevenness(grey: Grey) -> float:
    """The standard deviation of the ground, which is what a 9×9 median leaves of every fourth pixel each way."""
    ground = cv2.medianBlur(np.ascontiguousarray(_checked(grey)[::4, ::4]), 9)
    return float(cv2.meanStdDev(ground)[1][0, 0])


def route(grey: Grey, threshold: float = THRESHOLD) -> Literal["otsu", "sauvola"]:
    """The method that suits this picture."""
    return "otsu" if unevenness(grey) < threshold else "sauvola"


def binarize(grey: Grey, threshold: float = THRESHOLD) -> Grey:
    """Ink as 0 and ground as 255, by the method that suits this picture."""
    return otsu(grey) if route(grey, threshold) == "otsu" else sauvola(grey)


def otsu(grey: Grey) -> Grey:
    """One threshold for the whole picture. Keeps faint and heavy strokes, and fails under uneven light."""
    return np.asarray(cv2.threshold(_checked(grey), 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1], np.uint8)


def sauvola(grey: Grey) -> Grey:
    """A threshold for each pixel, from the mean and spread around it. Follows the light, and loses faint strokes."""
    window = (_WINDOW, _WINDOW)
    mean = cv2.boxFilter(_checked(grey), cv2.CV_32F, window)
    variance = cv2.sqrBoxFilter(grey, cv2.CV_32F, window) - mean * mean
    limit = mean * (1 + _K * (np.sqrt(np.maximum(variance, 0)) / _HALF_RANGE - 1))
    return (grey > limit).astype(np.uint8) * np.uint8(255)


def calibrate(flat: Iterable[Grey], uneven: Iterable[Grey]) -> float:
    """The threshold midway between two labelled sets of pictures.

    Raises ValueError unless the gap between the sets is over ten times the spread of the flat ones.
    """
    low, high = [unevenness(grey) for grey in flat], [unevenness(grey) for grey in uneven]
    if len(low) < 2 or not high:
        raise ValueError(f"Calibration needs at least 2 flat pictures and 1 uneven; got {len(low)} and {len(high)}.")
    gap, spread = min(high) - max(low), max(low) - min(low)
    if gap <= 10 * spread:
        raise ValueError(
            f"The flat pictures measure {min(low):.2f} to {max(low):.2f} and the uneven ones start at {min(high):.2f}: "
            "the gap must be over ten times the spread of the flat ones. Check the labels."
        )
    return max(low) + gap / 2


def _checked(grey: Grey) -> Grey:
    if grey.ndim != 2 or grey.dtype != np.uint8 or not grey.size:
        raise ValueError(f"Expected an 8-bit grey picture (height × width, uint8); got {grey.dtype} {grey.shape}.")
    return grey
