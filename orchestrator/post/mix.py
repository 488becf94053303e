"""Lays the shots' sound and the music on the film's clock, by the sample."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orchestrator.post import pcm
from orchestrator.post.pcm import RAMP, RATE, Samples
from orchestrator.post.timeline import Placement, nearest

#: The samples mixed at a time, and those to each step of the music's level.
_BLOCK = RATE
_STEP = RATE // 20
_MUSIC_FADE_IN, _MUSIC_FADE_OUT, _MUSIC_LOOP = RATE, 3 * RATE, RATE
#: Music gives way to sound that comes within this many dB of the shots' loudness.
_HEARD = 12
#: In steps: the music is down this long before and after such sound, so that it does not pump between words.
_DUCK_HOLD = 8


@dataclass(frozen=True)
class Region:
    """A stretch of a PCM file at its place in the film. Every figure counts samples."""

    path: Path
    offset: int
    start: int
    length: int
    fade_in: int
    fade_out: int

    @property
    def end(self) -> int:
        return self.start + self.length


def sample_at(frame: int, rate: Fraction) -> int:
    """Always from the film's start, so that rounding cannot add up."""
    return nearest(frame * RATE / rate)


def shot_regions(placements: Sequence[Placement], tracks: Sequence[Path | None], rate: Fraction) -> list[Region]:
    regions = []
    for placed, track in zip(placements, tracks, strict=True):
        if track is None:
            continue
        start, offset = sample_at(placed.start, rate), sample_at(placed.skip, rate)
        # The dropped frame's sound lets a continuous take cross-fade with the one before, where a cut has to dip.
        lead = min(RAMP, offset, start)
        region = Region(
            track,
            offset - lead,
            start - lead,
            sample_at(placed.end, rate) - start + lead,
            fade_in=max(RAMP, sample_at(placed.fade_in + placed.dissolve_in, rate)),
            fade_out=max(RAMP, sample_at(placed.fade_out + placed.dissolve_out, rate)),
        )
        missing = region.offset + region.length - pcm.length(track)
        if missing > 0:
            region = replace(region, length=region.length - missing, fade_out=max(RAMP, region.fade_out - missing))
        if region.length > 0:
            regions.append(region)
    return regions


def music_regions(track: Path, total: int) -> list[Region]:
    """The track over and over, each pass cross-faded into the next."""
    length = pcm.length(track)
    overlap = min(_MUSIC_LOOP, length // 4)
    return [
        Region(track, 0, start, length, overlap if start else 0, overlap if start + length < total else 0)
        for start in range(0, max(1, total - overlap), length - overlap)
    ]


def mixed(regions: Sequence[Region], total: int) -> Iterator[Samples]:
    waiting = sorted(regions, key=lambda region: region.start, reverse=True)
    playing: list[Region] = []
    for start in range(0, total, _BLOCK):
        end = min(total, start + _BLOCK)
        while waiting and waiting[-1].start < end:
            playing.append(waiting.pop())
        block = np.zeros((end - start, 2), np.float32)
        for region in playing:
            first, last = max(start, region.start), min(end, region.end)
            block[first - start : last - start] += _played(region, first - region.start, last - first)
        playing = [region for region in playing if region.end > end]
        yield block


def music_levels(shots: Iterable[Samples], loudness: float, duck: float) -> NDArray[np.float64]:
    """The music's gain at each step: 1 in the open, and `duck` dB down around the shots' own sound."""
    steps = (block[start : start + _STEP] for block in shots for start in range(0, len(block), _STEP))
    power = np.fromiter((np.vdot(step, step) / len(step) for step in steps), np.float64)
    heard = power > 10 ** ((loudness - _HEARD) / 10)
    held = _smoothed(heard.astype(np.float64), _DUCK_HOLD) > 0
    return np.asarray(10 ** (-duck / 20 * _smoothed(held.astype(np.float64), _DUCK_HOLD // 2)))


def with_music(
    shots: Iterable[Samples], music: Sequence[Region], levels: NDArray[np.float64], total: int
) -> Iterator[Samples]:
    steps = (np.arange(len(levels)) + 0.5) * _STEP
    fade_in, fade_out = min(_MUSIC_FADE_IN, total / 4), min(_MUSIC_FADE_OUT, total / 4)
    for index, (block, bed) in enumerate(zip(shots, mixed(music, total), strict=True)):
        instants = np.arange(len(block)) + index * _BLOCK
        fades = np.minimum(1, np.minimum(instants / fade_in, (total - 1 - instants) / fade_out))
        yield block + bed * (np.interp(instants, steps, levels) * fades).astype(np.float32)[:, None]


def _smoothed(series: NDArray[np.float64], reach: int) -> NDArray[np.float64]:
    window = np.full(2 * reach + 1, 1 / (2 * reach + 1))
    return np.convolve(np.pad(series, reach, mode="edge"), window, "valid")


def _played(region: Region, start: int, count: int) -> Samples:
    samples = pcm.read(region.path, region.offset + start, count).copy()
    _fade(samples, start, region.fade_in)
    _fade(samples[::-1], region.length - start - count, region.fade_out)
    return samples


def _fade(samples: Samples, elapsed: int, span: int) -> None:
    """A quarter sine, so that two sounds crossing keep their power."""
    if (edge := samples[: max(0, span - elapsed)]).size:
        edge *= np.sin((np.arange(len(edge), dtype=np.float32) + elapsed) * (np.pi / 2 / span))[:, None]
