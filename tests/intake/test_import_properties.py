"""However a list is laid out, the same shots come in; and whatever is in a file, the answer is a list or a refusal."""

import csv
import io

import openpyxl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orchestrator import Project

sharing_a_show = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
HEADINGS = [
    ["scene", "Scene #", " SCENE NO. ", "Cảnh", "Số cảnh"],
    ["shot", "Shot Number", "Cảnh quay", "STT"],
    ["prompt", "Video Prompt", "Mô tả", "Description"],
    ["duration", "Duration (s)", "Thời lượng", "Length"],
    ["Notes", "Ghi chú"],
]
prompts = st.text("ab ệ\"',;|\t\n=1", max_size=12).map(lambda text: f"Kiều {text} ends")
lengths = st.integers(1, 120).map(lambda quarters: quarters / 4)
scenes = st.lists(st.lists(st.tuples(prompts, lengths), min_size=1, max_size=3), min_size=1, max_size=3)


@sharing_a_show
@given(scenes=scenes, data=st.data())
def test_any_layout_gives_the_same_shots(importer, scenes, data):
    def choose(*options):
        return data.draw(st.sampled_from(options))

    shots = [(s, n, *shot) for s, scene in enumerate(scenes, 1) for n, shot in enumerate(scene, 1)]
    form = choose(",", ";", "\t", "xlsx", "json")
    label = choose(int, str, "{:02}".format, "Cảnh {}".format)
    length = choose(float, "{:g}s".format, lambda seconds: f"{seconds:g}".replace(".", ","), "0:{:05.2f}".format)
    once, order = choose(False, True), data.draw(st.permutations(range(5)))
    header = [choose(*names) for names in HEADINGS]
    rows = [[None if once and n > 1 else label(s), n, text, length(seconds), "x"] for s, n, text, seconds in shots]
    grid = [[row[index] for index in order] for row in (header, *rows)]
    title = choose([], [["Truyện Kiều, tập 1; shot list"], []], [["Episode", 1]])
    if form == "json":
        file = importer.file("list.json", [dict(zip(grid[0], row, strict=True)) for row in grid[1:]])
    elif form == "xlsx":
        book, file = openpyxl.Workbook(), importer.root / "list.xlsx"
        for row in (*title, *grid):
            book.active.append(row)
        book.save(file)
    else:
        text, quoting = io.StringIO(), choose(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        csv.writer(text, delimiter=form, quoting=quoting).writerows([*title, *grid, []])
        file = importer.file("list.csv", text.getvalue().encode(choose("utf-8", "utf-8-sig")))
    assert importer.brief(file) == shots


names = st.sampled_from(["shots", "scenes", "id", "scene", "prompt", "duration", "start", "end", "character", "1", ""])
words = st.sampled_from(["", "a", "1", "1.2", "0:10", "-", ",", "black", "Total", "ep01_scene1", "ep01_scene1_shot1"])
leaves = words | st.none() | st.booleans() | st.integers() | st.floats()
documents = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner), max_leaves=9
)
near_lists = st.lists(st.dictionaries(names, documents, max_size=3).map(lambda row: {"prompt": "a"} | row), max_size=3)
grids = st.lists(st.lists(names | words | st.just('"'), max_size=4).map(",".join), max_size=5).map("\n".join)


@sharing_a_show
@given(st.tuples(st.just("list.json"), documents | near_lists) | st.tuples(st.just("list.csv"), grids))
def test_anything_is_refused_or_becomes_a_sound_list(importer, written):
    importer.list.unlink(missing_ok=True)
    result = importer.run(importer.file(*written))
    if result.code == 0:
        assert Project(importer.root).shot_list("ep01").problems == []
    else:
        assert (result.code, importer.list.exists(), written[0] in result.err) == (2, False, True), result.text
