"""Model critics in a run."""

import pytest

from tests import standins
from tests.money.studio import TAKE, shot
from tests.standins import KEY, error, verdict

GENAI = {"tiers": ["genai", "heuristic"]}


def test_a_retake_carries_the_critics_notes_and_a_new_seed(studio, google):
    studio.configure(critic=GENAI)
    studio.write(shot(1), shot(1, 2))
    google.script("critic", verdict(identity=0.2, approved=False, retake_notes=["Keep her hair long."]))
    assert studio.render() == 0
    first, second, following = google.billed("video")
    assert ["Keep her hair long." in take.prompt for take in (first, second, following)] == [False, True, False]
    assert first.seed != second.seed
    assert "3 by genai" in studio.said
    shown = [("Portrait of Kiều" in b.prompt, "previous shot" in b.prompt) for b in google.billed("verdict")]
    assert shown == [(True, False), (True, False), (True, True)]
    assert (studio.render(), len(google.bills)) == (0, 6)


def test_when_takes_run_out_the_best_is_offered(studio, google):
    studio.configure(critic=GENAI, max_takes=2)
    studio.write(shot(1))
    google.script("critic", verdict(identity=0.7, approved=False))
    google.script("critic", verdict(identity=0.3, approved=False), nth=2)
    assert studio.render() == 1
    assert "the best is take 1 (score 0.70)" in studio.reasons[0]


def test_after_a_bad_reply_the_next_tier_judges_and_the_verdict_says_why(studio, google):
    with standins.LocalModel() as local:
        studio.configure(critic={"tiers": ["genai", "local", "heuristic"], "local": local.settings})
        studio.write(shot(1))
        google.script("critic", verdict(identity=0.2))
        assert studio.render() == 0
    given = studio.status()["shots"][0]["verdict"]
    assert (given["tier"], "contradicted itself" in given["passed_over"]["genai"]) == ("local", True)


@pytest.mark.parametrize("trouble", [error(503, message=f"Bad {KEY}"), verdict(text="")], ids=["down", "empty"])
def test_require_model_holds_the_take_without_buying_another_until_a_model_answers(studio, google, trouble):
    studio.configure(critic=GENAI | {"require_model": True})
    studio.write(shot(1))
    google.script("critic", trouble, times=None)
    assert studio.render() == 1
    assert (studio.states, len(google.sent("critic"))) == (["needs_review"], 1)
    assert studio.spent > TAKE
    google.recover()
    assert (studio.render(), len(google.billed("video"))) == (0, 1)


def test_a_paid_critic_with_no_budget_is_passed_over_and_the_summary_says_so(studio, google):
    with standins.ComfyUI() as comfyui:
        table = comfyui.settings(studio.root) | {"poll_seconds": 0.01}
        studio.configure(critic=GENAI, renderer="comfyui", renderers={"comfyui": table}, budget=None)
        studio.write(shot(1))
        assert studio.render() == 0
    assert "no budget is set" in studio.said
    assert (google.calls, studio.spent) == ([], 0)
