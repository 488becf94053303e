"""The exceptions: what a person should look at, most pressing first."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.graph.plan import State, Step
from orchestrator.review.reader import Snapshot

_HEADINGS = {
    "held": "To decide",
    "portrait": "Portrait overridden",
    "join": "Doubtful join",
    "warning": "Warning",
    "repaired": "Repaired",
}
_REPAIRS = {
    "TRIM_STATIC": "held frames trimmed",
    "TRIM_ENDS": "ends trimmed",
    "CROP_BARS": "bars cropped",
    "APPLY_COLOR_MATCH": "colour matched",
}


@dataclass(frozen=True)
class Doubt:
    kind: str
    step: Step
    words: str

    @property
    def heading(self) -> str:
        return "Uncertain" if self.step.state is State.UNCERTAIN else _HEADINGS[self.kind]


def find_doubts(snapshot: Snapshot) -> list[Doubt]:
    """One for each shot at most. A person's approval settles all but a held shot's."""
    joins = dict(_doubtful_joins(snapshot))
    doubts = (_doubt(step, snapshot, joins.get(step.id)) for step in snapshot.plan.steps)
    return sorted(filter(None, doubts), key=lambda doubt: list(_HEADINGS).index(doubt.kind))


def unjudged(snapshot: Snapshot) -> list[Step]:
    """Shots whose take has passed measurement, and that neither a model nor a person has looked at."""
    return [
        step
        for step in snapshot.plan.steps
        if (take := step.subject)
        and (take.awaits_model or step.state is State.APPROVED)
        and take.result
        and take.result.verdict.tier == "heuristic"
        and not (step.history.approval or step.previs)
    ]


def repair_words(repairs: tuple[str, ...]) -> str:
    return ", ".join(_REPAIRS.get(repair, repair) for repair in repairs)


def _doubt(step: Step, snapshot: Snapshot, join: str | None) -> Doubt | None:
    if step.state in (State.NEEDS_REVIEW, State.UNCERTAIN):
        return Doubt("held", step, step.reason)
    if step.history.approval:
        return None
    remarks = snapshot.remarks_on[step.id]
    if overridden := next((remark for remark in remarks if remark.kind == "safeguard"), None):
        return Doubt("portrait", step, overridden.message)
    if join:
        return Doubt("join", step, join)
    if remarks:
        return Doubt("warning", step, remarks[0].message)
    repairs = step.result.repairs if step.result else ()
    return Doubt("repaired", step, repair_words(repairs)) if repairs else None


def _doubtful_joins(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """By the shot after the join."""
    for scene in snapshot.plan.scenes:
        verdict = snapshot.scenes[scene.id]
        joins = verdict.scene.joins if verdict and verdict.scene else ()
        for step, join in zip(scene.steps[1:], joins, strict=False):
            if faults := [finding.message for finding in join.findings if finding.severity == "error"]:
                yield step.id, faults[0]
