"""Decisions from the page: each is previewed, and recorded only if the preview still holds."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, render_template, request

from orchestrator.graph.keys import signature
from orchestrator.production import decide
from orchestrator.review.cards import cards_are_due
from orchestrator.review.choices import DecisionForm, draft_all
from orchestrator.review.effects import Effect, effects_of
from orchestrator.review.reader import Snapshot
from orchestrator.review.state import app_state
from orchestrator.review.uploads import run_inbox
from orchestrator.review.wording import plural, shot_name
from orchestrator.store.records import Decision

actions = Blueprint("actions", __name__)

#: By action: the question, and what is said once it is recorded.
_WORDS = {
    "approve": ("approve {take}", "Approved"),
    "retake": ("make it again", "Retake asked for"),
    "allow": ("take {finding} as intended", "Taken as intended"),
    "refuse": ("record that the site refused it", "Parked"),
    "undo": ("undo your “{note}”", "Undone"),
}


@actions.post("/decisions")
def decisions() -> dict[str, Any]:
    form, reader = DecisionForm.model_validate_json(request.get_data()), app_state().reader
    with reader.lock:
        snapshot = reader.read()
        drafts, left_out = draft_all(snapshot, form)
        result = decide.consequences(snapshot.project, snapshot.ledger, snapshot.plan, drafts, snapshot.rules)
        effects = effects_of(drafts, snapshot.plan, result.plan)
        if left_out:
            effects.insert(0, Effect(f"{plural(len(left_out), 'shot')} will be left out:", True, tuple(left_out)))
        over_budget = result.price > 0 and not snapshot.ledger.affords(result.plan.min_cost)
        grave = over_budget or any(effect.grave for effect in effects)
        subjects = [(draft.action, draft.shot, draft.key, draft.takes, draft.undoes) for draft in drafts]
        seen = signature(subjects, [(effect.words, effect.shots) for effect in effects], result.price)
        agreed = form.seen == seen or (form.quick and not grave and result.price <= 0)
        made = [snapshot.ledger.decide(draft) for draft in drafts] if agreed else []
    if made:
        if cards_are_due(result.plan, snapshot.rules):
            run_inbox(reader)
        return {
            "made": [decision.uid for decision in made],
            "words": _done(drafts),
            "shot": drafts[0].shot,
            "undo": [{"action": "undo", "uid": d.uid} for d in reversed(made) if d.action != "undo"],
        }
    retaken = snapshot.plan.step(drafts[0].shot) if drafts[0].action == "retake" else None
    consequence = render_template(
        "consequence.html", draft=drafts[0], effects=effects, price=result.price, over_budget=over_budget
    )
    return {
        "seen": seen,
        "question": _question(snapshot, drafts),
        "consequence": consequence,
        "grave": grave,
        "chained": bool(retaken and snapshot.plan.following(retaken)),
        "notes": retaken.history.retake.note if retaken and retaken.history.retake else "",
    }


def _question(snapshot: Snapshot, drafts: Sequence[Decision]) -> str:
    draft = drafts[0]
    if len(drafts) > 1:
        return f"{draft.action.capitalize()} {len(drafts)} {'decisions' if draft.action == 'undo' else 'shots'}?"
    take = next((take for take in snapshot.ledger.takes if take.uid in draft.takes), None)
    name = f"take {take.number}" if take and take.number else "the animatic"
    question = _WORDS[draft.action][0].format(take=name, finding=draft.finding, note=draft.note)
    return f"{shot_name(draft.shot)}: {question}?"


def _done(drafts: Sequence[Decision]) -> str:
    action = drafts[0].action
    what = f"{len(drafts)} shots" if len(drafts) > 1 else shot_name(drafts[0].shot)
    return f"{_WORDS[action][1]}: {what}." + ("" if action == "undo" else " U undoes it.")
