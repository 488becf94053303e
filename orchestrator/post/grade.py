"""Plans the grade that keeps a take in the look of its chain's first shot."""

from dataclasses import dataclass

import numpy as np

from critic.brief import Brief
from critic.drift import drift_readings, head_readings
from critic.joins import strength
from critic.settings import JoinSettings
from detectors import colour
from detectors.frame import Pixels
from detectors.grade import Grade
from detectors.join import Join

Keys = tuple[tuple[int, Grade], ...]

#: A measurement under this share of what is worth a grade is codec noise, and is not carried down the chain.
_NOISE = 0.25
#: Across a cut the pictures show different things, so a match goes only this far in any channel.
_MOST_ACROSS_CUT = 1.2


@dataclass(frozen=True)
class ColourPlan:
    #: Counted from the first of the thumbnails. Empty when there is nothing worth a grade.
    keys: Keys = ()
    #: The drift that is left for a later shot to make up.
    owed: Grade = Grade()  # noqa: RUF009
    #: Where the take is furthest from its look.
    worst: colour.ColourShift = colour.ColourShift()  # noqa: RUF009


def plan_chain(
    thumbnails: Pixels, fps: float, join: Join | None, owed: Grade, brief: Brief, settings: JoinSettings
) -> ColourPlan:
    """`join` is with the previous shot's tail, and None for the shot that opens a chain.

    The head is matched to that tail, so the join does not show. What the chain still owes its first shot is
    eased in over the clip, along with the cure for any drift inside it.
    """
    keys = [(0, Grade())]
    if join is not None:
        matched = join.grade if strength(join.shift, settings) >= _NOISE else Grade()
        head = head_readings(thumbnails, fps, matched, brief, settings)
        keys = [(reading.frame, colour.combine(reading.colours, reading.grade, matched)) for reading in head]
    (settled, base), last = keys[-1], len(thumbnails) - 1
    drift = drift_readings(thumbnails, settled, fps, brief, settings, opens_chain=join is None)
    keys += [(reading.frame, colour.combine(reading.colours, reading.grade, base)) for reading in drift]
    if owed != Grade():
        keys += [(last, base)] if keys[-1][0] < last else []
        keys = [
            (
                at,
                colour.combine(
                    colour.colours_of(thumbnails[at]), grade, colour.blend(Grade(), owed, at / max(1, last))
                ),
            )
            for at, grade in keys
        ]
    return _if_worth_it(thumbnails, tuple(keys), settings)


def plan_cut(thumbnails: Pixels, opener: tuple[float, float, float], settings: JoinSettings) -> ColourPlan:
    """Gives a shot the exposure and white balance of its scene's first shot, whose mean colour is `opener`."""
    ratios = (np.array(opener) + 1) / (np.array(mean_colour(thumbnails)) + 1)
    red, green, blue = ratios.clip(1 / _MOST_ACROSS_CUT, _MOST_ACROSS_CUT).round(4).tolist()
    plan = _if_worth_it(thumbnails, ((0, Grade(slope=(red, green, blue))),), settings)
    return plan if plan.keys else ColourPlan()


def mean_colour(thumbnails: Pixels) -> tuple[float, float, float]:
    """Red, green and blue."""
    blue, green, red = thumbnails[:: len(thumbnails) // 16 + 1].mean(axis=(0, 1, 2)).round(1).tolist()
    return red, green, blue


def _if_worth_it(thumbnails: Pixels, keys: Keys, settings: JoinSettings) -> ColourPlan:
    shifts = [colour.shift_of(colour.colours_of(thumbnails[at]), grade) for at, grade in keys]
    worst = max(shifts, key=lambda shift: strength(shift, settings))
    return ColourPlan(keys=keys, worst=worst) if strength(worst, settings) >= 1 else ColourPlan(owed=keys[-1][1])
