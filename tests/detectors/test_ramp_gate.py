import numpy as np
import pytest

from detectors import analyze_dissolves, find_dissolves, find_fades
from tests.media import pan, write_clip


def profile(frames, low=2.0, high=120.0):
    """Level until frame 29, then a ramp whose last frame is at the new level."""
    return np.r_[np.full(30, low), np.linspace(low, high, frames + 1)[1:], np.full(30, high)]


def fades(luma):
    return find_fades("never opened.mp4", luma)


@pytest.mark.parametrize("frames", [4, 15, 30])
def test_a_ramp_is_found_within_three_frames(frames):
    (fade,) = fades(profile(frames))
    assert fade.kind == "fade_in"
    assert (fade.start_frame, fade.end_frame) == pytest.approx((30, 29 + frames), abs=3)
    assert fade.start_frame < fade.mid_frame < fade.end_frame
    assert (fade.start_luma, fade.end_luma, fade.change) == pytest.approx((2, 120, 118), abs=5)
    assert fade.slope > 0.8
    assert fade.monotonic == 1


def test_a_mirrored_ramp_is_a_fade_out():
    (fade,) = fades(profile(20)[::-1])
    assert fade.kind == "fade_out"
    assert (fade.start_frame, fade.end_frame) == pytest.approx((31, 50), abs=3)
    assert fade.change < -100


@pytest.mark.parametrize("depth", [6, 12, 25])
def test_a_one_frame_dip_does_not_split_a_ramp(depth):
    luma = profile(30)
    luma[45] -= depth
    (fade,) = fades(luma)
    assert (fade.start_frame, fade.end_frame) == pytest.approx((30, 59), abs=3)


@pytest.mark.parametrize(
    "luma",
    [
        pytest.param(profile(2), id="two frames"),
        pytest.param(profile(1)[::-1], id="cut to black"),
        pytest.param(np.r_[np.linspace(140, 120, 20), np.zeros(20)], id="drift, then a cut to black"),
        pytest.param(90 + 6 * np.sin(np.arange(120) / 5), id="a pan's wobble"),
        pytest.param(profile(20, 79, 116), id="dissolve"),
        pytest.param([], id="nothing"),
    ],
)
def test_what_is_not_a_fade(luma):
    assert fades(luma) == []


def test_fades_and_dissolves_are_told_apart_and_repeat_exactly(tmp_path):
    first, second = pan(1, 60), pan(2, 40)
    weight = np.linspace(0, 1, 18)[1:-1, None, None, None]
    first[:16] = first[:16] * weight
    first[44:] = first[44:] * (1 - weight) + second[:16] * weight
    clip = write_clip(tmp_path / "a.mp4", np.concatenate([first[:1] * 0, first, second[16:]]))

    analysis = analyze_dissolves(clip)
    assert analysis.fade_gate == "mean_luma_ramp_gate_v1"
    assert [fade.kind for fade in analysis.fades] == ["fade_in"]
    assert [(found.start_frame, found.end_frame) for found in analysis.dissolves] == [(45, 60)]
    assert analysis.model_dump_json() == analyze_dissolves(clip).model_dump_json()
    assert (find_fades(clip), find_dissolves(clip)) == (analysis.fades, analysis.dissolves)
