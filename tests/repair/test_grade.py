import cv2
import numpy as np
import pytest

from critic import evaluate_scene_gate
from critic.light import asks_for_light_change
from tests.faults import drifted, pixels
from tests.media import pan, picture
from tests.repair.takes import Takes, apart, kinds

LENGTH = 13
RAMP = np.linspace(0, 1, LENGTH)
VIEW = drifted(picture(1, 192, 108)[None], "saturation", -1)[0]


@pytest.fixture
def takes(tmp_path):
    return Takes(tmp_path)


def chain(takes, drift):
    """Six shots from a model that opens on the tail it is given and then does `drift` to it."""
    links = [takes.gate(pan(VIEW, LENGTH))]
    for _ in range(5):
        links.append(takes.gate(drift(pan(takes.tail(links[-1]), LENGTH)), links[-1]))
    return links


def left_of(takes, links, kind, step):
    """The share of five links' drift that is in the last tail. A pan that wraps round keeps the same colours."""

    def look(frame):
        values = cv2.resize(frame, (24, 12), interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(float)
        figures = values.std(axis=1).mean(), values.mean(axis=1).std(), values.mean(), (values @ [-1, 0, 1]).mean()
        return figures[["saturation", "contrast", "gamma", "tint"].index(kind)]

    unchecked = first = takes.tail(links[0])
    for _ in range(5):
        unchecked = drifted(unchecked[None], kind, step)[0]
    return abs((look(takes.tail(links[-1])) - look(first)) / (look(unchecked) - look(first)))


def test_six_clips_each_less_saturated_all_match_the_first(takes, each_ffmpeg):
    whole, links = pan(VIEW, 6 * 12 + 1), [None]
    for at in range(6):
        links.append(takes.gate(drifted(whole[12 * at : 12 * at + 13], "saturation", 1 - 0.95**at), links[-1]))
    assert all(link.repairs == ("APPLY_COLOR_MATCH",) for link in links[2:])
    assert left_of(takes, links[1:], "saturation", 0.05) < 0.15


@pytest.mark.parametrize("kind", ["saturation", "contrast", "gamma", "tint"])
@pytest.mark.parametrize("shape", [np.ones(LENGTH), RAMP], ids=["at the join", "through the clip"])
def test_drift_does_not_add_up(takes, kind, shape):
    links = chain(takes, lambda frames: drifted(frames, kind, 0.05 * shape))
    assert all(link.verdict.approved for link in links)
    assert left_of(takes, links, kind, 0.05) < 0.25


def test_drift_too_slight_for_one_join_is_made_up_later(takes):
    links = chain(takes, lambda frames: drifted(frames, "gamma", 0.006))
    assert (links[1].repairs, links[-1].repairs) == ((), ("APPLY_COLOR_MATCH",))
    assert left_of(takes, links, "gamma", 0.006) < 0.25
    assert evaluate_scene_gate([takes.root / link.clip for link in links]).approved


def test_a_chain_with_no_drift_is_not_graded(takes):
    assert [link.repairs for link in chain(takes, lambda frames: frames)] == [()] * 6


def test_a_tint_that_grows_is_graded_as_it_grows_and_before_the_tail(takes, each_ffmpeg):
    first = takes.gate(pan(1, 12))
    frames = pan(takes.tail(first), 36)
    second = takes.gate(drifted(frames, "tint", np.linspace(0, 0.2, 36)), first)
    assert (second.repairs, second.before_repair.action) == (("APPLY_COLOR_MATCH",), "APPLY_COLOR_MATCH")
    assert np.abs(takes.frames(second).mean(axis=(1, 2)) - frames.mean(axis=(1, 2))).max() < 2
    assert apart(takes.tail(second), frames[-1]) < 3


@pytest.mark.parametrize("levels", [[12, 12, 12] + [0] * 33, [0] + [9] * 35], ids=["flash", "leaves the tail"])
def test_a_head_that_is_out_of_step_is_graded_level(takes, each_ffmpeg, levels):
    first = takes.gate(pan(1, 12))
    frames = pan(takes.tail(first), 36)
    second = takes.gate(pixels(frames + np.reshape(levels, (-1, 1, 1, 1))), first)
    assert (second.repairs, second.frames) == (("APPLY_COLOR_MATCH",), 36)
    assert np.abs(takes.frames(second).mean(axis=(1, 2, 3)) - frames.mean(axis=(1, 2, 3))).max() < 1.5


@pytest.mark.parametrize(
    ("kind", "amount", "brief"),
    [
        ("exposure", -0.4, {}),
        ("tint", 0.2, {"prompt": "She waits as the light turns to gold."}),
        ("tint", 0.2, {"allow": ("colour_drift",)}),
    ],
    ids=["too large for drift", "in the prompt", "allowed"],
)
def test_an_intended_change_of_light_is_left_alone_and_carried_on(takes, kind, amount, brief):
    first = takes.gate(pan(1, 12))
    second = takes.gate(drifted(pan(takes.tail(first), 36), kind, np.linspace(0, amount, 36)), first, **brief)
    third = takes.gate(pan(takes.tail(second), 12), second)
    assert (second.verdict.approved, second.repairs, third.repairs) == (True, (), ())


def test_a_pan_to_other_colours_is_left_alone(takes):
    view = pixels(picture(1, 640, 144) * np.linspace([1.2, 1, 0.7], [0.7, 0.9, 1.2], 640))
    first = takes.gate(np.array([view[:, x : x + 256] for x in range(0, 72, 6)]))
    second = takes.gate(np.array([view[:, x : x + 256] for x in range(66, 384, 6)]), first)
    assert (second.verdict.approved, second.repairs) == (True, ())


def test_colour_that_no_grade_can_bring_back_is_a_retake(takes):
    first = takes.gate(pan(1, 12))
    second = takes.gate(drifted(pan(takes.tail(first), 12), "saturation", 1), first)
    assert (second.verdict.action, second.clip) == ("RETAKE_SHOT", "videos/take2.mp4")


def test_a_cut_is_matched_to_its_scene_only_when_asked(takes):
    opener, frames = takes.gate(pan(1, 12)), drifted(pan(2, 12), "tint", 0.2)
    assert takes.gate(frames).repairs == ()
    matched = takes.frames(takes.gate(frames, scene_opener=opener))
    assert np.abs(matched.mean(axis=(0, 1, 2)) - takes.frames(opener).mean(axis=(0, 1, 2))).max() < 2


def test_a_chain_that_goes_soft_or_lurches_is_reported_and_kept(takes):
    links = [takes.gate(pan(1, 12))]
    for _ in range(3):
        links.append(takes.gate(pan(cv2.GaussianBlur(takes.tail(links[-1]), (0, 0), 1), 12), links[-1]))
    assert "soft" not in kinds(links[1].verdict, "warning")
    assert "soft" in kinds(links[-1].verdict, "warning")
    fast = takes.gate(pan(takes.tail(links[0]), 12, speed=3), links[0])
    assert (fast.verdict.approved, kinds(fast.verdict, "warning")) == (True, {"speed_jump"})


@pytest.mark.parametrize(
    ("prompt", "changes"),
    [
        ("The sun slowly sets behind the pagoda", True),
        ("The lamps go out one by one", True),
        ("The room DARKENS", True),
        ("Trời tối dần", True),
        ("A dim room at dusk, soft light on her face", False),
        ("She turns, and a leaf falls", False),
    ],
)
def test_prompts_that_ask_for_a_change_of_light(prompt, changes):
    assert asks_for_light_change(prompt) is changes
