import subprocess
import sys
from dataclasses import replace

import cv2
import ffmpeg
import numpy as np
import pytest
from pydantic import ValidationError

import detectors
from critic import Brief, CriticSettings, VideoCriticVerdict, evaluate_shot_gate
from detectors.finding import Finding
from orchestrator.media.ffmpeg import run, target
from tests.faults import barred, blacked, captioned, drifted, faded_out, held
from tests.media import RATE, pan, picture, tone, write_clip, write_picture

UNCHECKED = "Not checked, as no model judged this take: identity, prompt adherence, anatomy and physics."


@pytest.fixture
def gate(tmp_path):
    def judge(frames, sound=None, start=None, settings=None, **brief):
        if start is not None:
            brief["start_frame"] = write_picture(tmp_path / "start.png", start)
        clip = write_clip(tmp_path / "take.mp4", frames, sound=sound)
        return evaluate_shot_gate(clip, Brief(**brief), settings=settings)

    return judge


def severities(verdict):
    return {finding.kind: finding.severity for finding in verdict.shot.findings}


def test_a_sound_take_passes_and_says_what_was_not_checked(gate):
    verdict = gate(pan(1, 24), tone(1), duration=1, size=(1280, 720))
    assert (verdict.approved, verdict.overall_score, verdict.tier) == (True, 1, "heuristic")
    assert (verdict.notes, verdict.shot.identity) == ((UNCHECKED,), None)
    assert VideoCriticVerdict.model_validate_json(verdict.model_dump_json()) == verdict


@pytest.mark.parametrize("pattern", ["testsrc", "testsrc2"])
def test_a_test_pattern_passes(tmp_path, pattern):
    run(ffmpeg.input(f"{pattern}=s=320x180:r=24:d=1", f="lavfi").output(target(tmp_path / "a.mp4"), pix_fmt="yuv420p"))
    assert evaluate_shot_gate(tmp_path / "a.mp4").approved


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_shortest_clips_are_judged(gate, count):
    assert gate(pan(1, count), start=picture(1), continuous=True).approved


@pytest.mark.parametrize(
    ("score", "action", "approved"), [(0.8, "APPROVE", True), (0.79, "APPROVE", False), (1, "TRIM_STATIC", False)]
)
def test_approval_cannot_disagree_with_score_and_action(score, action, approved):
    assert VideoCriticVerdict(overall_score=score, action=action, approved=approved).approved is approved
    with pytest.raises(ValidationError):
        VideoCriticVerdict(overall_score=score, action=action, approved=not approved)


def test_a_missing_or_corrupt_clip_scores_nothing(tmp_path):
    (tmp_path / "corrupt.mp4").write_bytes(b"\0" * 500)
    for name in ("corrupt.mp4", "missing.mp4", "."):
        verdict = evaluate_shot_gate(str(tmp_path / name), Brief(allow=("unreadable",)))
        assert (verdict.overall_score, verdict.action, severities(verdict)) == (
            0,
            "RETAKE_SHOT",
            {"unreadable": "error"},
        )


def test_the_less_a_fault_spoils_the_better_the_take_ranks(gate):
    frames = pan(1)
    ranked = [blacked(frames, 24, 25), faded_out(frames, 22), held(frames[0], 48), np.zeros_like(frames)]
    scores = [gate(take).overall_score for take in ranked]
    assert 0.8 > scores[0] > scores[1] > scores[2] > scores[3]


def test_no_threshold_passes_an_error_and_a_high_one_fails_a_warning(gate):
    assert not gate(blacked(pan(1, 24), 12, 13), settings=CriticSettings(threshold=0)).approved
    assert gate(pan(1, 24), duration=1.25).approved
    assert gate(pan(1, 24), duration=1.25, settings=CriticSettings(threshold=1)).action == "RETAKE_SHOT"


def test_an_allowed_fade_covers_its_black_and_no_other(gate):
    fading = np.concatenate([faded_out(pan(1), 16), np.zeros_like(pan(1, 14))])
    assert not gate(fading, allow=("fade_in",)).approved
    assert gate(fading, allow=("fade_out",)).approved
    assert not gate(blacked(fading, 10, 13), allow=("fade_out",)).approved


@pytest.mark.parametrize("continuous", [False, True])
def test_an_allowed_fade_in_is_still_held_to_its_start_frame(gate, continuous):
    frames = faded_out(pan(1)[::-1], 16)[::-1]
    assert gate(frames, start=picture(1), continuous=continuous, allow=("fade_in",)).approved
    assert not gate(frames, start=picture(2), continuous=continuous, allow=("fade_in",)).approved


@pytest.mark.parametrize(
    ("brief", "found"),
    [
        ({"duration": 1.04}, {}),
        ({"duration": 1.3}, {"length": "warning"}),
        ({"duration": 2}, {"length": "error"}),
        ({"size": (864, 496)}, {}),
        ({"size": (960, 512)}, {"shape": "warning"}),
        ({"size": (720, 1280)}, {"shape": "error"}),
    ],
)
def test_length_and_shape(gate, brief, found):
    assert severities(gate(pan(1, 24), tone(1), **brief)) == found


