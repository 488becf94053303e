"""Tells when someone may be speaking, from the sound's level alone. It errs towards hearing speech."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from detectors.audio import Audio

#: Nothing quieter than this is a line, in dBFS, and nothing this many dB under the loudest moment.
_AUDIBLE, _RANGE = -50.0, 25.0
#: A syllable stands this many dB above the quietest moment within reach. Wind, surf and held notes do not.
_SWING = 12.0
_REACH_SECONDS = 0.4
#: A syllable lasts at least this long, and the next one of a phrase comes within the other.
_SYLLABLE_SECONDS, _PHRASE_SECONDS = 0.07, 0.5


def speech_span(audio: Audio | None, *, scripted: bool) -> tuple[float, float] | None:
    """From the first word to the last, in seconds after the first frame. `scripted`: the shot has a line."""
    if audio is None or len(audio.levels) < 3:
        return None
    levels = np.median(sliding_window_view(np.pad(audio.levels, 1, "edge"), 3), axis=1)
    # The codec's ramp at either end of a track is no syllable.
    edge = min(round(0.05 / audio.hop), (len(levels) - 1) // 2)
    reach = round(_REACH_SECONDS / audio.hop)
    inner = np.pad(levels[edge : len(levels) - edge], edge + reach, "edge")
    floor = sliding_window_view(inner, 2 * reach + 1).min(axis=1)
    audible = levels > max(_AUDIBLE, float(levels.max()) - _RANGE)
    syllables = _runs(audible & (levels > floor + _SWING), audio)
    if not any(later[0] - earlier[1] < _PHRASE_SECONDS for earlier, later in pairwise(syllables)):
        # No phrase stands out. A line may still be one word, or lie anywhere under steady sound.
        syllables = (syllables or _runs(audible, audio)) if scripted else []
    return (syllables[0][0], syllables[-1][1]) if syllables else None


def _runs(marked: np.ndarray, audio: Audio) -> list[tuple[float, float]]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)) * audio.hop + audio.start
    return [(start, end) for start, end in edges.reshape(-1, 2).tolist() if end - start >= _SYLLABLE_SECONDS]
