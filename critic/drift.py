"""Tells a colour fault inside a take from a change of light."""


import numpy as np

from critic.brief import Brief
from critic.settings import JoinSettings
from detectors.drift import Reading, follow_colour
from detectors.frame import Pixels
from detectors.grade import Grade

#: A model has this long to settle after its start frame.
_SETTLING_SECONDS = 0.5


def head_readings(
    thumbnails: Pixels, fps: float, matched: Grade, brief: Brief, settings: JoinSettings
) -> list[Reading]:
    """A reading for each frame until the colour settles."""
    window = min(max(3, round(_SETTLING_SECONDS * fps)), len(thumbnails) // 2)
    means = thumbnails[: 3 * window + 1].mean(axis=(1, 2))
    steps = np.abs(np.diff(means, axis=0)).max(axis=1)
    sudden = np.flatnonzero(steps[:window] > max(1.0, 3 * float(np.median(steps[window:])))) if window else []
    return follow_colour(thumbnails, range(sudden[-1] + 2 if len(sudden) else 1), fps)


def drift_readings(
    thumbnails: Pixels, start: int, fps: float, brief: Brief, settings: JoinSettings, *, opens_chain: bool
) -> list[Reading]:
    return []
