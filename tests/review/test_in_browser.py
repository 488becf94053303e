"""The page as a filmmaker uses it, in headless Chromium and mostly by keyboard."""

import base64

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

HELD = "/shots/ep01_scene02_shot01"
#: The mean level of what a <video> is showing.
BRIGHTNESS = """async (video) => {
  while (video.seeking || video.readyState < 2) await new Promise(requestAnimationFrame);
  const pen = new OffscreenCanvas(8, 8).getContext("2d");
  pen.drawImage(video, 0, 0, 8, 8);
  return pen.getImageData(0, 0, 8, 8).data.filter((_, at) => at % 4 === 1).reduce((a, b) => a + b) / 64;
}"""
DRAGGED = """(clip) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(clip), (byte) => byte.charCodeAt(0))], "clip.mp4"));
  return transfer;
}"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def confirm(page, *words):
    expect(page.locator("#confirm")).to_have_attribute("data-ready", "true")
    for phrase in words:
        expect(page.locator("#decision")).to_contain_text(phrase)
    press(page, "Enter")
    expect(page.locator("#decision")).to_be_hidden()


def test_play_jump_to_a_finding_approve_and_the_next_render_goes_on(show, visit):
    page = visit("/")
    headings = ["To decide · holds up 1 more", "Doubtful line", "Repaired", "No model’s verdict"]
    expect(page.locator(".card .kind")).to_have_text(headings)
    expect(page.locator("#money")).to_have_text("$2.00 spent of $20.00")
    press(page, "Enter")
    page.wait_for_url(f"**{HELD}")

    press(page, "Space")
    page.wait_for_function("() => [...document.querySelectorAll('.viewer video')].every((v) => v.currentTime > 0.3)")
    press(page, "Space")
    first, second = page.locator(".viewer output").all_inner_texts()
    assert first == second != "00:00:00 · 0"

    press(page, "ArrowUp", "f")
    video = page.locator(".viewer[aria-current] video")
    expect(page.locator(".viewer output")).to_have_text(["00:00:20 · 20"] * 2)
    assert video.evaluate(BRIGHTNESS) < 5
    press(page, "ArrowLeft")
    assert video.evaluate(BRIGHTNESS) > 60
    page.locator(".viewer").last.locator(".mark rect").first.click()
    expect(page.locator(".viewer[aria-current] output")).to_have_text("00:01:06 · 30")
    expect(page.locator(".viewer .curves")).to_have_count(2)

    press(page, "ArrowUp", "a")
    expect(page.locator("#confirm")).to_have_attribute("data-ready", "true")
    assert show.ledger.decisions == []
    confirm(page, "approve take 1?", "1 blocked shot can go on", "$0.50")
    expect(page.locator(".viewer[aria-current]")).to_contain_text("approved by you")
    assert show.ledger.spent == 2

    assert show.render() == 0
    assert show.step("scene02_shot01").history.accepted.number == 1
    assert show.step("scene02_shot02").state == "approved"

    page = visit("/film")
    expect(page.locator(".now")).to_contain_text("episodes/ep01/out/ep01.mp4")
    press(page, "Space")
    expect(page.locator(".tile[aria-current]")).to_have_id("ep01_scene02_shot02")


def test_a_retake_shows_its_price_takes_a_note_and_can_be_undone(show, visit):
    page = visit("/shots/ep01_scene01_shot01")
    assert page.locator("#brief .written").first.inner_text().endswith("<img src=x onerror=alert(1)>")
    press(page, "r")
    expect(page.locator("#consequence")).to_contain_text("ep01_scene01_shot02")
    page.keyboard.type("a <b>slower</b> turn")
    confirm(page, "1 later shot will be stale", "$1.00")
    expect(page.locator("#brief")).to_contain_text("a <b>slower</b> turn")
    assert show.step("scene01_shot01").history.notes[0] == "a <b>slower</b> turn"
    assert show.step("scene01_shot02").state == "stale"

    press(page, "u")
    confirm(page, "undo", "$1.00 less")
    assert show.step("scene01_shot02").state == "approved"

    press(page, "r")
    page.get_by_label("Keep the later takes").check()
    expect(page.locator("#consequence")).to_contain_text("$0.50")
    press(page, "Escape")
    assert len(show.ledger.decisions) == 2


def test_an_intended_finding_lets_the_take_pass_with_nothing_bought(show, visit):
    page = visit(HELD)
    press(page, "i")
    confirm(page, "take black as intended")
    assert show.render("--shot", "ep01_scene02_shot01") == 0
    assert (show.step("scene02_shot01").state, show.ledger.spent) == ("approved", 2)
    expect(page.locator("#heading .badge")).to_have_text("approved")  # the page has followed by itself


def test_a_repair_shows_before_and_after_and_its_join_loops(visit):
    page = visit("/shots/ep01_scene01_shot02")
    expect(page.locator(".viewer h2 span:first-child")).to_have_text(["Take 1, untouched", "Take 1, colour matched"])
    press(page, "j")
    page.wait_for_function("() => document.querySelector('#join video').currentTime > 0")
    assert page.locator("#join video").evaluate("(video) => video.duration") == pytest.approx(2, abs=0.01)
    press(page, "f")
    expect(page.locator("#join output")).to_have_text("the shot before, -1")
    press(page, "f")
    expect(page.locator("#join output")).to_have_text("this shot, +1")
    press(page, "Escape", "n")
    page.wait_for_url(f"**{HELD}")


def test_faces_are_approved_in_bulk_but_for_those_unticked(show, visit):
    page = visit("/faces")
    page.wait_for_function("() => [...document.images].filter((image) => image.naturalWidth).length === 8")
    press(page, "a")
    confirm(page, "Approve 2 shots?")
    expect(page.locator("main")).to_contain_text("No faces to check")
    press(page, "u")
    confirm(page, "Undo 2 decisions?")

    press(page, "ArrowDown", "Space", "a")
    confirm(page, "shot 01: approve take 1?")
    expect(page.locator(".face input")).not_to_be_checked()
    assert [bool(show.step(f"scene01_shot0{n}").history.approval) for n in (1, 2)] == [True, False]


def test_the_inbox_gives_out_the_prompt_and_takes_a_dropped_clip(show, visit):
    show.orch("approve", "ep01_scene02_shot01")
    settings = show.root / "orch.toml"
    settings.write_bytes(settings.read_bytes().replace(b'"command"', b'"inbox"'))
    show.render()
    page = visit("/inbox")
    with page.expect_file_chooser() as choosing:
        press(page, "c")
        expect(page.locator("#notice")).to_have_text("The prompt is copied.")
        assert "He dismounts." in page.evaluate("navigator.clipboard.readText()")
        press(page, "p")
        expect(page.locator("#notice")).to_have_text("The picture is copied.")
        press(page, "Enter")
    choosing.value.set_files({"name": "download (3).mp4", "mimeType": "video/mp4", "buffer": b"half a clip"})
    expect(page.locator("#notice")).to_contain_text("download (3).mp4 is unreadable")

    clip = base64.b64encode((show.root / "clips/scene02_shot02.1.mp4").read_bytes()).decode()
    page.dispatch_event(".drop", "drop", {"dataTransfer": page.evaluate_handle(DRAGGED, clip)})
    expect(page.locator("#notice")).to_contain_text("passed the gate")
    expect(page.locator("main")).to_contain_text("Nothing is waiting")
    assert show.step("scene02_shot02").state == "approved"


def test_an_unfinished_film_plays_its_clips_and_then_a_slate(visit):
    page = visit("/film")
    expect(page.locator("#current")).to_have_text("Scene 01 · shot 01")
    press(page, "ArrowDown")
    assert page.locator("#screen video:visible").evaluate(BRIGHTNESS) > 60
    press(page, "Space")
    expect(page.locator("#slate")).to_contain_text("He rides")


def test_a_thousand_shots_open_with_no_video_loaded(show, visit):
    ledger = show.ledger
    model = show.step("scene01_shot01").history.accepted
    written = show.step("scene01_shot01").resolved.shot.model_dump(
        include={"character", "prompt", "dialogue", "duration"}
    )
    shots = [f"ep01_scene{n // 10 + 1:02}_shot{n % 10 + 1:02}" for n in range(1000)]
    show.write_shots([written | {"id": shot, "take_type": "CINEMATIC_CUT"} for shot in shots])
    for shot in shots[1:]:
        take = model.changed(shot=shot, uid=shot)
        (ledger.folder / f"takes/{take.name}.json").write_text(take.model_dump_json(), encoding="utf-8")

    page = visit("/")
    expect(page.locator("#top")).to_contain_text("1000 of 1000 approved")
    expect(page.locator(".tile")).to_have_count(1000)
    page.wait_for_function("() => document.querySelector('.tile img').naturalWidth")
    fetched = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert {name.rpartition("/")[2] for name in fetched if "/media/" in name} == {"small.jpg"}
    assert page.locator("video, img:not([loading=lazy])").count() == 0
