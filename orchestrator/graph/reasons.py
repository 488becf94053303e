"""The planner's reasons, in words."""

from orchestrator.graph.plan import Step
from orchestrator.store.records import Take


def fault(take: Take) -> str:
    name = {"video": f"take {take.number}", "still": "the start frame", "previs": "the animatic"}[take.kind]
    if take.result is None:
        return f"{name} failed: {take.reason or 'its file is gone'}"
    verdict = take.result.verdict
    return f"{name} (score {verdict.overall_score:.2f}): {verdict.notes[0] if verdict.notes else verdict.action}"


def why_approved(step: Step, take: Take) -> str:
    name = f"take {take.number}" + ("" if take.shot == step.id else f" of {take.shot}, since renumbered,")
    if step.history.approval:
        return f"{name} was approved by you"
    return f"{name} passed the gate" + (
        f" after {', '.join(take.result.repairs)}" if take.result and take.result.repairs else ""
    )


def why_unjudged(take: Take) -> str:
    reasons = dict.fromkeys(take.result.verdict.passed_over.values() if take.result else ())
    why = " ".join(reasons) or "No model is among [critic] tiers."
    return f"take {take.number} passed measurement, but the show requires a model's verdict. {why}"


def why_stale(step: Step) -> str:
    last, shot = step.outdated[-1], step.shot
    if last.shot_key == step.resolved.shot_key:
        return f"{step.parent.id} has another take now" if step.parent else "its start frame has changed"
    return "the prompt has changed" if last.prompt != shot.prompt else "its length, words or pictures have changed"
