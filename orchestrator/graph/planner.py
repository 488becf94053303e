"""The one planner behind `plan`, `render`, `status` and the review page. It reads no file and changes nothing.

For each shot it asks three questions, each answered in a file of its own:

1. Which takes are this shot's? Those made for the same words, character and own pictures, wherever the shot has moved
   to (`matching.py`). So an edit of any of these three makes a shot stale, and nothing else that is written does.
2. Which of them still count? Not those whose portrait is now another character's, nor those made from a take that the
   shot just before has since replaced (`staleness.py`); and not those that a person has had retaken (`history.py`).
3. What is to be done next, and why (`next_work.py`)? With no take that counts, it is bought. An accepted take is
   kept whatever else has changed around it, and is then called outdated (`changes.py`).
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from orchestrator.graph.changes import changes_around
from orchestrator.graph.estimate import estimate
from orchestrator.graph.history import ShotHistory, TakeDecisions, standing, weigh
from orchestrator.graph.keys import render_key
from orchestrator.graph.matching import Match, match_shots
from orchestrator.graph.next_work import NextWork, is_protected
from orchestrator.graph.plan import ORDERS, Plan, State, Step, Work
from orchestrator.graph.remarks import remarks_on
from orchestrator.graph.resolve import ResolvedShot, chains_of
from orchestrator.graph.rules import Facts, Rules
from orchestrator.graph.staleness import standing_takes
from orchestrator.graph.stills import Stills
from orchestrator.store.records import Take


def make_plan(episode: str, shots: Sequence[ResolvedShot], facts: Facts, rules: Rules) -> Plan:
    plan = Planner(episode, shots, facts, rules).plan
    plan.remarks += [remark for step in plan.steps for remark in remarks_on(step, facts, rules)]
    return plan


class Planner:
    def __init__(self, episode: str, shots: Sequence[ResolvedShot], facts: Facts, rules: Rules) -> None:
        self._shots = shots
        self._facts = facts
        self._rules = rules
        self._decided = TakeDecisions(facts.decisions)
        self._videos = {take.uid: take for take in facts.takes if take.kind == "video"}
        self._stills = Stills((take for take in facts.takes if take.kind == "still"), self._decided)
        self._next_work = NextWork(facts, rules, self._videos)
        self._animatics = {(take.shot, take.key): take for take in facts.takes if take.kind == "previs"}
        takes = (take for take in facts.takes if take.lineage)
        self._matches = match_shots(shots, takes, standing(facts.decisions), facts.choices)
        self._chains = chains_of(shots)
        self._chain_of = {index: number for number, chain in enumerate(self._chains) for index in chain}
        self._row_of = {match.series.id: index for index, match in enumerate(self._matches)}
        steps = {index: step for chain in self._chains for index, step in self._plan_chain(chain)}
        self.plan = Plan(episode, [steps[index] for index in range(len(shots))])

    def update(self, saved: Iterable[Take], discarded: Iterable[Take], steps: Iterable[Step] = ()) -> list[Step] | None:
        """Plans again only the chains that these takes and steps touch, and returns their steps.

        Returns None if a take is for no shot as it is written now. It then takes a new planner to place it.
        """
        rows = {self._row_of[step.match.series.id] for step in steps if step.match.series.id in self._row_of}
        for take, on_record in (*((take, True) for take in saved), *((take, False) for take in discarded)):
            touched = self._record(take, on_record=on_record)
            if not touched:
                return None
            rows.update(touched)
        changed = []
        for number in sorted({self._chain_of[index] for index in rows}):
            for index, step in self._plan_chain(self._chains[number]):
                self.plan.steps[index] = step
                changed.append(step)
        return changed

    def _record(self, take: Take, *, on_record: bool) -> list[int]:
        """Returns the rows whose plan the take may change."""
        if take.kind == "previs":
            self._animatics.pop((take.shot, take.key), None)
            self._animatics |= {(take.shot, take.key): take} if on_record else {}
            return [index for index, resolved in enumerate(self._shots) if resolved.shot.id == take.shot]
        row = self._row_of.get(take.lineage.series) if take.lineage else None
        if row is None or take.uid in self._decided.approved:
            return []
        series = self._matches[row].series
        others = [other for other in series.takes if other.uid != take.uid]
        series.takes = sorted([*others, take], key=lambda take: (take.ordered_at, take.number)) if on_record else others
        if take.kind == "still":
            self._stills.record(take, on_record=on_record)
            return [row, *(index for index, shot in enumerate(self._shots) if shot.still_prompt == take.prompt)]
        self._videos.pop(take.uid, None)
        self._videos |= {take.uid: take} if on_record else {}
        return [row]

    def _plan_chain(self, chain: Sequence[int]) -> list[tuple[int, Step]]:
        steps: list[Step] = []
        for index in chain:
            steps.append(self._step(self._shots[index], self._matches[index], steps[-1] if steps else None))
        spared = _spared_by_refresh(steps)
        for step in steps:
            self._decide(step, may_refresh=step.id not in spared)
        _leave_unneeded(steps)
        for step in reversed(steps):
            step.estimate = estimate(step, self._rules)
            step.depth += step.shot.duration
            if step.parent:
                step.parent.depth += step.depth
        return list(zip(chain, steps, strict=True))

    def _step(self, written: ResolvedShot, match: Match, parent: Step | None) -> Step:
        """With its history, and no work yet."""
        resolved, shot = written, written.shot
        decisions = sorted((d for series in match.everything for d in series.decisions), key=lambda d: d.made_at)
        if parent and any(decision.as_cut for decision in decisions):
            resolved, parent = resolved.as_cut(), None
        step = Step(written, resolved, parent, self._rules.maker_for(shot), match, ShotHistory())
        step.stopped = self._is_stopped(match, shot.id) or bool(parent and parent.stopped)
        if parent and parent.stopped:
            return step
        stills = [still for still in self._stills.of(resolved, match) if self._next_work.counts(still, step)]
        history = replace(self._history(step, stills), decisions=tuple(decisions))
        step.history = self._stills.add_to(history, stills)
        step.allow = tuple(sorted({*self._rules.allow, *shot.allow, *history.allowed}))
        return step

    def _is_stopped(self, match: Match, shot: str) -> bool:
        return shot in self._facts.stopped or any(take.shot in self._facts.stopped for take in match.series.takes)

    def _history(self, step: Step, stills: Sequence[Take]) -> ShotHistory:
        match, before = step.match, step.parent.history if step.parent else None
        takes: list[Take] = []
        for series in (match.series, *match.alternates):
            standing_ones = standing_takes(step.resolved, series, before, self._videos, self._decided)
            takes = [take for take in standing_ones if self._next_work.counts(take, step)]
            if takes:
                break
        else:
            series = match.series
        takes = self._stills.drop_superseded(takes, stills)
        uids = {take.uid for take in takes}
        others = (take for one in match.everything for take in one.takes if take.kind == "video")
        earlier = sorted((take for take in others if take.uid not in uids), key=lambda take: take.ordered_at)
        return weigh(takes, series.decisions, self._decided, earlier)

    def _decide(self, step: Step, *, may_refresh: bool) -> None:
        if step.shot.is_ready_made:
            step.state, step.reason = State.APPROVED, _ready_made(step)
            return
        before = step.parent.history.accepted if step.parent else None
        if step.parent is None or before:
            step.key = render_key(step.resolved.shot_key, before.digest if before else None)
        step.changes = changes_around(step)
        step.aim_at = self._videos.get(step.history.keeps or "")
        self._next_work.decide(step, may_refresh=may_refresh)
        if step.maker.terms.makes == "previs" and step.work is Work.ORDER_TAKE:
            self._plan_animatic(step)

    def _plan_animatic(self, step: Step) -> None:
        """An animatic takes the place of a take that is not made."""
        if step.still and step.parent is None:
            step.key = render_key(step.resolved.shot_key, step.still.digest)
        found = self._animatics.get((step.id, step.key or ""))
        takes = [found] if found and self._next_work.counts(found, step) else []
        animatic = weigh(takes, step.match.series.decisions, self._decided)
        step.history = replace(
            step.history,
            takes=animatic.takes,
            live=animatic.live,
            accepted=animatic.accepted,
            approval=animatic.approval,
            earlier=(),
        )
        step.state, step.work = State.PENDING, None
        self._next_work.decide(step, may_refresh=False)


def _spared_by_refresh(chain: Sequence[Step]) -> set[str]:
    """The shots whose take a person chose, and those that such a take continues."""
    spared = set()
    for step in reversed(chain):
        if is_protected(step.history):
            spared.add(step.id)
        made = step.history.made_from
        if (
            step.id in spared
            and step.parent
            and made
            and (step.continues or made.parent in step.parent.history.same_tail)
        ):
            spared.add(step.parent.id)
    return spared


def _leave_unneeded(chain: Sequence[Step]) -> None:
    """A skipped shot is not bought, unless a later one needs its tail."""
    needed = set()
    for step in reversed(chain):
        if not step.skipped or step.id in needed:
            if step.parent and (step.history.accepted is None or step.refreshing):
                needed.add(step.parent.id)
        elif step.work in (*ORDERS, Work.CHECK_START, None) and step.state is not State.WAITING:
            step.work, step.refreshing, step.held = None, False, True
            if step.state not in (State.APPROVED, State.UNCERTAIN):
                step.state, step.reason = State.PENDING, "skipped in the edit, so it is not made"


def _ready_made(step: Step) -> str:
    shot = step.shot
    if shot.reuse:
        return f"uses {shot.reuse} again"
    return "a title card" if shot.title_card is not None else f"your own footage, {shot.footage}"
