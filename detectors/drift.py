"""Measures how the colour of the same things changes through a clip, wherever the camera takes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from detectors import colour
from detectors.flow import flow, grid, in_view, sample, softened
from detectors.frame import Pixels
from detectors.grade import Grade

#: With less than this share of the reference frame in view, a later frame becomes the reference.
_LEAST_IN_VIEW = 0.6
#: Things are followed in steps of this many seconds.
_STRIDE = 1 / 6


@dataclass(frozen=True, eq=False)
class Reading:
    frame: int
    #: Gives this frame the colours that the same things had at the first reading.
    grade: Grade
    #: A sample of this frame's colours.
    colours: colour.Colours
    #: What the grade leaves unexplained, in levels. Light falls unevenly and things turn; drift is the same all over.
    unexplained: float

    @property
    def shift(self) -> colour.ColourShift:
        return colour.shift_of(self.colours, self.grade)


def follow_colour(thumbnails: Pixels, frames: Sequence[int], fps: float) -> list[Reading]:
    """One reading for each of `frames`, which ascend."""
    at = frames[0]
    readings = [Reading(at, Grade(), colour.colours_of(thumbnails[at]), 0.0)]
    base, reference, places = readings[0], softened(thumbnails[at]), grid(thumbnails[at])
    seen = in_view(places)
    for frame in frames[1:]:
        steps = max(1, round((frame - at) / (fps * _STRIDE)))
        for step in np.linspace(at, frame, steps + 1).round().astype(int)[1:].tolist():
            places = places + sample(flow(thumbnails[at], thumbnails[step]), places)
            seen &= in_view(places)
            at = step
        colours, picture = colour.colours_of(thumbnails[at]), softened(thumbnails[at])
        now, then = sample(picture, places)[seen], reference[seen]
        grade = colour.fit(now, then)
        misses = np.sqrt(np.square(colour.graded(now, grade) - then).mean(axis=1))
        unexplained = float(np.median(misses)) if seen.mean() > 0.1 else np.inf
        total = colour.combine(colours, grade, base.grade)
        readings.append(Reading(at, total, colours, float(np.hypot(base.unexplained, unexplained))))
        if seen.mean() < _LEAST_IN_VIEW:
            base, reference, places = readings[-1], picture, grid(thumbnails[at])
            seen = in_view(places)
    return readings
