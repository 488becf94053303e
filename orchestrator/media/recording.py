"""How long a sound file is, and whether anything is on it."""

from functools import lru_cache
from pathlib import Path

#: Nothing that peaks below this share of full scale is a voice. It is -60 dBFS.
_FAINTEST = 0.001


def sound_seconds(path: Path) -> float:
    """Raises ValueError, with the cause and the cure, unless a readable sound file is there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise ValueError("is missing. Put the file there or correct the path") from None
    return _measure(path, status.st_size, status.st_mtime_ns)


def is_silent(path: Path) -> bool:
    import av

    with av.open(str(path)) as container:
        resampler = av.AudioResampler("fltp")
        blocks = (block for frame in container.decode(audio=0) for block in resampler.resample(frame))
        return all(abs(block.to_ndarray()).max(initial=0) < _FAINTEST for block in blocks)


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
