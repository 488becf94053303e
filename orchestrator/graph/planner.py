"""The one planner behind `plan`, `render`, `status` and the review page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from orchestrator.graph import reasons
from orchestrator.graph.anchor import Remark
from orchestrator.graph.history import EpisodeHistory
from orchestrator.graph.keys import render_key, signature
from orchestrator.graph.plan import Estimate, Plan, State, Step, Work
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.renderers.protocol import Terms
from orchestrator.store.records import Decision, Take


@dataclass(frozen=True)
class Rules:
    """What the settings say."""

    renderer: str
    terms: Terms
    #: Whatever makes start frames from keyframe prompts.
    stills: str | None = None
    still_terms: Terms | None = None
    max_takes: int = 3
    allow: tuple[str, ...] = ()
    #: Changes with the critic's version and settings.
    gate: str = ""
    #: The most that model critics can charge for a take of so many seconds.
    critic_price: Callable[[float], float] = lambda seconds: 0.0


@dataclass(frozen=True)
class Facts:
    """What the store says."""

    takes: Sequence[Take] = ()
    decisions: Sequence[Decision] = ()
    #: Shots with an unreadable record, each with its message.
    stopped: Mapping[str, str] = field(default_factory=dict)
    #: Takes, repairs and tails that are on record but not on disk, each with what became of it.
    missing: Mapping[str, str] = field(default_factory=dict)
    #: Whether a driver is running, so that an intent may yet become a job.
    driven: bool = False


def make_plan(episode: str, resolved_shots: Sequence[ResolvedShot], facts: Facts, rules: Rules) -> Plan:
    planner = _Planner(resolved_shots, facts, rules)
    steps: list[Step] = []
    for resolved in resolved_shots:
        steps.append(planner.step(resolved, steps[-1] if resolved.continuous else None))
    for step in reversed(steps):
        step.depth += step.shot.duration
        if step.parent:
            step.parent.depth += step.depth
    remarks = [remark for step in steps for remark in (*step.resolved.remarks, *_length_remarks(step, rules.terms))]
    return Plan(episode, steps, remarks)


class _Planner:
    def __init__(self, resolved_shots: Sequence[ResolvedShot], facts: Facts, rules: Rules) -> None:
        self._facts = facts
        self._rules = rules
        self._history = EpisodeHistory(resolved_shots, filter(self._counts, facts.takes), facts.decisions)

    def _counts(self, take: Take) -> bool:
        """What brought nothing and cost nothing can simply be asked for again."""
        if take.kind == "previs" and take.file in self._facts.missing:
            return False
        if take.origin == "by_hand" and take.is_open:
            return self._rules.terms.makes != "video" or (take.kind == "still" and self._stills_by_hand)
        return take.stage != "intent" or take.price > 0 or self._facts.driven

    @property
    def _stills_by_hand(self) -> bool:
        return self._rules.still_terms is not None and self._rules.still_terms.makes == "by_hand"

    def step(self, resolved: ResolvedShot, parent: Step | None) -> Step:
        key = self._key(resolved, parent)
        step = self._weigh(resolved, parent, key, "video")
        if self._rules.terms.makes == "previs" and step.work is Work.ORDER_TAKE:
            step = self._weigh(resolved, parent, key, "previs")
        self._price(step)
        return step

    def _key(self, resolved: ResolvedShot, parent: Step | None) -> str | None:
        if parent is None:
            return render_key(resolved.shot_key, None)
        before = None if parent.stopped else parent.history.accepted
        key = render_key(resolved.shot_key, before.digest) if before else None
        kept = self._history.kept(resolved, parent.history, parent.key)
        return kept.key if kept and not (key and self._history.has_takes(resolved.shot.id, key)) else key

    def _weigh(self, resolved: ResolvedShot, parent: Step | None, key: str | None, kind: str) -> Step:
        shot, history = resolved.shot, self._history.of(resolved, key, kind)
        step = Step(resolved, parent, key, history, tuple(sorted({*self._rules.allow, *shot.allow, *history.allowed})))
        current = {take.uid for take in history.takes}
        earlier = (take for take in self._history.of_shot(shot.id) if take.kind == kind and take.stage == "delivered")
        step.outdated = tuple(take for take in earlier if take.uid not in current)
        step.stills = tuple(self._history.stills(resolved))
        step.still = next((still for still in reversed(step.stills) if still.stage == "delivered"), None)
        step.stopped = shot.id in self._facts.stopped
        step.gate_signature = signature(
            self._rules.gate, step.allow, shot.audio, parent and parent.history.accepted and parent.clip_signature
        )
        if step.stopped:
            _hold(step, self._facts.stopped[shot.id])
        elif resolved.anchor.key is None:
            _hold(step, resolved.anchor.remarks[0].message)
        elif history.accepted and not self._to_gate(step, by_hand_only=True):
            self._accept(step, history.accepted)
        elif parent and parent.result is None:
            _follow(step, parent)
        else:
            self._pursue(step, 1 if kind == "previs" else self._rules.max_takes)
        return step

    def _accept(self, step: Step, take: Take) -> None:
        missing, approval = self._facts.missing, step.history.approval
        if take.file in missing:
            return _hold(step, f"{take.file} {missing[take.file]}, or `orch retake {step.id}` for a new take.")
        step.state, step.subject = State.APPROVED, take
        step.reason = (
            "animatic: previsualisation, not generated video"
            if take.kind == "previs"
            else reasons.why_approved(step, take)
        )
        result = take.whole if approval and approval.whole else take.result
        if result is None:
            step.work = Work.USE_WHOLE
        elif result.clip in missing or (result.tail and result.tail.path in missing):
            step.work = Work.REMAKE
        else:
            step.result = result
        return None

    def _to_gate(self, step: Step, *, by_hand_only: bool = False) -> Take | None:
        """Beside an accepted take, only one that a person handed in is judged: any other would displace it unasked."""
        for take in step.history.live:
            if take.stage != "delivered" or take.file in self._facts.missing:
                continue
            if by_hand_only:
                if take.result is None and take.origin != "rendered" and take is not step.history.accepted:
                    return take
            elif take.gated_under != step.gate_signature:
                return take
        return None

    def _pursue(self, step: Step, allowance: int) -> None:
        history = step.history
        if take := self._to_gate(step, by_hand_only=history.accepted is not None):
            step.work, step.subject = Work.GATE, take
            step.reason = f"take {take.number} is to be gated" + (" again, under new settings" if take.result else "")
        elif history.refusal:
            _hold(step, f"the site refused it: {history.refusal.note or 'no reason given'}")
        elif self._unsettled(step, history.live):
            return
        elif take := next((take for take in history.live if take.awaits_model), None):
            _hold(step, reasons.why_unjudged(take))
            step.work, step.subject = Work.ASK_MODEL, take
        elif not _out_of_takes(step, history.live, allowance):
            self._order(step, allowance)

    def _unsettled(self, step: Step, attempts: Sequence[Take]) -> bool:
        for take in reversed(attempts):
            name = "the start frame" if take.kind == "still" else f"take {take.number}"
            if take.stage == "uncertain" or (take.stage == "intent" and not self._facts.driven):
                why = take.reason or "orch stopped while sending it"
                _hold(
                    step, f"{name} may have been billed ({why}). Check with the service, then `orch retake {step.id}`."
                )
                step.state = State.UNCERTAIN
            elif take.is_open:
                step.state = State.WAITING
                step.reason = f"{name} is " + (
                    "expected in the inbox" if take.origin == "by_hand" else f"with {take.renderer}"
                )
            else:
                continue
            step.subject = take
            return True
        return False

    def _order(self, step: Step, allowance: int) -> None:
        if step.still and step.still.file in self._facts.missing:
            cure = f"or `orch retake {step.id} --new-still` for another."
            return _hold(step, f"{step.still.file} {self._facts.missing[step.still.file]}, {cure}")
        step.wants_still = bool(step.resolved.still_key and self._rules.still_terms and not step.still)
        if step.wants_still and (self._unsettled(step, step.stills) or _out_of_takes(step, step.stills, allowance)):
            return None
        step.work = Work.ORDER_STILL if step.wants_still else Work.ORDER_TAKE
        if step.history.live:
            step.reason = f"retake: {reasons.fault(step.history.live[-1])}"
        elif step.history.takes:
            step.state, step.reason = State.STALE, "a retake was asked for"
        elif step.outdated:
            step.state, step.reason = State.STALE, reasons.why_stale(step)
        else:
            step.reason = f"not rendered yet; {step.resolved.why}"
        return None

    def _price(self, step: Step) -> None:
        if step.held or step.state is State.APPROVED:
            return
        rules = self._rules
        seconds = rules.terms.length_for(step.shot.duration)
        price, left = rules.terms.price_for(seconds), max(0, rules.max_takes - len(step.history.live))
        underway = step.work is Work.GATE or (step.state is State.WAITING and not step.wants_still)
        min_orders = 0 if underway else 1
        critic = 0.0 if rules.terms.makes == "previs" else rules.critic_price(seconds)
        still = rules.still_terms.price_for(0) if rules.still_terms and step.work is Work.ORDER_STILL else 0.0
        min_cost = still + price * min_orders
        max_cost = still * rules.max_takes + price * left + critic * (left + underway)
        step.estimate = Estimate(min_orders, left, min_cost, max_cost)


def _hold(step: Step, reason: str) -> None:
    step.state, step.reason, step.held = State.NEEDS_REVIEW, reason, True


def _follow(step: Step, parent: Step) -> None:
    step.held = parent.held
    if parent.held or parent.state in (State.WAITING, State.BLOCKED):
        step.state, step.reason = State.BLOCKED, f"waits for {parent.id}"
    elif step.outdated:
        step.state, step.reason = State.STALE, f"continues {parent.id}, which is to be made again"
    else:
        step.reason = f"not rendered yet; {step.resolved.why}"


def _out_of_takes(step: Step, attempts: Sequence[Take], allowance: int) -> bool:
    if not attempts:
        return False
    last, best = attempts[-1], step.history.best
    what = "the start frame" if last.kind == "still" else "it"
    if last.stage == "refused":
        _hold(step, f"{last.renderer} refused {what}: {last.reason}")
    elif last.stage == "failed" and (not last.again or (len(attempts) >= allowance and not best)):
        _hold(step, reasons.fault(last) + ("" if last.price else " (it cost nothing, so the next render tries again)"))
    elif best and len(attempts) >= allowance:
        _hold(step, f"out of takes; the best is {reasons.fault(best)}")
    return step.held


def _length_remarks(step: Step, terms: Terms) -> list[Remark]:
    asked = step.shot.duration
    if step.state is State.APPROVED or (made := terms.length_for(asked)) == asked:
        return []
    legal = ", ".join(f"{length:g}" for length in terms.lengths)
    message = f"asks for {asked:g} s, but {terms.model or 'the renderer'} makes {legal} s. It will be {made:g} s long."
    return [Remark(step.id, "length", message)]
