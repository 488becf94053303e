"""What the stand-ins deliver."""

import tempfile
import zlib
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from tests.media import FPS, HEIGHT, WIDTH, pan, picture, tone, write_clip


def seed_of(*parts):
    return zlib.crc32(repr(parts).encode())


@lru_cache(maxsize=32)
def film(start, seconds, seed, *, upright=False, sound=True, spoil=None):
    """An MP4 that opens on the picture `start` (a file's bytes, or None). `spoil` may change its frames."""
    size = (HEIGHT, WIDTH) if upright else (WIDTH, HEIGHT)
    if start is None:
        first = picture(seed, *size)
    else:
        decoded = cv2.imdecode(np.frombuffer(start, np.uint8), cv2.IMREAD_COLOR)
        first = cv2.resize(decoded, size, interpolation=cv2.INTER_AREA)
    # No two takes are alike, as with a real model.
    frames = pan(first, round(seconds * FPS), speed=0.5 + seed % 1000 / 4000)
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "take.mp4"
        return write_clip(clip, spoil(frames) if spoil else frames, sound=tone(seconds) if sound else None).read_bytes()


def still(seed):
    return cv2.imencode(".png", picture(seed))[1].tobytes()
