"""How long a sound file is, and where there is something to hear on it."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

Span = tuple[float, float]

_RATE, _STEP = 8000, 80
#: In seconds.
_SHORTEST_LOOP = 0.25
#: Nothing that stays below this share of full scale is a voice. It is -60 dBFS.
_FAINTEST = 0.001
#: A pause is this many dB under the loudest moment, for at least this many seconds.
_PAUSE_DEPTH, _PAUSE_SECONDS = 30, 0.15


def sound_seconds(path: Path) -> float:
    """Raises ValueError, with the cause and the cure, unless a readable sound file is there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise ValueError("is missing. Put the file there or correct the path") from None
    return _measure(path, status.st_size, status.st_mtime_ns)


def sound_problem(path: Path) -> str | None:
    """Why it cannot serve as music or ambience, with the cure. Only its opening is decoded."""
    import av

    if not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises on a name that is too long
        return "is missing. Put the file there or correct the path"
    options, seconds = {"protocol_whitelist": "file"}, 0.0
    with (
        suppress(av.FFmpegError, OSError, IndexError),
        av.open(str(path), options=options, metadata_errors="ignore") as container,
    ):
        for frame in container.decode(audio=0):
            seconds += frame.samples / frame.rate
            if seconds >= _SHORTEST_LOOP:
                return None
    return "holds no sound that can be played. Save it again as WAV, MP3, M4A or FLAC"


def phrases(path: Path) -> list[Span]:
    """The stretches between its pauses, in seconds. A file that is silent or cannot be read has none."""
    import av
    import numpy as np

    resampler = av.AudioResampler("fltp", "mono", _RATE)
    try:
        with av.open(str(path), metadata_errors="ignore") as container:
            blocks = (block for frame in container.decode(audio=0) for block in resampler.resample(frame))
            samples = np.concatenate([block.to_ndarray()[0] for block in blocks])
    except (av.FFmpegError, OSError, IndexError, ValueError):
        return []
    steps = np.pad(samples, (0, -len(samples) % _STEP)).reshape(-1, _STEP)
    levels = np.sqrt(np.square(steps).mean(axis=1))
    loud = np.flatnonzero(levels > max(_FAINTEST, levels.max() * 10 ** (-_PAUSE_DEPTH / 20))) * _STEP / _RATE
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_SECONDS) + 1)
    return [(float(run[0]), float(run[-1]) + _STEP / _RATE) for run in runs if len(run)]


@lru_cache(maxsize=4096)
def _measure(path: Path, size: int, changed: int) -> float:
    """Counts the samples, since the length in a header can be a guess. `size` and `changed` only renew the cache."""
    import av

    try:
        with av.open(str(path), metadata_errors="ignore") as container:
            seconds = sum(frame.samples / frame.rate for frame in container.decode(audio=0))
    except (av.FFmpegError, OSError, IndexError):
        seconds = 0.0
    if not seconds:
        raise ValueError("holds no sound that can be read. Save it again as WAV, MP3, M4A or FLAC")
    return round(seconds, 4)
