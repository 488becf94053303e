"""Each service's own ways of failing, and what they cost."""

import pytest

from tests import standins
from tests.money.paid_show import TAKE, shot
from tests.standins import CRASHED, HANG_UP, Reply, error, fal_error

VEO_TAKE, FAL_TAKE = 1.6, 0.3


def veo_error(code, message="It broke."):
    return Reply({"done": True, "error": {"code": code, "message": message}})


@pytest.mark.parametrize("status", [500, 503])
def test_googles_own_server_error_is_free_and_the_order_is_sent_again(show, google, status):
    show.configure(max_takes=1)
    show.write(shot(1))
    google.script("submit", error(status), times=2)
    assert show.render() == 0
    assert (len(google.sent("submit")), len(google.bills), show.spent) == (3, 1, TAKE)


@pytest.mark.parametrize("code", ["content_blocked", "invalid_request"])
def test_a_blocked_likeness_is_parked_for_nothing_and_the_picture_is_named(show, google, code):
    show.write(shot(1))
    words = "Input blocked: we cannot make videos with real people's names or likenesses."
    google.script("submit", error(400, code, words), times=None)
    assert [show.render(), show.render()] == [1, 1]
    assert (show.states, len(google.sent("submit")), show.spent) == (["needs_review"], 1, 0)
    assert "picture that looks like a real person: the start frame kieu.png" in show.reasons[0]


@pytest.mark.parametrize(
    ("ending", "orders", "spent"),
    [
        (veo_error(3), 1, VEO_TAKE),
        (veo_error(13), 2, 2 * VEO_TAKE),
        (Reply({"done": True, "response": {"raiMediaFilteredReasons": ["You will not be charged."]}}), 1, 0),
        (Reply({"done": True, "response": {"generateVideoResponse": {"raiMediaFilteredCount": 1}}}), 1, VEO_TAKE),
    ],
    ids=["bad input", "the same twice", "said to be free", "filtered"],
)
def test_a_veo_job_that_would_fail_again_is_parked(show, google, ending, orders, spent):
    show.configure(renderer="veo", max_takes=5)
    show.write(shot(1, duration=4))
    google.script("poll", ending, times=None)
    assert [show.render(), show.render()] == [1, 1]
    assert (show.states, len(google.sent("submit")), show.spent) == (["needs_review"], orders, spent)


def test_an_overloaded_veo_is_left_alone_for_a_while_and_asked_again(show, google):
    show.configure(renderer="veo", renderers={"veo": {"poll_seconds": 0.1}})
    show.write(shot(1, duration=4))
    google.script("poll", veo_error(8))
    assert show.render() == 0
    assert google.sent("submit")[1].time - google.sent("poll")[0].time >= 0.6
    assert len(google.bills) == 2


def test_another_model_is_not_bought_at_the_default_models_price(show, google):
    show.configure(renderers={"gemini": {"model": "gemini-omni-1.1-flash"}})
    show.write(shot(1))
    assert (show.render(), "price" in show.said, google.calls) == (2, True, [])


def test_a_script_with_a_budget_and_no_price_is_not_run(show):
    show.configure(renderer="command", renderers={"command": {"run": ["python", "-c", "open('ran', 'w')"]}})
    show.write(shot(1))
    assert (show.render(), "price_per_second" in show.said, (show.root / "ran").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("step", "mishap", "state", "orders", "spent"),
    [
        ("submit", HANG_UP, "uncertain", 1, FAL_TAKE),
        ("result", fal_error(422, "image_too_small", "Too small.", "start_image_url"), "needs_review", 1, FAL_TAKE),
        ("submit", CRASHED, "approved", 2, FAL_TAKE),
        ("download", Reply(b"<html>"), "approved", 1, FAL_TAKE),
    ],
    ids=["dropped submit", "422", "failed COMPLETED", "bad download"],
)
def test_fal_is_paid_once(show, fal, step, mishap, state, orders, spent):
    show.configure(renderer="fal")
    show.write(shot(1))
    fal.script(step, mishap)
    assert [show.render(), show.render()] == [state != "approved"] * 2
    assert (show.states, len(fal.orders), len(fal.bills), show.spent) == ([state], orders, 1, spent)


def test_a_result_that_fal_has_let_expire_is_not_bought_again(show, fal):
    show.configure(renderer="fal")
    show.write(shot(1))
    fal.expired = True
    assert [show.render(), show.render()] == [1, 1]
    assert (show.states, len(fal.bills), show.spent) == (["uncertain"], 1, FAL_TAKE)
    assert "request r0" in show.reasons[0]


def test_a_profile_at_another_resolution_does_not_inherit_the_price(show, fal):
    show.configure(renderer="fal", renderers={"fal": {"price_per_second": 0.09}})
    with (show.root / "orch.toml").open("a", encoding="utf-8") as settings:
        settings.write('[profiles.sharp]\nresolution = "1080p"\n[profiles.slow]\npoll_seconds = 30')
    show.write(shot(1, profile="sharp"), shot(2, profile="slow"))
    assert [row["estimated_cost"] for row in show.status("plan")["shots"]] == [0.6, 0.27]


def test_a_cut_download_from_a_rented_comfyui_behind_a_tunnel_is_fetched_again(show):
    with standins.ComfyUI() as rented:
        table = rented.settings(show.root) | {"poll_seconds": 0.01, "price_per_second": 0.1}
        show.configure(renderer="comfyui", renderers={"comfyui": table})
        show.write(shot(1))
        rented.script("download", Reply(b"<html>"), times=3)
        assert (show.render(), len(rented.bills)) == (0, 1)
