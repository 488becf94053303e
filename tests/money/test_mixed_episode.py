"""One episode under one budget, made by a person, a script, Gemini and fal, and killed along the way."""

import json
import sys

from tests.money.launcher import launch
from tests.money.paid_show import TAKE, shot
from tests.standins.footage import film

SCRIPT = """
import json, sys
order = json.load(open(sys.argv[1]))
open("script_bills.txt", "a").write(order["shot_id"] + "\\n")
open(order["output"], "wb").write(open("script_clip.mp4", "rb").read())
"""
PROFILES = """
[profiles.hand]
renderer = "inbox"
[profiles.own]
renderer = "command"
price_per_second = 0.5
[profiles.hero]
renderer = "fal"
price_per_second = 0.2
best_of = 2
"""
BY_HAND, BY_SCRIPT, HERO = shot(1, duration=1, profile="hand"), shot(2, duration=1, profile="own"), shot(3, duration=2)
#: Gemini continues the shot that is made by hand; the two in the hero's scene have two takes each.
PRICE = round(TAKE + 0.5 + 4 * 0.4, 2)


def run_and_kill(show, service, step, nth):
    process = launch(show.root)
    service.script(step, lambda call, work: (work(), process.kill(), None)[2], nth=nth)
    process.start()
    process.join(120)
    code = process.exitcode
    process.kill()
    assert code not in (None, 0, 1, 2), "the run never reached this point"


def test_nothing_is_billed_twice(show, google, fal):
    run = [sys.executable, "-S", "make.py", "{request}"]
    show.configure(budget=PRICE, jobs=1, renderers={"command": {"run": run}, "inbox": {"settle_seconds": 0}})
    with (show.root / "orch.toml").open("a", encoding="utf-8") as settings:
        settings.write(PROFILES)
    (show.root / "make.py").write_text(SCRIPT)
    (show.root / "script_clip.mp4").write_bytes(film(show.portrait.read_bytes(), 1, 1))
    scenes = [{"shots": [BY_HAND, shot(1, 2), BY_SCRIPT]}, {"profile": "hero", "shots": [HERO, shot(3, 2, duration=2)]}]
    show.write()
    (show.root / "episodes/ep01/prompts/muse_prompts.json").write_text(json.dumps({"scenes": scenes}))
    assert show.status("plan")["estimated_cost"] == PRICE

    run_and_kill(show, fal, "poll", 1)
    run_and_kill(show, fal, "download", 2)
    assert google.bills == []
    (show.root / f"episodes/ep01/inbox/{BY_HAND['id']}.mp4").write_bytes(film(show.portrait.read_bytes(), 1, 2))
    run_and_kill(show, google, "download", 1)
    assert [show.render(), show.render()] == [0, 0], show.said

    status = show.status()
    assert [(row["renderer"], row["takes"]) for row in status["shots"]] == [
        *(("inbox", 1), ("gemini", 1), ("command", 1)),
        *(("fal", 2), ("fal", 2)),
    ]
    script_bills = (show.root / "script_bills.txt").read_text().split()
    assert (len(google.bills), script_bills, len(fal.bills), status["spent"]) == (1, [BY_SCRIPT["id"]], 4, PRICE)
    assert "the best of 2" in status["shots"][3]["reason"]
    assert status["film"]
