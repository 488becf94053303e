"""What a shot's author should know, beside its state."""

from collections.abc import Iterator

from critic.lines import too_long
from critic.wording import describe
from orchestrator.graph.anchor import Remark
from orchestrator.graph.made_from import is_of_another
from orchestrator.graph.next_work import start_signature
from orchestrator.graph.plan import State, Step
from orchestrator.graph.rules import Facts, Rules
from orchestrator.store.records import Take


def remarks_on(step: Step, facts: Facts, rules: Rules) -> Iterator[Remark]:
    yield from step.resolved.remarks
    take = step.history.accepted
    if step.shot.is_ready_made or (take and not step.previs):
        yield from (Remark(step.id, "field", misfit) for misfit in step.shot.misfits)
    if step.changes and not step.previs:
        yield Remark(step.id, "outdated", f"kept, but outdated: {'; '.join(step.changes)}.")
    if take:
        yield from _later_doubts(step, take)
    if take and take.lineage and is_of_another(step.resolved, take.made_from):
        # The first release could approve such a take once ids had been swapped. Replacing it unasked would be a bill.
        yield Remark(
            step.id, "doubt", f"its take was made for another character. `orch undo {step.id}` takes that back."
        )
    if step.shot.is_ready_made or step.skipped or (step.state is State.APPROVED and not step.previs):
        return
    yield from _before_spending(step)
    check = facts.start_checks.get(start_signature(step, rules) or "")
    if check and check.doubt and not step.history.still_approved:
        yield Remark(step.id, "doubt", f"its start frame: {check.doubt}")


def _before_spending(step: Step) -> Iterator[Remark]:
    shot, terms = step.shot, step.maker.terms
    seconds = terms.length_for(shot.duration)
    if seconds != shot.duration:
        makes = f"{terms.model or 'the renderer'} makes {terms.lengths_in_words} s"
        yield Remark(step.id, "length", f"asks for {shot.duration:g} s, but {makes}. It will be {seconds:g} s long.")
    if shot.audio != "silent" and (why := too_long(shot.dialogue, seconds)):
        yield Remark(step.id, "length", why)


def _later_doubts(step: Step, take: Take) -> Iterator[Remark]:
    """What was found after the take was approved. A person settles it by approving the take."""
    approval = step.history.approval
    known = take.result.verdict.shot.findings if take.result and take.result.verdict.shot else ()
    seen = {(finding.kind, finding.severity) for finding in known}
    for later in (take.late_verdict, take.recheck):
        if later is None or (approval and approval.made_at > later.made_at):
            continue
        verdict = later.verdict
        findings = verdict.shot.findings if verdict.shot else ()
        new = [f for f in findings if f.severity != "info" and (f.kind, f.severity) not in seen]
        yield from (Remark(step.id, "doubt", describe(f), f) for f in new if f.kind not in step.allow)
        if verdict.tier != "heuristic" and not verdict.approved:
            yield Remark(step.id, "doubt", f"a model has judged it since: {' '.join(verdict.notes[:3])}")
