"""Fades of any length, from or to black or white, whole or cut short.

A fade scales the whole picture towards one flat level: highlights, contrast and mean all shrink in step. A pan into
shadow or a door closing darkens the picture too, but its highlights stay bright until they are gone.
"""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from detectors.finding import Finding, found
from detectors.runs import Span, runs
from detectors.settings import FadeSettings
from detectors.strip import Strip

Curve = NDArray[np.float64]

#: A step under this share of the ramp's usual one is no longer part of it.
_KNEE = 0.22
#: Levels a second. Anything slower is drift.
_SLOWEST = 1.5
#: How far highlights and contrast may lag behind the mean, as a share of their full values.
_LAG = 0.22


def find_fades(strip: Strip, cuts: Collection[int], settings: FadeSettings) -> dict[Span, Finding]:
    """By first and last position in the strip."""
    fades = {}
    for colour in (0, 255):
        for backwards in (False, True):
            order = np.arange(len(strip))[:: -1 if backwards else 1]
            breaks = [len(strip) - at if backwards else at for at in cuts]
            presence = np.abs(strip.level - colour)[order]
            for foot, knee in _ramps(presence, breaks, strip, settings):
                interrupted = foot == 0 or foot in breaks
                if _scales(strip, order[foot : knee + 1], colour, interrupted, settings):
                    # The flat frame and the full one are not part of the fade, unless the clip ends in mid-fade.
                    first = foot if interrupted and presence[foot] > presence[foot + 1] / 4 else foot + 1
                    span = tuple(sorted((int(order[first]), int(order[knee - 1]))))
                    fades[span[0], span[1]] = _describe(strip, span[0], span[1], colour, backwards)
    return fades


def _ramps(presence: Curve, breaks: list[int], strip: Strip, settings: FadeSettings) -> Iterator[Span]:
    """Stretches over which the picture keeps growing, from the last faint frame to the first full one."""
    steps = np.diff(presence)
    whole = np.ones(len(steps), np.bool_)
    whole[[at - 1 for at in breaks]] = False
    bridge = strip.count(0.08)
    for start, stop in runs(whole):
        for first, last in runs(steps[start : stop + 1] > _SLOWEST / strip.fps, bridge):
            first, last = start + first, start + last
            if presence[last + 1] - presence[first] < settings.min_change:
                continue
            if presence[first] > settings.remains_at_end * presence[last + 1]:
                continue
            rising = steps[first : last + 1]
            # The faint end says most about the pace, since there the scene's own changes are scaled down.
            gains = np.cumsum(np.maximum(rising, 0) / np.sqrt(presence[first + 1 : last + 2] + 1))
            middle = np.searchsorted(gains, gains[-1] * np.array([0.2, 0.4, 0.6]))
            usual = np.median(rising[middle[0] : middle[2] + 1])
            steep = [run for run in runs(rising > _KNEE * usual, bridge) if run[1] >= middle[1]]
            if steep and steep[0][1] - steep[0][0] >= strip.count(settings.min_seconds, 2):
                yield first + steep[0][0], first + steep[0][1] + 1


def _scales(strip: Strip, positions: NDArray[np.intp], colour: int, interrupted: bool, settings: FadeSettings) -> bool:
    """`positions` run from the faint end to the full one."""
    presence = np.abs(strip.level[positions] - colour)
    share, contrast = presence / presence[-1], strip.contrast[positions] / (strip.contrast[positions[-1]] + 1e-6)
    rise = presence[-1] - presence[0]
    if rise < settings.min_change or np.diff(presence).max() > 0.6 * rise:
        return False
    # Film fades to a grey that shows only in the contrast, and a title that stays shows only in the mean.
    complete = contrast[0] <= settings.remains or (share[0] <= settings.remains / 2 and contrast[0] < 1)
    if not complete and not (interrupted and share[0] <= settings.remains_at_end):
        return False
    pixels = np.abs(strip.small[positions].reshape(len(positions), -1)[:, ::3].astype(np.int16) - colour)
    highlights = np.percentile(pixels, 90, axis=1)
    lag = np.median(highlights / max(1, highlights[-1]) - share)
    if complete:
        return bool(lag < _LAG and share[0] < 0.5)
    return bool(abs(lag) < _LAG / 3 and np.abs(contrast - share).max() < _LAG / 2)


def _describe(strip: Strip, first: int, last: int, colour: int, out: bool) -> Finding:
    span = strip.span(first, last)
    start, end = strip.level[max(0, first - 1)], strip.level[min(len(strip) - 1, last + 1)]
    way = f"{'out to' if out else 'in from'} {'white' if colour else 'black'}"
    message = f"fades {way} over {(last - first + 1) / strip.fps:.1f} s"
    return found("fade_out" if out else "fade_in", span, message, start_luma=start, end_luma=end, colour=colour)
