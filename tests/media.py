"""Small clips for tests: textured, moving, and different for each seed."""

from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import cv2
import numpy as np

WIDTH, HEIGHT, FPS, RATE = 256, 144, 24, 48000


def picture(seed, width=WIDTH, height=HEIGHT):
    """A BGR picture with detail at several scales."""
    rng = np.random.default_rng(seed)
    total = np.zeros((height, width, 3), np.float32)
    for cell, weight in ((64, 34), (20, 26), (7, 14)):
        shape = (height // cell + 2, width // cell + 2)
        noise = rng.normal(size=(*shape, 1)) + 0.45 * rng.normal(size=(*shape, 3))
        total += weight * cv2.resize(noise.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    return np.clip(total * 0.8 + 120, 20, 235).astype(np.uint8)


def pan(start, count=48, speed=0.6):
    """Frames that open on `start` (a picture or a seed) and drift sideways, wrapping round."""
    first = picture(start) if isinstance(start, int) else start
    return _pan(first.tobytes(), first.shape, first.dtype, count, speed).copy()


@lru_cache(maxsize=24)
def _pan(data, shape, dtype, count, speed):
    first, size = np.frombuffer(data, dtype).reshape(shape), shape[1::-1]
    moves = (np.float32([[1, 0, -speed * index], [0, 1, 0]]) for index in range(count))
    return np.array([cv2.warpAffine(first, m, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP) for m in moves])


def tone(seconds, hertz=440, level=0.2):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


def write_clip(path, frames, fps=FPS, sound=None, crf=16):
    """`frames` are BGR; `sound` is mono float32 at RATE."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        video = container.add_stream("libx264", rate=Fraction(fps).limit_denominator(1001))
        video.height, video.width = frames[0].shape[:2]
        video.options = {"preset": "ultrafast", "crf": str(crf), "threads": "1"}
        audio = None if sound is None else container.add_stream("aac", rate=RATE, layout="mono")
        for frame in frames:
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), format="bgr24")))
        container.mux(video.encode())
        if audio is not None:
            block = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
            block.rate, block.pts = RATE, 0
            container.mux(audio.encode(block))
            container.mux(audio.encode())
    return path


def read_clip(path):
    with Path(path).open("rb") as file, av.open(file) as container:
        return np.array([frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)])


def write_picture(path, pixels):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())
    return path


def read_picture(path):
    return cv2.imdecode(np.frombuffer(Path(path).read_bytes(), np.uint8), cv2.IMREAD_COLOR)
