"""A person's decisions. These functions only draft them: `Ledger.decide` makes one."""

from collections.abc import Sequence
from dataclasses import dataclass

from critic.kinds import ALLOWABLE
from orchestrator.errors import InputError, suggest
from orchestrator.graph.history import standing
from orchestrator.graph.plan import Plan, State, Step
from orchestrator.project import Project
from orchestrator.show.limits import MAX_PROMPT_LENGTH
from orchestrator.store.ledger import Ledger
from orchestrator.store.lock import is_driven
from orchestrator.store.records import Decision, Take


@dataclass(frozen=True)
class Consequences:
    #: Shots that are approved now and would have to be made again.
    stale: tuple[str, ...]
    #: How much more the next render would cost at the least, in US dollars. Negative for a saving.
    price: float
    plan: Plan


def consequences(project: Project, ledger: Ledger, plan: Plan, decisions: Sequence[Decision]) -> Consequences:
    after = project.plan(ledger, resolved_shots=[step.resolved for step in plan.steps], supposing=decisions)
    pairs = zip(plan.steps, after.steps, strict=True)
    stale = tuple(old.id for old, new in pairs if old.state is State.APPROVED and new.state is not State.APPROVED)
    return Consequences(stale, round(after.min_cost - plan.min_cost, 6), after)


def approve(
    project: Project, plan: Plan, step: Step, take: Take | None = None, *, unrepaired: bool = False
) -> Decision:
    """The best take unless one is given, which may be from before an edit. One that the gate rejected is used whole."""
    if step.key is None or step.resolved.anchor.key is None:
        raise InputError(f"{step.id} cannot be approved yet: {step.reason}")
    take = take or step.history.best
    if take is None:
        numbers = ", ".join(str(take.number) for take in takes_of(step))
        cure = (
            f"To keep an earlier one, name it with --take ({numbers})."
            if numbers
            else "Render it or hand one in first."
        )
        raise InputError(f"{step.id} has no take to approve. {cure}")
    if project.fingerprints.digest(take.file) != take.digest:
        raise InputError(f"{take.file} is missing or has been changed. Put it back, or approve another take.")
    findings = take.result.verdict.shot.findings if take.result and take.result.verdict.shot else ()
    if any(finding.kind == "unreadable" for finding in findings):
        raise InputError(
            f"{take.file} cannot be played, so it cannot go into the film. `orch retake {step.id}` asks for another."
        )
    whole = take.result is None or not take.result.verdict.approved or (unrepaired and bool(take.result.repairs))
    in_use = step.history.accepted is not None and step.history.accepted.uid == take.uid
    was_whole = in_use and step.history.approval is not None and step.history.approval.whole
    if in_use and whole != was_whole and (child := _made_from(plan, step)):
        if whole:
            raise InputError(
                f"{child.id} was made from the repaired tail of {step.id}, so that repair is frozen. "
                f"Run `orch retake {child.id}` first."
            )
        whole = was_whole
    return _draft("approve", step).changed(takes=(take.uid,), digest=take.digest, whole=whole)


def retake(
    project: Project, plan: Plan, step: Step, note: str = "", *, keep_following: bool = False, new_still: bool = False
) -> Decision:
    """Sets the shot's takes aside and gives it a fresh allowance. It also releases an uncertain or refused take."""
    if len(note) > MAX_PROMPT_LENGTH:
        raise InputError(f"The note is over the limit of {MAX_PROMPT_LENGTH:,} characters. Shorten it.")
    subject = step.subject
    if step.state is State.WAITING and subject and subject.origin == "rendered" and is_driven(project.layout):
        raise InputError(f"{step.id}: {step.reason}. Wait for it to arrive, then decide.")
    stills = (still for still in step.stills if new_still or still.stage != "delivered")
    keeps = None
    if keep_following and (following := plan.following(step)):
        child = following[0]
        earlier = [take for take in child.outdated if take.passed or take.whole]
        kept = child.history.accepted or next(
            (t for t in reversed(earlier) if t.shot_key == child.resolved.shot_key), None
        )
        keeps = kept.uid if kept else None
    takes = tuple(take.uid for take in (*step.history.live, *stills))
    return _draft("retake", step).changed(takes=takes, note=note.strip(), keeps=keeps)


def allow(step: Step, finding: str) -> Decision:
    """The shot's rejected takes are gated again, with that kind of finding taken as intended."""
    if finding not in ALLOWABLE:
        raise InputError(f"'{finding}' is not a finding that can be allowed. {suggest(finding, ALLOWABLE)}")
    return _draft("allow", step).changed(finding=finding)


def refuse(step: Step, reason: str = "") -> Decision:
    """Records that the web tool would not make the shot, which parks it until it is edited or retaken."""
    if step.state is State.APPROVED:
        raise InputError(f"{step.id} is already approved. Run `orch retake {step.id}` first if it is to be made again.")
    return _draft("refuse", step).changed(note=reason.strip()[:MAX_PROMPT_LENGTH])


def undo(ledger: Ledger, *, shot: str | None = None, uid: str | None = None) -> Decision:
    """The decision with that uid, or else the latest about the shot, or else the episode's latest."""
    found = [d for d in standing(ledger.decisions) if shot in (None, d.shot) and uid in (None, d.uid)]
    if not found:
        raise InputError(f"There is no decision about {shot or ledger.episode} to undo.")
    return Decision(action="undo", shot=found[-1].shot, undoes=found[-1].uid, note=found[-1].action)


def takes_of(step: Step) -> list[Take]:
    """Every clip that could be approved, those from before an edit included, oldest first."""
    return sorted(
        (t for t in (*step.outdated, *step.history.takes) if t.stage == "delivered"), key=lambda t: t.ordered_at
    )


def take_numbered(step: Step, number: int) -> Take:
    takes = {take.number: take for take in takes_of(step)}
    if number not in takes:
        raise InputError(f"{step.id} has no take {number}. Its takes: {', '.join(map(str, takes)) or 'none'}.")
    return takes[number]


def _made_from(plan: Plan, step: Step) -> Step | None:
    child = next(iter(plan.following(step)), None)
    ordered = child and any(
        t.origin != "adopted" and not (t.origin == "by_hand" and t.is_open) for t in child.history.live
    )
    return child if ordered else None


def _draft(action: str, step: Step) -> Decision:
    return Decision.model_validate(
        {"action": action, "shot": step.id, "shot_key": step.resolved.shot_key, "key": step.key}
    )
