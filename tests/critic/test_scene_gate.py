import numpy as np
import pytest

from critic import VideoCriticVerdict, evaluate_scene_gate
from tests.faults import drifted, held
from tests.media import pan, tone, write_clip

WHOLE = pan(1, 49)
FIRST, SECOND = WHOLE[:25], WHOLE[24:]


@pytest.fixture
def gate(tmp_path):
    def judge(*clips, **options):
        return evaluate_scene_gate([write_clip(tmp_path / f"{at}.mp4", c) for at, c in enumerate(clips)], **options)

    return judge


def test_the_pictures_tell_a_continuous_join_from_a_cut(gate):
    verdict = gate(FIRST, SECOND, pan(2, 12), scene_id="ep01_scene01")
    assert (verdict.approved, verdict.notes, verdict.scene.scene_id) == (True, (), "ep01_scene01")
    assert [(join.after, join.continuous) for join in verdict.scene.joins] == [("1.mp4", True), ("2.mp4", False)]
    assert verdict.scene.joins[0].measures["colour_correlation"] > 0.98
    assert VideoCriticVerdict.model_validate_json(verdict.model_dump_json()) == verdict


@pytest.mark.parametrize(
    ("second", "action"),
    [
        (drifted(SECOND, "tint", 0.15), "APPLY_COLOR_MATCH"),
        (np.concatenate([held(SECOND[0], 12), SECOND]), "TRIM_STATIC"),
        (pan(2, 12), "RETAKE_SHOT"),
    ],
)
def test_a_faulty_join_names_its_cure(gate, second, action):
    verdict = gate(FIRST, second, continuous=[True])
    assert (verdict.approved, verdict.action, verdict.scene.joins[0].action) == (False, action, action)
    assert verdict.notes[0].startswith("0.mp4 to 1.mp4: ")
    assert gate(FIRST, second, continuous=[True], allow=[(), ("colour_drift", "frozen", "jump")]).approved


def test_colour_across_a_cut_is_only_advice(gate):
    verdict = gate(FIRST, drifted(pan(2, 12) // 2, "tint", 0.6), continuous=[False])
    assert verdict.approved
    assert [(f.kind, f.severity) for f in verdict.scene.joins[0].findings] == [("colour_shift", "info")]


def test_shifts_too_slight_for_one_join_add_up(gate):
    verdict = gate(*(drifted(WHOLE[8 * at : 8 * at + 9], "exposure", 0.01 * at) for at in range(6)))
    assert (verdict.scene.joins[0].action, verdict.action) == ("APPROVE", "APPLY_COLOR_MATCH")


def test_a_change_of_pace_and_a_gap_in_the_sound_are_doubts(tmp_path):
    clips = write_clip(tmp_path / "a.mp4", FIRST, sound=tone(1)), write_clip(tmp_path / "b.mp4", pan(FIRST[-1], 12, 3))
    verdict = evaluate_scene_gate(clips)
    assert (verdict.approved, len(verdict.notes)) == (True, 2)
    assert {finding.kind for finding in verdict.scene.joins[0].findings} == {"speed_jump", "silence"}


def test_one_clip_passes_but_none_or_an_unreadable_one_does_not(gate, tmp_path):
    assert gate(FIRST).approved
    for clips in ([], [tmp_path / "gone.mp4"], [tmp_path / "0.mp4", tmp_path / "gone.mp4", tmp_path / "0.mp4"]):
        verdict = evaluate_scene_gate(clips)
        assert (verdict.overall_score, verdict.action) == (0, "RETAKE_SHOT")
        assert len(verdict.scene.joins) == max(0, len(clips) - 1)


def test_continuous_must_have_an_entry_for_each_join():
    with pytest.raises(ValueError, match="one entry for each"):
        evaluate_scene_gate(["a.mp4", "b.mp4"], continuous=[True, True])
