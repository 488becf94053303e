"""The bible and end frames, from orch.toml to the renderer, the card and the critic."""

import json
import shutil

import numpy as np
import pytest

from tests import standins
from tests.media import pan, picture, read_clip, read_picture, tone, write_clip, write_picture
from tests.show.test_character_sheet import figures
from tests.shows import Show, portrait, shot, sid

pytestmark = pytest.mark.usefixtures("fast")
KIEU, KIM = portrait("thuy_kieu"), portrait("kim_trong")
PLACES = """
[locations.garden]
description = "A walled garden"
pictures = ["garden.png"]
[props.lute]
description = "Round, of pale wood"
pictures = ["lute.png"]
"""
IN_THE_GARDEN = {"location": "Garden", "props": ["lute"]}
PRICED = "[renderers.studio]\nprice_per_second = 1"


def add_bible(show):
    for seed, name in enumerate(("garden", "lute", "views", "end"), 20):
        write_picture(show.root / f"{name}.png", picture(seed))
    show.replace("orch.toml", "[show]", f'{PLACES}[show]\nstyle = "Ink wash"\navoid = "wristwatches"')
    show.replace("orch.toml", '"Thúy Kiều"', '"Thúy Kiều"\ndescription = "A blue robe"\nsheets = ["views.png"]')
    return show


def messages(show, kind):
    return [problem["message"] for problem in show.status()["problems"] if problem["kind"] == kind]


def orders(show, *arguments):
    return json.loads(show.orch("plan", "ep01", "--json", "--shot", *arguments, code=0).out)["orders"]


@pytest.fixture
def google(monkeypatch):
    with standins.Google() as google:
        for variable, value in google.env.items():
            monkeypatch.setenv(variable, value)
        yield google


def test_a_bible_added_to_a_finished_show_buys_nothing_and_marks_its_shots_outdated(tmp_path, studio):
    show = Show(tmp_path, [shot(1, 1), shot(1, 2), shot(2, 1, "kim_trong")], render="budget = 9", extra=PRICED)
    show.render()
    assert len(studio.calls()) == 3
    add_bible(show).write([shot(1, 1, **IN_THE_GARDEN), shot(1, 2), shot(2, 1, "kim_trong")])
    show.render()
    assert (studio.calls(), show.states(), show.status()["spent"]) == ([], ["approved"] * 3, 3)
    garden, hers, his = messages(show, "outdated")
    assert all("the style has been added" in message for message in (garden, hers, his))
    assert ("garden" in garden, "garden" in hers, "Kiều" in hers, "Kiều" in his) == (True, False, True, False)

    show.render("--refresh")
    assert [request.bible.style for request in studio.requests] == ["Ink wash"] * 3
    assert messages(show, "outdated") == []


def test_a_script_gets_the_bible_the_references_the_speakers_and_the_end_frame(tmp_path):
    lines = [{"speaker": "Thúy Kiều", "text": "Ai đó?"}]
    rows = [shot(1, 1, dialogue=lines, end_frame="end.png", music="tune.mp4", **IN_THE_GARDEN)]
    run = json.dumps(["python", "-S", "-c", "import shutil, sys; shutil.copy(sys.argv[1], 'sent.json')", "{request}"])
    show = add_bible(Show(tmp_path, rows, "command", "max_takes = 1", f"[renderers.command]\nrun = {run}"))
    write_clip(tmp_path / "tune.mp4", pan(1, 2), sound=tone(1))
    show.render(code=1)
    sent = json.loads((tmp_path / "sent.json").read_bytes())
    assert sent["prompt"] == rows[0]["prompt"]
    for words in (
        "Ink wash",
        "wristwatches",
        "blue robe",
        "walled garden",
        "pale wood",
        "Kiều says: Ai đó?",
        "No music",
    ):
        assert words in sent["directed_prompt"]
    pictures = {"end": sent["end_frame"], **sent["references"]}
    assert list(pictures) == ["end", "Thúy Kiều", "garden", "lute"]
    assert all(
        np.array_equal(read_picture(path), picture(n))
        for path, n in zip(pictures.values(), (23, 22, 20, 21), strict=True)
    )


