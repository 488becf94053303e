"""Held frames. In a freeze no part of the picture moves, however slowly; someone keeping still breathes and blinks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from detectors.finding import Finding, Severity, found
from detectors.frame import Pixels
from detectors.runs import Span, overlap, runs
from detectors.settings import FreezeSettings
from detectors.strip import differences

Flags = NDArray[np.bool_]

#: A jump is the encoder's when it has at most one more within this many seconds. More than that is a slow frame rate.
_LONE_SECONDS = 0.17
#: A blink changes less than this share of the picture.
_BLINK_SHARE = 0.01


def still_steps(small: Pixels, keys: Flags, fps: float, settings: FreezeSettings) -> tuple[Flags, NDArray[np.float64]]:
    """Whether each frame continues a still picture, and the share of it that has moved since the frame before."""
    change = differences(small)
    local, mean = change.max(axis=1), change.mean(axis=1)
    loud = (local > settings.local_motion) | (mean >= settings.motion)
    lone = _count(loud & ~keys, max(1, round(_LONE_SECONDS * fps))) <= 2
    jumps = (local <= settings.codec_jump) & (keys | (loud & lone))
    length = max(3, round(settings.noted_seconds * fps) - 1)
    still = np.zeros(len(small), np.bool_)
    for first, last in runs(~loud | jumps):
        first = max(first, 1)
        if last - first + 1 < length:
            continue
        # Adding up the steps, less the encoder's jumps, shows motion too slow for any one step to show.
        moves = np.diff(small[first - 1 : last + 1].astype(np.int16), axis=0, prepend=small[first - 1 : first])
        moves[1:][jumps[first : last + 1]] = 0
        travel = np.cumsum(moves, axis=0, out=moves)
        drift = np.abs(travel[length:] - travel[:-length]).max(axis=(1, 2))
        for start, end in runs(drift <= settings.local_motion):
            still[first + start : first + end + length] = True
    for first, _ in runs(still):
        # After fast motion an encoder takes a few frames to sharpen the held picture.
        while first > 1 and local[first - 1] <= min(settings.codec_jump, local[max(0, first - 5) : first].max() / 5):
            first -= 1
            still[first] = True
    return still, (change > settings.codec_jump / 2).mean(axis=1)


def find_freezes(
    still: Flags,
    moved: NDArray[np.float64],
    motion: NDArray[np.float64],
    edits: Sequence[Span],
    fps: float,
    settings: FreezeSettings,
) -> list[Finding]:
    """`edits` are the cuts, fades and dissolves."""
    last = len(still) - 1
    holds = [(first - 1, end) for first, end in runs(still)]
    stops = [(0, 0), *holds, (last, last)]
    blinks = [
        1 < after[0] - before[1] <= settings.blink_seconds * fps
        and moved[before[1] + 1 : after[0] + 1].max() < _BLINK_SHARE
        for before, after in pairwise(stops)
    ]
    findings = []
    for number, (first, end) in enumerate(holds):
        seconds, whole = (end - first + 1) / fps, (first, end) == (0, last)
        if not whole and np.median(motion[first + 1 : end + 1]) > settings.grain:
            continue
        severity: Severity = "error" if seconds >= settings.min_seconds or whole else "info"
        place = "throughout" if whole else f"for {seconds:.1f} s"
        message = f"frozen {place}{'' if whole else ' at the start' if first == 0 else ' at the end' * (end == last)}"
        if any(blinks[number : number + 2]):
            severity, message = "info", f"still {place}, but for a small movement"
        elif not whole and _fills_shot((first, end), last, edits):
            severity, message = "info", f"a still picture, shown {place}"
        findings.append(found("frozen", (first, end), message, severity, seconds=seconds))
    return findings


def _fills_shot(hold: Span, last: int, edits: Sequence[Span]) -> bool:
    """A title card or a photograph in an edit."""
    return all(edge in (0, last) or any(overlap((edge, edge), edit, 2) for edit in edits) for edge in hold)


def _count(flags: Flags, reach: int) -> NDArray[np.int_]:
    return np.convolve(flags, np.ones(2 * reach + 1, np.int_))[reach:-reach]
