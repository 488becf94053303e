"""Why a shot is approved, is to be bought, or gets no more takes, in words."""

from collections.abc import Sequence

from critic.wording import ACTION_WORDS, repair_words
from orchestrator.graph.made_from import Fit, new_owners, picture_fit, same_character
from orchestrator.graph.plan import State, Step
from orchestrator.graph.rules import Maker
from orchestrator.store.records import Take


def fault(take: Take) -> str:
    name = {"video": f"take {take.number}", "still": "the start frame", "previs": "the animatic"}[take.kind]
    if take.result is None:
        return f"{name} failed: {take.reason or 'its file is gone'}"
    verdict = take.result.verdict
    why = verdict.notes[0] if verdict.notes else ACTION_WORDS[verdict.action]
    return f"{name} (score {verdict.overall_score:.2f}): {why}"


def why_approved(step: Step, take: Take) -> str:
    if take.kind == "previs":
        return "animatic: previsualisation, not generated video"
    name = f"take {take.number}" + ("" if take.shot == step.id else f" of {take.shot}, since renumbered,")
    if step.history.approval:
        return f"{name} was approved by you"
    repairs = f", {repair_words(take.result.repairs)}" if take.result and take.result.repairs else ""
    chosen = f"; {take.chosen_because}" if take.chosen_because else ""
    return f"{name} passed the gate{repairs}{chosen}"


def why_unjudged(take: Take) -> str:
    reasons = dict.fromkeys(take.result.verdict.passed_over.values() if take.result else ())
    why = " ".join(reasons) or "No model is among [critic] tiers."
    return f"take {take.number} passed measurement, but the show requires a model's verdict. {why}"


def why_to_buy(step: Step) -> tuple[State, str]:
    history = step.history
    if step.attempts:
        return State.PENDING, f"retake: {fault(step.attempts[-1])}"
    if history.retake and any(take.uid in history.retake.takes for take in (*history.takes, *history.earlier)):
        return State.STALE, "a retake was asked for"
    if earlier := [take for take in history.earlier if take.stage == "delivered"]:
        same_words = [take for take in earlier if take.made_from.words == step.resolved.words]
        return State.STALE, _why_stale(step, (same_words or earlier)[-1])
    if history.takes:
        return State.STALE, "a retake was asked for"
    return State.PENDING, f"not rendered yet; {step.resolved.why}"


def _why_stale(step: Step, last: Take) -> str:
    resolved, made, shot = step.resolved, last.made_from, step.shot
    if made.prompt != shot.prompt:
        return "the prompt has changed"
    if not same_character(resolved, made):
        return "it is another character's shot now"
    if not made.proven and made.words != resolved.words:
        return "its length, words or pictures have changed"
    if made.dialogue != shot.dialogue:
        return "its dialogue has changed"
    if made.expected_text != shot.expected_text:
        return "its expected text has changed"
    if made.words != resolved.words:
        was = made.milliseconds / 1000
        trim = f"put {was:g} back and `orch edit trim {step.id} --out {shot.duration:g}`"
        hint = f". A trim is free: {trim}" if shot.duration < was and last.passed else ""
        return f"its length has changed from {was:g} to {shot.duration:g} s{hint}"
    if changed := [field for field in resolved.own_pictures if picture_fit(resolved, made, field) is Fit.NONE]:
        return f"its {changed[0]} is another picture now"
    if new_owners(resolved, made):
        return "the portrait that it was made from now belongs to another character"
    if any(last.uid in decision.takes for decision in step.history.decisions if decision.action == "withdraw"):
        return f"take {last.number} was taken back"
    if step.parent and made.parent not in step.parent.history.same_tail:
        if step.parent.history.accepted:
            return f"{step.parent.id} has another take now"
        return f"continues {step.parent.id}, which is to be made again"
    return "its start frame has changed" if last.still else "its earlier takes were made from a take that was replaced"


def why_no_more_takes(attempts: Sequence[Take], maker: Maker) -> str:
    """Empty while another take is worth buying."""
    delivered = [take for take in attempts if take.stage == "delivered"]
    if held := next((take for take in delivered if take.result and take.result.verdict.hold), None):
        assert held.result is not None
        return f"take {held.number} is held: {held.result.verdict.hold}"
    if why := _why_hopeless(attempts, maker, "it"):
        return why
    if len(attempts) < maker.allowance:
        return ""
    best = max(delivered, key=lambda take: (take.score, take.number), default=None)
    return f"out of takes; the best is {fault(best)}" if best else _failure(attempts[-1])


def why_no_more_stills(step: Step, maker: Maker, error: str) -> str:
    stills = step.history.stills
    if why := _why_hopeless(stills, maker, "the start frame"):
        return why
    if len(stills) < step.maker.max_takes:
        return ""
    if error:
        return why_not_this_start(step, error)
    return _failure(stills[-1]) if stills[-1].stage == "failed" else ""


def why_not_this_start(step: Step, error: str) -> str:
    if step.still:
        cure = f"`orch retake {step.id} --new-still` makes another; `orch approve {step.id} --still` uses it"
    else:
        cure = f"Name another picture, or use it all the same with `orch allow {step.id} wrong_character`"
    return f"its start frame is held: {error.rstrip('.')}. {cure}."


def _why_hopeless(attempts: Sequence[Take], maker: Maker, what: str) -> str:
    if not attempts:
        return ""
    last = attempts[-1]
    if last.stage == "refused":
        return f"{last.renderer} refused {what}: {last.reason}"
    if last.stage != "failed":
        return ""
    repeated = len(attempts) > 1 and (attempts[-2].stage, attempts[-2].reason) == (last.stage, last.reason)
    if repeated and maker.terms.hosted:
        return f"the same failure twice: {_failure(last)}"
    return "" if last.again else _failure(last)


def _failure(take: Take) -> str:
    return fault(take) + ("" if take.price else " (it cost nothing, so the next render tries again)")