def test_a_card_has_the_bible_and_follows_a_change_of_it(tmp_path):
    show = add_bible(Show(tmp_path, [shot(1, 1, end_frame="end.png", **IN_THE_GARDEN)], "inbox"))
    told = show.render(code=1).text
    card = tmp_path / show.shots()[sid(1, 1)]["card"]
    pictures = {file.name.split("_")[0] for file in card.glob("*.png") if file.name in told}
    assert pictures == {"start", "end", "portrait", "sheet", "location", "prop"}
    assert "A walled garden" in (card / "prompt.txt").read_text(encoding="utf-8")

    shutil.copy(tmp_path / "end.png", card / "end_1.png")  # A person's own file stays.
    show.write([shot(1, 1)])
    show.render(code=1)
    (card / "end_1.png").unlink()
    assert "garden" not in (card / "prompt.txt").read_text(encoding="utf-8")
    assert {file.name.split("_")[0] for file in card.glob("*.png")} == {"start", "portrait", "sheet"}


def test_plan_shows_what_the_services_are_then_sent_and_writes_nothing(tmp_path, google):
    rows = [shot(1, 1, duration=3, still_prompt="Kiều at the gate", **IN_THE_GARDEN), shot(1, 2, duration=3)]
    extra = '[critic]\ntiers = ["genai", "heuristic"]\n[renderers.gemini]\npoll_seconds = 0.01'
    show = add_bible(Show(tmp_path, rows, "gemini", "budget = 5", extra))
    before = show.files()
    (still, take), (follower,) = orders(show, sid(1, 1)), orders(show, sid(1, 2))
    printed = show.orch("plan", "ep01", "--shot", sid(1, 1)).out
    assert all(words in printed for words in (still["prompt"], take["prompt"], "views.png", "Left out"))
    assert [each["path"] for each in still["pictures"]] == [KIEU, "garden.png", "lute.png", "views.png"]
    assert (messages(show, "left_out"), show.files()) == ([], before)

    show.render()
    bills = google.billed("still") + google.billed("video")
    assert [(bill.prompt, bill.references) for bill in bills] == [
        (still["prompt"], 4),
        (take["prompt"], 0),
        (follower["prompt"], 0),
    ]
    assert all(words in google.billed("verdict")[0].prompt for words in ("Ink wash", "pale wood", "garden (location)"))


def test_what_a_model_cannot_take_is_said_before_anything_is_spent(tmp_path, monkeypatch):
    rows = [shot(1, 1, duration=3, dialogue="Chàng ơi, về đi.", **IN_THE_GARDEN)]
    show = add_bible(Show(tmp_path, rows, "fal", extra='[renderers.fal]\nmodel = "fal-ai/kling-video/v3/pro"'))
    speech, pictures = messages(show, "left_out")
    assert ("Vietnamese line into English" in speech, "the picture of garden" in pictures) == (True, True)
    assert speech in show.orch("episode", "check", "ep01").text


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"location": "gardn"}, "Did you mean 'garden'?"),
        ({"props": "lutte"}, "Did you mean 'lute'?"),
        ({"profile": "heor"}, "Did you mean 'hero'?"),
        ({"end_frame": "edn.png"}, "edn.png is missing"),
        ({"profile": "hero"}, "price"),
    ],
)
def test_a_name_that_is_not_known_buys_nothing(tmp_path, studio, fields, named):
    extra = f'{PRICED}\n[profiles.hero]\nmodel = "two"'
    show = add_bible(Show(tmp_path, [shot(1, 1, **fields)], render="budget = 9", extra=extra))
    result = show.render(code=None)
    assert (result.code > 0, named in result.text, studio.calls()) == (True, True, [])


