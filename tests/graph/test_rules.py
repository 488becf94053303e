"""Anchors, take types and start frames, through the API that the owner's scripts use."""

import shutil

import pytest

from orchestrator import InputError, Project
from tests.media import picture, read_picture, write_picture
from tests.shows import KEYFRAMES, Show, portrait, shot, sid

CUT, CHAIN = "CINEMATIC_CUT", "CONTINUOUS_TAKE"
KIEU, KIM = portrait("thuy_kieu"), portrait("kim_trong")


def planned(tmp_path, rows, keyframes=None):
    show = Show(tmp_path, rows, "animatic")
    write_picture(tmp_path / "view.png", picture(20))
    if keyframes:
        show.write(keyframes, KEYFRAMES)
    status = show.status()
    return status["shots"], [problem["message"] for problem in status["problems"]]


def test_only_one_anchor_within_one_scene_makes_a_chain(tmp_path):
    both = ["kim_trong", "thuy_kieu"]
    cases = [
        (shot(1, 1), CUT),
        (shot(1, 2), CHAIN),
        (shot(1, 3, take_type="cinematic cut"), CUT),
        (shot(1, 4, "kim_trong", take_type=CHAIN), CUT),
        (shot(1, 5, "kim_trong", characters=both), CUT),
        (shot(1, 6, "kim_trong"), CHAIN),
        (shot(1, 7, "kim_trong", characters=both, take_type=CHAIN), CHAIN),
        (shot(2, 1, "kim_trong"), CUT),
        (shot(2, 2, "none"), CUT),
        (shot(2, 3, "none"), CUT),
    ]
    shots, _ = planned(tmp_path, [row for row, _ in cases])
    assert [row["take_type"] for row in shots] == [kind for _, kind in cases]
    assert [row["start_frame"]["source"] == "tail" for row in shots] == [kind == CHAIN for _, kind in cases]


def test_the_anchor_comes_from_the_keyframe_file_the_field_the_prompt_and_last_the_reference(tmp_path):
    rows = [
        shot(1, 1, "thuy_kieu"),
        shot(2, 1, "thuy_kieu", prompt="Kim Trọng rides"),
        shot(3, 1, None, prompt="Kim Trọng rides", asset_ref=KIEU),
        shot(4, 1, None, asset_ref=KIEU),
        shot(5, 1, None),
    ]
    shots, problems = planned(tmp_path, rows, [{"id": sid(1, 1), "character_anchor": "Đạm Tiên"}])
    assert [row["character"] for row in shots] == ["dam_tien", "thuy_kieu", "kim_trong", "thuy_kieu", "none"]
    assert shots[2]["start_frame"] == {"source": "portrait", "path": KIM}
    assert len(problems) == 3


def test_a_prompt_that_names_two_is_held_and_the_reference_does_not_decide(tmp_path):
    shots, _ = planned(tmp_path, [shot(1, 1, None, prompt="Kim Trọng sees Thúy Kiều", asset_ref=KIEU), shot(1, 2)])
    assert [(row["character"], row["state"]) for row in shots] == [(None, "needs_review"), ("thuy_kieu", "pending")]


@pytest.mark.parametrize("field", ["asset_ref", "start_frame"])
def test_scenery_never_gets_a_portrait(tmp_path, field):
    (only,), problems = planned(tmp_path, [shot(1, 1, "none", **{field: KIEU})])
    assert only["start_frame"] == {"source": "none", "path": None}
    assert "scenery" in problems[0]


def test_a_cut_starts_from_its_own_frame_then_the_scenes_then_the_portrait(tmp_path):
    rows = [shot(1, 1), shot(1, 2, "kim_trong"), shot(2, 1, start_frame=".\\VIEW.png")]
    frames = [{"id": "ep01_scene01", "start_frame": "view.png"}, {"id": "ep01_scene02", "start_frame": KIEU}]
    shots, _ = planned(tmp_path, rows, frames)
    assert [row["start_frame"]["path"].lower() for row in shots] == ["view.png", KIM.lower(), "view.png"]


@pytest.mark.parametrize("copy", ["renamed.png", "saved again.jpg"])
def test_a_copy_of_anothers_portrait_is_caught(tmp_path, copy):
    show = Show(tmp_path, [shot(1, 1, "kim_trong", start_frame=copy)], "animatic")
    write_picture(tmp_path / copy, read_picture(tmp_path / KIEU))
    status = show.status()
    assert status["shots"][0]["start_frame"]["path"] == KIM
    assert "belongs to Thúy Kiều" in status["problems"][0]["message"]


def test_a_reference_picks_among_ones_own_portraits_and_a_joint_picture_is_both_peoples(tmp_path):
    show = Show(tmp_path, [shot(1, 1, asset_ref="both.png"), shot(1, 2, "kim_trong", asset_ref="both.png")], "animatic")
    write_picture(tmp_path / "cast/both.png", picture(30))
    for own in (KIEU, KIM):
        show.replace("orch.toml", f'"{own}"', f'"{own}", "cast/both.png"')
    status = show.status()
    assert ([row["start_frame"]["path"] for row in status["shots"]], status["problems"]) == (["cast/both.png"] * 2, [])


def test_the_api_answers_with_the_portrait_until_the_tail_exists(tmp_path, studio):
    show = Show(tmp_path, [shot(1, 1), shot(1, 2)])
    assert Project(tmp_path).resolve_start_frame_v2(sid(1, 2)) == (tmp_path / KIEU, CHAIN)
    show.render()
    project = Project(tmp_path / "episodes")
    assert project.resolve_start_frame(sid(1, 2)).name == "clean_frame_23.jpg"
    other = {"character_anchor": "Kim Trọng", "character_asset_ref": KIEU}
    assert project.get_character_anchor(sid(1, 2), other) == "kim_trong"
    assert project.resolve_start_frame_v2(sid(1, 2), other) == (tmp_path / KIM, CUT)
    assert project.classify_shot_take(sid(1, 3), {"character": "thuy_kieu"}) == CHAIN
    with pytest.raises(InputError, match="no shot"):
        project.classify_shot_take(sid(1, 3))


def test_bad_input_is_listed_whole_before_anything_renders(tmp_path, studio):
    rows = [shot(1, 1), shot(1, 1), shot(1, 2, "Từ Hải"), shot(1, 3, start_frame="../key.png")]
    show = Show(tmp_path / "show", [*rows, shot(1, 4, start_frame="orch.toml")])
    shutil.move(show.root / KIM, tmp_path / "key.png")
    told = show.render(code=2).err
    for cause in ("duplicate id", "not in the cast", "outside the show", "not a readable picture", f"{KIM} is missing"):
        assert cause in told
    assert studio.calls() == []
