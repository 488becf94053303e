import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.errors import InputError
from orchestrator.show import limits
from orchestrator.show.shot import SPELLINGS
from orchestrator.show.shot_list import Spelling, parse_shot_list, read_shot_list

A = {"id": "ep01_scene01_shot01", "prompt": "Kiều walks", "duration": 2.5}
B = {"id": "ep01_scene01_shot02", "prompt": "She stops"}


def parse(document, fields=None):
    return parse_shot_list(document, "list.json", "ep01", Spelling(fields or {}))


def read(tmp_path, data):
    (tmp_path / "list.json").write_bytes(data)
    return read_shot_list(tmp_path, "list.json", "ep01", Spelling({}))


@pytest.mark.parametrize(
    "document",
    [
        [B, A],
        {"episode": "ep01", "title": "Tập 1", "Shots": [{}, A, None, {"id": "", "prompt": " "}, B]},
        {"episode": "ep01", A["id"]: {"prompt": A["prompt"], "dur": "2,5 s"}, B["id"]: B["prompt"]},
        {"scenes": [{"id": 1, "shots": [A]}, {"shots": [B]}]},
        [{"Shot ID": " EP01_Scene01_Shot01 ", "videoPrompt": " Kiều walks\n", "SECONDS": "2.5s", "audio": None}, B],
    ],
)
def test_every_shape_and_spelling_reads_alike(document):
    listed = parse(document)
    assert (listed.problems, listed.shots) == ([], parse({"shots": [A, B]}).shots)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_alike(tmp_path, encoding):
    text = json.dumps([A, B], ensure_ascii=False, indent=2).replace("\n", "\r\n")
    assert read(tmp_path, text.encode(encoding)).shots == parse([A, B]).shots


def test_shot_ten_follows_shot_two():
    ids = ["ep01_scene1_shot10", "ep01_scene1_shot2a", "ep01_scene1_shot2"]
    assert [shot.id for shot in parse([{"id": id, "prompt": "p"} for id in ids]).shots] == ids[::-1]


def test_every_problem_is_listed_at_once():
    rows = [A, A | {"id": "ep01_scene1_shot1"}, B | {"duration": "long"}, {"id": "../../x", "prompt": "p"}, 7]
    rows += [{"id": "ep02_scene01_shot05", "prompt": "p"}, {"id": "ep01_scene01_shot06", "allow": "fadeout"}]
    problems = parse(rows).problems
    causes = ["duplicate id", "should be seconds", "should look like", "an object", "ep01's list", "mean 'fade_out'"]
    assert [cause in problem for cause, problem in zip(causes, problems, strict=True)] == [True] * 6


def test_two_spellings_that_disagree_need_a_choice():
    row = B | {"motion_prompt": "She turns"}
    assert "either could be the prompt" in parse([row]).problems[0]
    assert parse([row], {"prompt": ("motion_prompt",)}).shots[0].prompt == "She turns"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b'[{"duration": NaN}]', "NaN is not a number"),
        (b'[{"id": "a"},]', "Remove the comma"),
        (rb'[{"asset_ref": "04_Assets\characters"}]', "forward slashes"),
        (b'{"ep01_scene01_shot01": "a", "ep01_scene01_shot01": "b"}', "duplicate key"),
        ('["café"]'.encode("cp1252"), "not UTF-8"),
        (b"[" * 40 + b"]" * 40, "nested deeper"),
        (b"[" * 100_000, "nested deeper"),
        (b'{"title": "x"}', "holds no shots"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_its_cause(tmp_path, data, cause):
    (problem,) = read(tmp_path, data).problems
    assert problem.startswith("list.json")
    assert cause in problem


def test_too_many_shots_are_refused():
    with pytest.raises(InputError, match="over the limit"):
        parse([A] * (limits.MAX_SHOTS + 1))


KEYS = st.sampled_from(["shots", "scenes", A["id"], *SPELLINGS])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just(A["id"])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))


@given(JSON | st.lists(st.dictionaries(KEYS, JSON, max_size=2).map(lambda odd: A | odd), min_size=1, max_size=2))
def test_any_document_gives_shots_or_problems(document):
    try:
        listed = parse(document)
    except InputError as error:
        outcome = error.problems
    else:
        outcome = listed.shots or listed.problems
    assert outcome
