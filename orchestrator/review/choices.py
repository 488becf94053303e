"""What the page asks for, and the decision that each request comes to."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from orchestrator.errors import InputError
from orchestrator.graph.plan import Step
from orchestrator.production import decide
from orchestrator.review.reader import Snapshot
from orchestrator.review.shown import change_since
from orchestrator.show.limits import MAX_SHOTS
from orchestrator.store.records import Decision, Take


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    action: Literal["approve", "retake", "allow", "refuse", "undo"]
    shot: str | None = None
    #: The shot as the page showed it.
    shown: str | None = None
    #: The take that was on screen, which a newer one cannot stand in for; or the decision to undo.
    uid: str | None = None
    unrepaired: bool = False
    finding: str = ""


class DecisionForm(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    choices: Annotated[list[Choice], Field(min_length=1, max_length=MAX_SHOTS)]
    note: str = ""
    keep_following: bool = False
    #: From the preview. Unless it still holds, nothing is recorded and the answer is a new preview.
    seen: str | None = None
    #: Record it with no preview, provided that it costs nothing and touches no other shot.
    quick: bool = False


class Changed(InputError):
    """The shot is no longer as the page showed it."""


def draft_all(snapshot: Snapshot, form: DecisionForm) -> tuple[list[Decision], list[str]]:
    """The drafts, and why any choice is left out. One changed shot does not hold up the rest of a batch."""
    drafts, left_out = [], []
    for choice in form.choices:
        try:
            drafts.append(_draft(snapshot, choice, form))
        except Changed as change:
            left_out.append(str(change))
    if not drafts:
        raise InputError(*left_out[:5], "Nothing was recorded. Look again, then decide.")
    return drafts, left_out


def _draft(snapshot: Snapshot, choice: Choice, form: DecisionForm) -> Decision:
    project, plan = snapshot.project, snapshot.plan
    if choice.action == "undo" and choice.shown is None:
        return decide.undo(snapshot.ledger, snapshot.plan, uid=choice.uid)
    step = plan.step(choice.shot or "")
    if choice.shown is not None and (change := change_since(choice.shown, step)):
        raise Changed(change)
    match choice.action:
        case "undo":
            return decide.undo(snapshot.ledger, plan, step=step, uid=choice.uid)
        case "approve":
            return decide.approve(project, plan, step, _take(step, choice), unrepaired=choice.unrepaired)
        case "retake":
            return decide.retake(project, plan, step, form.note, keep_following=form.keep_following)
        case "allow":
            return decide.allow(step, choice.finding)
        case "refuse":
            return decide.refuse(step, form.note)


def _take(step: Step, choice: Choice) -> Take:
    take = next((take for take in decide.takes_of(step) if take.uid == choice.uid), None)
    if take is None:
        raise InputError(f"That take of {step.id} has no clip. Choose another.")
    if choice.shown is None and take not in step.history.live:
        raise Changed(f"Take {take.number} of {step.id} has been set aside.")
    return take
