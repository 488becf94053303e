"""Decisions from the page: each is previewed, and recorded only if the preview still holds."""

from typing import Annotated, Any, Literal

from flask import Blueprint, render_template, request
from pydantic import BaseModel, ConfigDict, Field

from orchestrator.errors import InputError
from orchestrator.graph.keys import signature
from orchestrator.graph.plan import State
from orchestrator.production import decide
from orchestrator.review.reader import Snapshot
from orchestrator.review.state import app_state
from orchestrator.review.wording import shot_name
from orchestrator.store.records import Decision

actions = Blueprint("actions", __name__)


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    action: Literal["approve", "retake", "allow", "refuse", "undo"]
    shot: str | None = None
    #: By uid: the take to approve, which a newer one cannot stand in for; or the decision to undo.
    uid: str | None = None
    unrepaired: bool = False
    finding: str = ""


class DecisionForm(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    choices: Annotated[list[Choice], Field(min_length=1, max_length=200)]
    note: str = ""
    keep_following: bool = False
    #: From the preview. Unless it still holds, nothing is recorded and the answer is a new preview.
    seen: str | None = None


@actions.post("/decisions")
def decisions() -> dict[str, Any]:
    form, reader = DecisionForm.model_validate_json(request.get_data()), app_state().reader
    with reader.lock:
        snapshot = reader.read()
        drafts = [_draft(snapshot, choice, form) for choice in form.choices]
        result = decide.consequences(snapshot.project, snapshot.ledger, snapshot.plan, drafts)
        subjects = [(draft.action, draft.shot, draft.key, draft.takes, draft.undoes) for draft in drafts]
        seen = signature(subjects, result.stale, result.price)
        if form.seen == seen:
            return {"made": [snapshot.ledger.decide(draft).uid for draft in drafts], "words": _done(drafts)}
    pairs = zip(snapshot.plan.steps, result.plan.steps, strict=True)
    freed = [new.id for old, new in pairs if old.state is State.BLOCKED and old.held and not new.held]
    decided = {draft.shot for draft in drafts}
    consequence = render_template(
        "consequence.html",
        draft=drafts[0],
        stale=[shot for shot in result.stale if shot not in decided],
        freed=freed,
        price=result.price,
        over_budget=result.price > 0 and not snapshot.ledger.affords(result.plan.min_cost),
    )
    chained = drafts[0].action == "retake" and bool(snapshot.plan.following(snapshot.plan.step(drafts[0].shot)))
    return {"seen": seen, "question": _question(snapshot, drafts), "consequence": consequence, "chained": chained}


def _draft(snapshot: Snapshot, choice: Choice, form: DecisionForm) -> Decision:
    if choice.action == "undo":
        return decide.undo(snapshot.ledger, shot=choice.shot, uid=choice.uid)
    project, plan, step = snapshot.project, snapshot.plan, snapshot.plan.step(choice.shot or "")
    if choice.action == "retake":
        return decide.retake(project, plan, step, form.note, keep_following=form.keep_following)
    if choice.action == "allow":
        return decide.allow(step, choice.finding)
    if choice.action == "refuse":
        return decide.refuse(step, form.note)
    take = next((take for take in decide.takes_of(step) if take.uid == choice.uid), None)
    if take is None:
        raise InputError(f"That take of {step.id} has no clip to approve. Choose another.")
    return decide.approve(project, plan, step, take, unrepaired=choice.unrepaired)


def _question(snapshot: Snapshot, drafts: list[Decision]) -> str:
    draft, name = drafts[0], shot_name(drafts[0].shot)
    if len(drafts) > 1:
        return f"{draft.action.capitalize()} {len(drafts)} {'decisions' if draft.action == 'undo' else 'shots'}?"
    if draft.action == "approve":
        (take,) = (take for take in snapshot.ledger.takes if take.uid in draft.takes)
        return f"{name}: approve {f'take {take.number}' if take.number else 'the animatic'}?"
    questions = {
        "retake": "make it again",
        "allow": f"take {draft.finding} as intended",
        "refuse": "record that the site refused it",
        "undo": f"undo your “{draft.note}”",
    }
    return f"{name}: {questions[draft.action]}?"


def _done(drafts: list[Decision]) -> str:
    words = {"approve": "Approved", "retake": "Retake asked for", "allow": "Allowed", "refuse": "Parked"}
    what = f"{len(drafts)} shots" if len(drafts) > 1 else shot_name(drafts[0].shot)
    return f"Undone: {what}." if drafts[0].action == "undo" else f"{words[drafts[0].action]}: {what}. U undoes it."
