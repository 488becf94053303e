"""The author goes on writing in their spreadsheet."""

import json

import pytest

from tests.shows import KEYFRAMES, SHOT_LIST, Show, sid

pytestmark = pytest.mark.usefixtures("fast", "studio")
STORY = ["Kiều opens the gate", "Rain on the roof", "Kiều lights a lamp"]


@pytest.fixture
def show(tmp_path):
    show = Show(tmp_path, [], render="budget = 99", extra="[renderers.studio]\nprice_per_second = 1")
    (tmp_path / SHOT_LIST).unlink()
    return show


def imported(show, prompts, *options, heading="Prompt"):
    (show.root / "list.csv").write_text(f"{heading},Length\n" + "".join(f"{p},1\n" for p in prompts), encoding="utf-8")
    return json.loads(show.orch("episode", "import", "ep01", show.root / "list.csv", "--json", *options, code=0).out)


def listed(show):
    return json.loads((show.root / SHOT_LIST).read_bytes())["shots"]


def test_only_what_changed_is_bought_and_what_was_added_in_orch_stays(show, studio):
    imported(show, STORY)
    rows = listed(show)
    show.write([rows[0], rows[1] | {"allow": ["black"]}, {"id": f"{sid(1, 2)}a", "title_card": "Later"}, rows[2]])
    show.render()
    show.orch("approve", "1.2", code=0)
    studio.calls()

    read = imported(show, ["A crow lands", *STORY[:2], "Kiều lights a red lamp"])
    assert (read["to_render"], read["estimated_cost"]) == ([sid(1, 1), sid(1, 4)], 2)
    assert (read["changes"]["added"], read["changes"]["changed"]) == ([sid(1, 1)], {sid(1, 4): ["prompt"]})
    assert [(row["id"], row.get("allow"), row.get("title_card")) for row in listed(show)[2:4]] == [
        (sid(1, 3), ["black"], None),
        (f"{sid(1, 3)}a", None, "Later"),
    ]
    show.render()
    assert sorted(studio.calls()) == read["to_render"]
    assert "no decision" not in show.orch("undo", "1.3", code=0).text


def test_an_edit_in_orch_stays_until_the_file_changes_the_same_field(show):
    imported(show, STORY)
    show.replace(SHOT_LIST, "Rain on the roof", "Rain on the tiled roof")
    show.write(listed(show)[:2])
    assert [row["prompt"] for row in imported(show, STORY)["shots"]] == [STORY[0], "Rain on the tiled roof"]
    read = imported(show, [STORY[0], "Snow on the roof"])
    assert (read["shots"][1]["prompt"], read["changes"]["overwritten"]) == ("Snow on the roof", {sid(1, 2): ["prompt"]})
    assert len(imported(show, STORY, "--replace")["shots"]) == 3


def test_the_mapping_is_remembered(show):
    imported(show, ["a"], "--map", "prompt=zzz", heading="zzz")
    assert imported(show, ["b"], heading="zzz")["shots"][0]["prompt"] == "b"


def test_a_list_that_was_never_imported_gives_nothing_to_unrelated_shots(show):
    show.write([{"id": sid(1, 1), "prompt": "A starter shot", "character": "kim_trong", "dialogue": "Hello"}])
    read = imported(show, STORY)
    assert read["shots"][0] == {"id": sid(1, 1), "prompt": STORY[0], "duration": 1}


def test_a_made_shot_is_not_bought_again_because_its_cells_are_now_read_better(show):
    cells = {"animation_prompt": "It drifts", "line": "Mai: 'Row'"}
    show.write([{"id": sid(1, 1), "prompt": "We see a boat", "duration": 1, "dialogue": cells.pop("line")} | cells])
    show.render()
    file = show.root / "list.json"
    file.write_text(json.dumps([{"action": "We see a boat", "duration": 1, "dialogue": "Mai: 'Row'"} | cells]))
    for _ in range(2):
        assert "Nothing to render" in show.orch("episode", "import", "ep01", file, code=0).out


def test_keyframe_prompts_follow_their_shots(show):
    imported(show, STORY)
    show.write([{"id": sid(1, 1), "prompt": "The gate"}, {"id": sid(1, 2), "prompt": "The roof"}], KEYFRAMES)
    imported(show, STORY[1:])
    assert json.loads((show.root / KEYFRAMES).read_bytes())["shots"] == [{"id": sid(1, 1), "prompt": "The roof"}]


def test_imported_lines_and_narration_reach_the_subtitles(show):
    rows = [{"prompt": "A boat", "dialogue": [{"speaker": "Mai", "line": "Row"}]}, {"prompt": "Rain", "vo": "Late"}]
    (show.root / "list.json").write_text(json.dumps([row | {"seconds": 1} for row in rows]))
    show.orch("episode", "import", "ep01", show.root / "list.json", code=0)
    show.render()
    show.orch("export", "ep01", "--format", "srt", "-o", show.root / "out.srt", code=0)
    assert all(words in (show.root / "out.srt").read_text(encoding="utf-8-sig") for words in ("Row", "Late"))
