"""Whatever each side of a continuous join does in its few frames around it, the film moves on."""

from itertools import pairwise

import numpy as np
import pytest

from tests.faults import faded_out, speech
from tests.media import pan
from tests.repair.takes import Takes

#: Frames of one pan, by number. The first take's tail is frame 30.
ENDINGS = {
    "clean": [*range(31)],
    "holds": [*range(31), 30, 30, 30, 30],
    "holds and then moves once": [*range(30), 29, 29, 30],
    "overshoots": [*range(33), 31, 30],
    "snaps back": [*range(34), 30],
    "wavers": [*range(31), 29, 30],
}
OPENINGS = {
    "clean": [*range(30, 66)],
    "holds": [30, 30, 30, 30, *range(30, 66)],
    "holds after a frame": [30, 31, 31, 31, *range(31, 66)],
    "opens early": [*range(26, 66)],
    "steps back": [30, *range(27, 66)],
    "steps back and skips": [30, 29, 28, *range(31, 66)],
    "starts twice": [30, 31, 32, *range(30, 66)],
}


@pytest.fixture
def takes(tmp_path):
    return Takes(tmp_path)


def shown(numbers, result):
    return numbers[result.recipe.trim_head : len(numbers) - result.recipe.trim_tail]


@pytest.mark.parametrize(
    ("ending", "opening", "speed"),
    [
        *((ending, "clean", 1) for ending in ENDINGS),
        *(("clean", opening, 1) for opening in list(OPENINGS)[1:]),
        ("holds", "holds", 0.3),
        ("overshoots", "opens early", 4),
    ],
)
def test_the_film_never_holds_repeats_or_steps_back(takes, ending, opening, speed):
    frames = pan(1, 66, speed)
    first = takes.gate(frames[ENDINGS[ending]])
    second = takes.gate(frames[OPENINGS[opening]], first)
    assert (first.verdict.approved, second.verdict.approved) == (True, True)
    before, after = shown(ENDINGS[ending], first), shown(OPENINGS[opening], second)
    film = before[: len(before) - first.join_out] + after[second.join_in :]
    assert film == sorted(set(film))
    assert max(b - a for a, b in pairwise(film)) <= (2 if "once" in ending or speed == 4 else 1)


def test_no_word_is_cut_to_smooth_a_join(takes):
    frames = pan(1, 66, 1)
    first = takes.gate(frames[ENDINGS["holds"]], sound=speech(35 / 24, 0.3, 35 / 24))
    second = takes.gate(frames[OPENINGS["holds"]], first, sound=speech(40 / 24, 0, 1.2))
    assert (first.join_out, second.join_in) == (0, 1)


def test_a_fade_that_is_meant_plays_to_its_end(takes):
    assert takes.gate(faded_out(pan(1, 36), 6), allow=("fade_out",)).join_out == 0


def test_a_picture_that_stands_still_loses_only_the_shared_frame(takes):
    grain = np.random.default_rng(1).normal(0, 1, (36, 144, 256, 3))
    frames = (pan(1, 36, 0) + grain).clip(0, 255).astype(np.uint8)
    first = takes.gate(frames, allow=("frozen",))
    second = takes.gate(frames, first, allow=("frozen",))
    assert (first.join_out, second.join_in) == (0, 1)
