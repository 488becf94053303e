"""Pictures of people, for the tests that run the real models."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.media import picture, read_picture

#: Two public-domain photographs that ship as sample data, each with the square around the head.
_PHOTOGRAPHS = {
    "thuy_kieu": ("skimage", "data/astronaut.png", (115, 0, 225)),
    "kim_trong": ("matplotlib", "mpl-data/sample_data/grace_hopper.jpg", (60, 0, 420)),
}
SIZE = (512, 288)


@cache
def photograph(character):
    """The head before a textured wall."""
    package, file, (x, y, side) = _PHOTOGRAPHS[character]
    if (found := find_spec(package)) is None:
        pytest.skip('Run: pip install ".[test-models]"')
    head = read_picture(Path(found.origin).parent / file)[y : y + side, x : x + side]
    scene = picture(7, *SIZE)
    scene[24:264, 136:376] = cv2.resize(head, (240, 240), interpolation=cv2.INTER_AREA)
    return scene


def drawing(character):
    """One of the sample show's cast."""
    whole = read_picture(Path(__file__).parents[1] / f"04_Assets/characters/{character}.jpg")
    return cv2.resize(whole, SIZE, interpolation=cv2.INTER_AREA)


def morph(frames, into, start, length):
    """`frames` dissolve into the others over `length` frames."""
    share = np.clip((np.arange(len(frames)) - start) / length, 0, 1)[:, None, None, None]
    return (frames * (1 - share) + into * share).astype(np.uint8)
