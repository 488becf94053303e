from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.post.timeline import Chapter, exact_rate, lay_out
from orchestrator.show.film import Transition
from tests.post.cuts import edit, event

FADE, DISSOLVE = Transition(kind="fade", seconds=0.5), Transition(kind="dissolve", seconds=0.5)


def laid(*events, fps=24):
    return lay_out(edit(Path(), *events, fps=fps))


@pytest.mark.parametrize(
    ("fps", "rate"),
    [(24, "24"), (23.976, "24000/1001"), (23.98, "24000/1001"), (29.97, "30000/1001"), (12.5, "25/2"), (1, "1")],
)
def test_rates_are_exact(fps, rate):
    assert exact_rate(fps) == Fraction(rate)


def test_the_film_follows_real_lengths_and_a_slate_the_length_asked():
    eight_seconds = event("a", 192).model_copy(update={"duration": 10})
    assert [p.frames for p in laid(eight_seconds, event("b", 81, 16), event(None, 240)).placements] == [192, 122, 240]


def test_a_repeated_frame_goes_only_when_the_shot_before_has_shown_it():
    chained = event("a", continuous=True)
    film = laid(chained, chained, event("slow", 12, 12, continuous=True), event(None), chained, event("cut"))
    assert [placed.skip for placed in film.placements] == [0, 1, 2, 0, 0, 0]


def test_either_shot_may_ask_for_the_dissolve_and_the_longer_wins():
    longer = Transition(kind="dissolve", seconds=1)
    events = event("a", 96, transition_out=DISSOLVE), event("b", 96, transition_out=DISSOLVE)
    film = laid(*events, event("c", 96, transition_in=longer), event("d", 96, transition_in=DISSOLVE))
    assert [placed.dissolve_in for placed in film.placements] == [0, 12, 24, 12]
    assert film.frames == 4 * 96 - 48


def test_a_dissolve_with_black_or_nothing_is_a_fade():
    film = laid(event("a", 48, transition_in=DISSOLVE, transition_out=FADE), event("b", 48, transition_in=DISSOLVE))
    assert [(p.fade_in, p.fade_out, p.dissolve_in) for p in film.placements] == [(12, 12, 0), (12, 0, 0)]


def test_each_run_of_a_scene_is_a_chapter():
    film = laid(event("a", scene="one"), event("b", scene="one"), event("c", scene="two"))
    assert film.chapters == [Chapter("one", 0, 48), Chapter("two", 48, 72)]


transitions = st.none() | st.builds(Transition, seconds=st.floats(0.01, 30))
events = st.builds(
    event,
    st.sampled_from(["a", None]),
    st.integers(1, 300),
    st.sampled_from([8, 24, 29.97, 60]),
    continuous=st.booleans(),
    transition_in=transitions,
    transition_out=transitions,
)


@given(st.lists(events, min_size=1, max_size=6), st.sampled_from([23.976, 24, 30]))
def test_shots_tile_the_film_and_each_is_seen_clear_of_its_transitions(events, fps):
    placements = laid(*events, fps=fps).placements
    assert placements[0].start == placements[0].dissolve_in == placements[-1].dissolve_out == 0
    for before, after in pairwise(placements):
        assert before.end - after.start == before.dissolve_out == after.dissolve_in >= 0
    for p in placements:
        assert p.fade_in + p.dissolve_in + p.fade_out + p.dissolve_out < p.frames