def test_a_start_frame_is_matched_by_structure(gate):
    frames = pan(1, 12)
    assert gate(drifted(frames, "tint", 0.3), start=cv2.resize(picture(1), (640, 360))).approved
    assert gate(frames, start=np.full_like(picture(1), 90)).approved
    wrong = gate(frames, start=picture(2))
    assert (wrong.action, severities(wrong)["start_mismatch"]) == ("RETAKE_SHOT", "error")


def test_a_start_frame_that_cannot_be_read_is_not_called_a_match(gate, tmp_path):
    assert severities(gate(pan(1, 12), start_frame=tmp_path / "gone.png"))["start_mismatch"] == "warning"


def test_a_continuous_take_is_held_to_the_colour_and_place_of_its_tail(gate):
    frames = pan(1, 12)
    assert gate(drifted(frames, "tint", 0.1), start=frames[0], continuous=True).action == "APPLY_COLOR_MATCH"
    assert gate(frames, start=np.roll(frames[0], 2, axis=1), continuous=True).approved
    assert severities(gate(frames, start=np.roll(frames[0], 32, axis=1), continuous=True))["jump"] == "error"
    assert severities(gate(frames // 6, start=picture(2) // 6, continuous=True))["jump"] == "error"


def test_bars_from_a_fitted_picture_are_no_letterbox(gate, tmp_path):
    frames = pan(1, 24)
    frames[:, :, :88] = frames[:, :, -87:] = 0
    upright = write_picture(tmp_path / "upright.png", picture(1, 90, 160))
    wide = write_picture(tmp_path / "wide.png", picture(1))
    assert gate(frames, portraits={"Kiều": upright}).approved
    assert gate(frames, start=frames[0], continuous=True).approved
    assert severities(gate(frames, portraits={"Kiều": wide}))["letterbox"] == "error"
    assert severities(gate(barred(pan(1, 24), 18), start=picture(1)))["letterbox"] == "error"


def test_captions_are_rejected_with_a_reason_unless_they_are_meant(gate):
    frames = captioned(pan(1), 8, 40)
    verdict = gate(frames)
    assert (verdict.action, severities(verdict)["burned_text"]) == ("RETAKE_SHOT", "error")
    assert "captions" in verdict.retake_notes[0]
    assert gate(frames, allow=("burned_text",)).approved


def test_expected_words_are_checked_and_captions_read_on_request(gate, monkeypatch):
    wrong = Finding(kind="wrong_text", start_frame=0, end_frame=47, severity="error", message="It reads otherwise")
    monkeypatch.setattr("detectors.text.check_words", lambda _, words, __: None if "Wait" in words else wrong)
    monkeypatch.setattr(
        "detectors.text.read_findings",
        lambda _, found, language: [f.model_copy(update={"text": language}) for f in found],
    )
    frames = captioned(pan(1, 24), 0)
    assert gate(frames, expected_text="Wait for me here").approved
    assert severities(gate(frames, expected_text="The End"))["wrong_text"] == "error"
    settings = CriticSettings(read_text=True, scan={"text": {"language": "vie"}})
    assert gate(frames, settings=settings).shot.findings[0].text == "vie"


def test_a_watermark_is_a_warning_that_can_be_allowed(tmp_path):
    clip = write_clip(tmp_path / "a.mp4", pan(1, 24), sound=tone(1))
    mark = Finding(kind="watermark", start_frame=0, end_frame=23, severity="warning", message="A logo")
    scan = replace(detectors.scan(clip), findings=(mark,))
    warned, allowed = (evaluate_shot_gate(clip, Brief(allow=kinds), scan=scan) for kinds in ((), ("watermark",)))
    assert (warned.approved, severities(warned)) == (True, {"watermark": "warning"})
    assert (allowed.overall_score, severities(allowed)) == (1, {"watermark": "info"})


SOUNDS = {
    "none": None,
    "silent": np.zeros(2 * RATE, np.float32),
    "short": tone(0.8),
    "clipped": np.clip(tone(2, level=4), -1, 1),
    "fine": tone(2),
}


@pytest.mark.parametrize(
    ("sound", "passes_under"),
    [
        ("none", {"any", "silent"}),
        ("silent", {"any", "silent"}),
        ("short", {"silent"}),
        ("clipped", {"any", "silent"}),
        ("fine", {"any", "silent", "required"}),
    ],
)
def test_the_audio_guard_follows_the_policy(tmp_path, sound, passes_under):
    clip = write_clip(tmp_path / "a.mp4", pan(1), sound=SOUNDS[sound])
    scan = detectors.scan(clip)
    for policy in ("any", "silent", "required"):
        verdict = evaluate_shot_gate(clip, Brief(audio=policy), scan=scan)
        assert verdict.approved == verdict.shot.audio_ok == (policy in passes_under)


def test_verdicts_and_recipes_load_without_the_decoders():
    code = (
        "import sys, critic, critic.kinds, orchestrator.store.results; print({'cv2', 'av', 'numpy'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b"set()"


def test_the_fault_that_no_repair_mends_is_named_first(gate):
    frames = pan(1, 36)
    verdict = gate(blacked(drifted(frames, "tint", 0.1), 14, 18), start=frames[0], continuous=True)
    assert [note.split(",")[0] for note in verdict.notes[:2]] == ["black", "colour_shift"]
