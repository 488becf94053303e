"""The queue: what a person should look at, worst first."""

from collections.abc import Iterator
from dataclasses import dataclass

from critic.checks.protocol import Kind
from critic.kinds import KINDS
from critic.wording import repair_words
from detectors.finding import Finding
from orchestrator.graph.plan import State, Step
from orchestrator.review.reader import Snapshot

#: Worst first.
_HEADINGS = {
    "uncertain": "Uncertain",
    "held": "To decide",
    "face": "Doubtful face",
    "speech": "Doubtful line",
    "portrait": "Portrait overridden",
    "join": "Doubtful join",
    "warning": "Warning",
    "repaired": "Repaired",
    "chosen": "Chosen",
}
_RANKS = {kind: rank for rank, kind in enumerate(_HEADINGS)}
FACE_KINDS = ("wrong_character", "identity_drift")
SPEECH_KINDS = ("wrong_speech", "missing_speech")


@dataclass(frozen=True)
class Doubt:
    kind: str
    step: Step
    words: str
    #: Orders the doubts of one kind: the seconds of film that it holds up, or how grave its finding is.
    weight: float = 0.0

    @property
    def heading(self) -> str:
        return _HEADINGS[self.kind]

    @property
    def tone(self) -> str:
        """`info` is for what orch has dealt with itself, which is only worth a glance."""
        return (
            "error"
            if self.kind in ("uncertain", "held")
            else "info"
            if self.kind in ("repaired", "chosen")
            else "warning"
        )


def find_doubts(snapshot: Snapshot) -> dict[str, Doubt]:
    """Each shot's worst, by shot."""
    worst = (min(_doubts_about(step, snapshot), key=_rank, default=None) for step in snapshot.plan.steps)
    return {doubt.step.id: doubt for doubt in sorted(filter(None, worst), key=_rank)}


def unjudged(snapshot: Snapshot) -> list[Step]:
    """Shots whose take has passed measurement, and that neither a model critic nor a person has looked at."""
    return [
        step
        for step in snapshot.plan.steps
        if (take := step.subject)
        and (take.awaits_model or step.state is State.APPROVED)
        and take.result
        and take.result.verdict.tier == "heuristic"
        and not (step.history.approval or step.previs or step.skipped or step.refreshing)
    ]


def outdated(snapshot: Snapshot) -> list[Step]:
    return [s for s in snapshot.plan.steps if s.changes and not (s.previs or s.refreshing or s.skipped)]


def _rank(doubt: Doubt) -> tuple[int, float]:
    return _RANKS[doubt.kind], -doubt.weight


def _doubts_about(step: Step, snapshot: Snapshot) -> Iterator[Doubt]:
    if step.state in (State.NEEDS_REVIEW, State.UNCERTAIN):
        yield Doubt("uncertain" if step.state is State.UNCERTAIN else "held", step, step.reason, step.depth)
    # A shot that is left out, or that a person has already sent back, needs no look.
    if step.skipped or step.refreshing or step.state is State.STALE:
        return
    if not _approved_since_its_join(step, snapshot):
        yield from (Doubt("join", step, finding.message) for finding in snapshot.join_faults.get(step.id, ()))
    for remark in snapshot.remarks_on[step.id]:
        if remark.finding:
            yield _about_finding(remark.finding, step)
        elif remark.kind == "doubt" or not (step.history.approval or remark.kind == "outdated"):
            yield Doubt("portrait" if remark.kind == "safeguard" else "warning", step, remark.message)
    take, result = step.history.accepted, step.result
    if take is None or result is None or step.previs or step.history.approval:
        return
    for finding in result.verdict.shot.findings if result.verdict.shot else ():
        if finding.severity != "info" and finding.kind not in step.allow:
            yield _about_finding(finding, step)
    if result.repairs:
        yield Doubt("repaired", step, repair_words(result.repairs))
    if take.best_of > 1 and take.chosen_because:
        yield Doubt("chosen", step, f"take {take.number} is {take.chosen_because}")


def _about_finding(finding: Finding, step: Step) -> Doubt:
    kind = "face" if finding.kind in FACE_KINDS else "speech" if finding.kind in SPEECH_KINDS else "warning"
    return Doubt(kind, step, finding.message, KINDS.get(finding.kind, Kind()).cost[1])


def _approved_since_its_join(step: Step, snapshot: Snapshot) -> bool:
    """An approval answers for a join only if the shot before already had its present take."""
    approval, before = step.history.approval, snapshot.before(step)
    if approval is None or before is None or before.history.accepted is None:
        return approval is not None
    take = before.history.accepted
    return approval.made_at > (take.delivered_at or take.ordered_at)
