from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, JpegImagePlugin

from orchestrator.repair.gate import gate_take
from tests.faults import blurred, captioned, faded_out, speech
from tests.media import pan, picture
from tests.repair.takes import Takes, apart, kinds

CAPTION = np.s_[112:134, 48:210]


@pytest.fixture
def takes(tmp_path):
    return Takes(tmp_path / "Truyện Kiều's tập 1")


def write_variable_rate(path, frames, steps):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        video = container.add_stream("libx264", rate=48, options={"preset": "ultrafast", "crf": "16"})
        video.height, video.width = frames[0].shape[:2]
        for pixels, stamp in zip(frames, np.cumsum(steps).tolist(), strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, format="bgr24")
            frame.pts, frame.time_base = stamp, Fraction(1, 48)
            container.mux(video.encode(frame))
        container.mux(video.encode())


@pytest.mark.parametrize("count", [240, 192])
def test_the_tail_is_the_very_last_frame(takes, count):
    frames = pan(picture(1, 128, 72), count, speed=1)
    result = takes.gate(frames)
    assert result.tail.path.endswith(f"/clean_frame_{count - 1}.jpg")
    assert np.argmin([apart(takes.tail(result), frame) for frame in frames[-30:]]) == 29


def test_a_clean_take_is_used_as_it_is_and_its_tail_keeps_its_colour(takes):
    frames = pan(1, 24)
    result = takes.gate(frames)
    assert (result.clip, result.repairs, result.before_repair) == ("videos/take1.mp4", (), None)
    assert not (takes.root / "repaired").exists()
    with Image.open(takes.root / result.tail.path) as tail:
        assert JpegImagePlugin.get_sampling(tail) == 0
        assert max(tail.quantization[0]) == 1
    assert np.abs(takes.tail(result).mean(axis=(0, 1)) - takes.frames(result)[-1].mean(axis=(0, 1))).max() < 0.3


@pytest.mark.parametrize("blur", [0, 6])
def test_a_variable_rate_take_gives_its_last_good_frame_and_keeps_its_length(takes, blur):
    job, frames = takes.job(None), pan(1, 48, speed=0.6)
    write_variable_rate(takes.root / job.take, blurred(frames, [3] * blur) if blur else frames, [1] * 24 + [3] * 24)
    result = gate_take(job)
    assert result.tail.index == 47 - blur
    assert apart(takes.tail(result), frames[47 - blur]) < 3
    assert result.seconds == pytest.approx((96 - 3 * blur) / 48, abs=0.07)


def test_blurred_last_frames_are_cut_off_with_the_tail(takes):
    frames = pan(1)
    result = takes.gate(blurred(frames, [3] * 6))
    assert (result.tail.index, result.frames, result.repairs) == (41, 42, ("TRIM_ENDS",))
    assert apart(takes.tail(result), takes.frames(result)[-1]) < 1
    assert apart(takes.tail(result), frames[41]) < 3


def test_a_slow_softening_is_no_blur(takes):
    result = takes.gate(blurred(pan(1), np.linspace(0.3, 2.5, 48)))
    assert (result.tail.index, result.repairs) == (47, ())


def test_a_blur_under_speech_stays_in_the_clip_but_not_in_the_tail(takes):
    result = takes.gate(blurred(pan(1), [3] * 6), sound=speech(2, 1, 2))
    assert (result.frames, result.tail.index) == (48, 41)
    assert "blurred_tail" in kinds(result.verdict, "warning")


def test_a_caption_at_the_end_is_cut_off(takes):
    frames = pan(1, 96)
    result = takes.gate(captioned(frames, 76))
    assert result.verdict.approved
    assert 70 <= result.tail.index == result.frames - 1 < 76
    assert apart(takes.tail(result)[CAPTION], frames[result.tail.index][CAPTION]) < 4


def test_a_long_caption_is_rejected_and_gives_no_tail(takes):
    result = takes.gate(captioned(pan(1), 10))
    assert (result.verdict.action, result.tail) == ("RETAKE_SHOT", None)
    assert "captions" in result.verdict.retake_notes[0]


@pytest.mark.parametrize("options", [{"whole": True}, {"allow": ("burned_text",)}])
def test_a_caption_that_stays_gives_way_to_a_clean_frame_nearby(takes, options):
    result = takes.gate(captioned(pan(1, speed=0.25), 28), **options)
    assert result.frames == 48
    assert 22 <= result.tail.index < 28


def test_a_caption_on_every_frame_is_painted_out_of_the_tail(takes):
    frames = pan(1)
    job = takes.job(captioned(frames, 0), whole=True)
    result = gate_take(job)
    tail = takes.tail(result)
    assert (result.verdict.approved, result.tail.index) == (False, 47)
    assert tail[CAPTION].min(axis=2).max() < 225
    assert apart(tail[:100], frames[-1][:100]) < 3

    (takes.root / result.tail.path).unlink()
    gate_take(job.model_copy(update={"remake": result}))
    assert apart(takes.tail(result), tail) == 0


def test_an_allowed_fade_stays_and_the_tail_is_lit(takes):
    frames = pan(1)
    result = takes.gate(faded_out(frames, 20), allow=("fade_out",))
    assert (result.verdict.approved, result.frames, result.repairs) == (True, 48, ())
    assert takes.tail(result).mean() > 0.95 * frames.mean()
