"""Stretches of consecutive frames."""

import numpy as np
from numpy.typing import NDArray

from detectors.finding import Finding

#: First and last frame, both included.
Span = tuple[int, int]


def runs(flags: NDArray[np.bool_], bridge: int = 0) -> list[Span]:
    """Where `flags` is true, joined across gaps of at most `bridge`."""
    where = np.flatnonzero(flags)
    if not len(where):
        return []
    breaks = np.flatnonzero(np.diff(where) > bridge + 1)
    return list(zip(where[np.r_[0, breaks + 1]].tolist(), where[np.r_[breaks, -1]].tolist(), strict=True))


def overlap(one: Span, other: Span, slack: int = 0) -> bool:
    return one[0] - slack <= other[1] and other[0] - slack <= one[1]


def span_of(finding: Finding) -> Span:
    return finding.start_frame, finding.end_frame