@pytest.mark.parametrize("field", ["start_frame", "asset_ref"])
def test_a_listed_sheet_is_never_a_start_frame_or_an_end_frame(tmp_path, studio, field):
    show = add_bible(Show(tmp_path, [shot(1, 1, end_frame="views.png", **{field: "views.png"})]))
    show.render()
    (request,) = studio.requests
    assert np.array_equal(read_picture(request.start_frame), read_picture(tmp_path / KIEU))
    assert (request.end_frame, list(map(str, request.references))) == (None, ["Thúy Kiều's sheet"])


def test_a_portrait_that_looks_like_a_sheet_is_only_a_reference_unless_panels_are_allowed(tmp_path, studio):
    show = Show(tmp_path, [shot(1, 1), shot(2, 1, allow="panels")])
    figures(["navy"] * 4).save(tmp_path / KIEU)
    assert [row["start_frame"]["path"] for row in show.status()["shots"]] == [None, KIEU]
    (message,) = messages(show, "safeguard")
    assert f"{KIEU} is a character sheet" in message
    (order,) = orders(show, sid(1, 1), "--renderer", "gemini")
    assert order["pictures"] == [{"role": "Thúy Kiều's sheet", "path": KIEU}]


def test_the_safeguard_covers_sheets_places_and_end_frames(tmp_path, studio):
    rows = [shot(1, 1, "kim_trong", start_frame="views.png", end_frame=KIEU, **IN_THE_GARDEN)]
    show = add_bible(Show(tmp_path, rows))
    shutil.copy(tmp_path / KIEU, tmp_path / "garden.png")
    shutil.copy(tmp_path / portrait("dam_tien"), tmp_path / "his.png")
    show.replace("orch.toml", '"Kim Trọng"', '"Kim Trọng"\nsheets = ["his.png"]')
    assert len(messages(show, "safeguard")) == 4
    show.render()
    (request,) = studio.requests
    assert np.array_equal(read_picture(request.start_frame), read_picture(tmp_path / KIM))
    assert (request.end_frame, list(map(str, request.references))) == (None, ["the picture of lute"])


def test_a_retake_that_keeps_the_next_shot_is_aimed_at_its_first_frame(tmp_path, google):
    extra = '[critic]\ntiers = ["heuristic"]\n[renderers.gemini]\npoll_seconds = 0.01'
    show = Show(tmp_path, [shot(1, 1, duration=3), shot(1, 2, duration=3)], "gemini", "budget = 5", extra)
    show.render()
    show.orch("retake", sid(1, 1), "--keep-following", code=0)
    show.render()
    first, second, retake = google.bills
    assert (first.end, retake.end) == (None, second.start)


def test_the_storyboard_plays_as_a_timed_animatic_before_any_video_is_bought(tmp_path, google):
    rows = [shot(1, 1, duration=0.5, **IN_THE_GARDEN), shot(2, 1, "kim_trong", duration=1)]
    show = add_bible(Show(tmp_path, rows, "gemini", "budget = 5", '[critic]\ntiers = ["heuristic"]'))

    def watch():
        show.render("--renderer", "animatic")
        status = json.loads(show.orch("plan", "ep01", "--json", "--renderer", "animatic").out)
        clips = [read_clip(tmp_path / row["clip"]) for row in status["shots"]]
        assert (list(map(len, clips)), status["previsualisation"]) == ([12, 24], True)
        for clip, row in zip(clips, status["shots"], strict=True):
            assert np.abs(clip[0].astype(int) - read_picture(tmp_path / row["start_frame"]["path"])).mean() < 8
        return [row["start_frame"]["path"] for row in status["shots"]]

    show.render("--stills")
    assert [(bill.kind, "Ink wash" in bill.prompt) for bill in google.bills] == [("still", True)] * 2
    first = watch()
    assert not set(first) & {KIEU, KIM}
    show.orch("add", sid(2, 1), tmp_path / "end.png")
    second = watch()
    assert (second[0] == first[0], second[1] == first[1], len(google.bills)) == (True, False, 2)
