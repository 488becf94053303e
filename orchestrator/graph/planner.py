"""The one planner behind `plan`, `render`, `status` and the review page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from orchestrator.graph import reasons
from orchestrator.graph.anchor import Remark
from orchestrator.graph.history import History
from orchestrator.graph.keys import render_key, signature
from orchestrator.graph.plan import Plan, State, Step, Work
from orchestrator.graph.resolve import Setup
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


def make_plan(episode: str, setups: Sequence[Setup], facts: Facts, rules: Rules) -> Plan:
    planner = _Planner(setups, facts, rules)
    steps: list[Step] = []
    for setup in setups:
        steps.append(planner.step(setup, steps[-1] if setup.continuous else None))
    for step in reversed(steps):
        step.depth += step.setup.shot.duration
        if step.parent:
            step.parent.depth += step.depth
    remarks = [remark for step in steps for remark in (*step.setup.remarks, *_length_remarks(step, rules.terms))]
    return Plan(episode, steps, remarks)


class _Planner:
    def __init__(self, setups: Sequence[Setup], facts: Facts, rules: Rules) -> None:
        self._facts = facts
        self._rules = rules
        self._history = History(setups, filter(self._counts, facts.takes), facts.decisions)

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

    def step(self, setup: Setup, parent: Step | None) -> Step:
        key = self._key(setup, parent)
        step = self._weigh(setup, parent, key, "video")
        if self._rules.terms.makes == "previs" and step.work is Work.ORDER_TAKE:
            step = self._weigh(setup, parent, key, "previs")
        self._price(step)
        return step

    def _key(self, setup: Setup, parent: Step | None) -> str | None:
        if parent is None:
            return render_key(setup.script, None)
        before = None if parent.stopped else parent.slate.accepted
        key = render_key(setup.script, before.digest) if before else None
        kept = self._history.kept(setup, parent.slate, parent.key)
        return kept.key if kept and not (key and self._history.has_takes(setup.shot.id, key)) else key

    def _weigh(self, setup: Setup, parent: Step | None, key: str | None, kind: str) -> Step:
        shot, slate = setup.shot, self._history.slate(setup, key, kind)
        step = Step(setup, parent, key, slate, tuple(sorted({*self._rules.allow, *shot.allow, *slate.allowed})))
        current = {take.uid for take in slate.takes}
        earlier = (take for take in self._history.of_shot(shot.id) if take.kind == kind and take.stage == "delivered")
        step.outdated = tuple(take for take in earlier if take.uid not in current)
        step.stills = tuple(self._history.stills(setup))
        step.still = next((still for still in reversed(step.stills) if still.stage == "delivered"), None)
        step.stopped = shot.id in self._facts.stopped
        step.gate_signature = signature(
            self._rules.gate, step.allow, shot.audio, parent and parent.slate.accepted and parent.clip_signature
        )
        if step.stopped:
            _hold(step, self._facts.stopped[shot.id])
        elif setup.anchor.key is None:
            _hold(step, setup.anchor.remarks[0].message)
        elif slate.accepted and not self._to_gate(step, by_hand_only=True):
            self._accept(step, slate.accepted)
        elif parent and parent.finished is None:
            _follow(step, parent)
        else:
            self._pursue(step, 1 if kind == "previs" else self._rules.max_takes)
        return step

    def _accept(self, step: Step, take: Take) -> None:
        missing, approval = self._facts.missing, step.slate.approval
        if take.file in missing:
            return _hold(step, f"{take.file} {missing[take.file]}, or `orch retake {step.id}` for a new take.")
        step.state, step.subject = State.APPROVED, take
        step.reason = (
            "animatic: previsualisation, not generated video"
            if take.kind == "previs"
            else reasons.why_approved(step, take)
        )
        finished = take.whole if approval and approval.whole else take.finished
        if finished is None:
            step.work = Work.USE_WHOLE
        elif finished.clip in missing or (finished.tail and finished.tail.path in missing):
            step.work = Work.REMAKE
        else:
            step.finished = finished
        return None

    def _to_gate(self, step: Step, *, by_hand_only: bool = False) -> Take | None:
        """Beside an accepted take, only one that a person handed in is judged: any other would displace it unasked."""
        for take in step.slate.live:
            if take.stage != "delivered" or take.file in self._facts.missing:
                continue
            if by_hand_only:
                if take.finished is None and take.origin != "rendered" and take is not step.slate.accepted:
                    return take
            elif take.gated_under != step.gate_signature:
                return take
        return None

    def _pursue(self, step: Step, allowance: int) -> None:
        slate = step.slate
        if take := self._to_gate(step, by_hand_only=slate.accepted is not None):
            step.work, step.subject = Work.GATE, take
            step.reason = f"take {take.number} is to be gated" + (" again, under new settings" if take.finished else "")
        elif slate.refusal:
            _hold(step, f"the site refused it: {slate.refusal.note or 'no reason given'}")
        elif self._unsettled(step, slate.live):
            return
        elif take := next((take for take in slate.live if take.awaits_model), None):
            _hold(step, reasons.why_unjudged(take))
            step.work, step.subject = Work.ASK_MODEL, take
        elif not _out_of_takes(step, slate.live, allowance):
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
        step.wants_still = bool(step.setup.still_key and self._rules.still_terms and not step.still)
        if step.wants_still and (self._unsettled(step, step.stills) or _out_of_takes(step, step.stills, allowance)):
            return None
        step.work = Work.ORDER_STILL if step.wants_still else Work.ORDER_TAKE
        if step.slate.live:
            step.reason = f"retake: {reasons.fault(step.slate.live[-1])}"
        elif step.slate.takes:
            step.state, step.reason = State.STALE, "a retake was asked for"
        elif step.outdated:
            step.state, step.reason = State.STALE, reasons.why_stale(step)
        else:
            step.reason = f"not rendered yet; {step.setup.why}"
        return None

    def _price(self, step: Step) -> None:
        if step.held or step.state is State.APPROVED:
            return
        rules = self._rules
        seconds = rules.terms.length_for(step.setup.shot.duration)
        price, left = rules.terms.price_for(seconds), max(0, rules.max_takes - len(step.slate.live))
        underway = step.work is Work.GATE or (step.state is State.WAITING and not step.wants_still)
        step.orders = (0 if underway else 1, left)
        critic = 0.0 if rules.terms.makes == "previs" else rules.critic_price(seconds)
        still = rules.still_terms.price_for(0) if rules.still_terms and step.work is Work.ORDER_STILL else 0.0
        step.least = still + price * step.orders[0]
        step.most = still * rules.max_takes + price * left + critic * (left + underway)


def _hold(step: Step, reason: str) -> None:
    step.state, step.reason, step.held = State.NEEDS_REVIEW, reason, True


def _follow(step: Step, parent: Step) -> None:
    step.held = parent.held
    if parent.held or parent.state in (State.WAITING, State.BLOCKED):
        step.state, step.reason = State.BLOCKED, f"waits for {parent.id}"
    elif step.outdated:
        step.state, step.reason = State.STALE, f"continues {parent.id}, which is to be made again"
    else:
        step.reason = f"not rendered yet; {step.setup.why}"


def _out_of_takes(step: Step, attempts: Sequence[Take], allowance: int) -> bool:
    if not attempts:
        return False
    last, best = attempts[-1], step.slate.best
    what = "the start frame" if last.kind == "still" else "it"
    if last.stage == "refused":
        _hold(step, f"{last.renderer} refused {what}: {last.reason}")
    elif last.stage == "failed" and (not last.again or (len(attempts) >= allowance and not best)):
        _hold(step, reasons.fault(last) + ("" if last.price else " (it cost nothing, so the next render tries again)"))
    elif best and len(attempts) >= allowance:
        _hold(step, f"out of takes; the best is {reasons.fault(best)}")
    return step.held


def _length_remarks(step: Step, terms: Terms) -> list[Remark]:
    asked = step.setup.shot.duration
    if step.state is State.APPROVED or (made := terms.length_for(asked)) == asked:
        return []
    legal = ", ".join(f"{length:g}" for length in terms.lengths)
    message = f"asks for {asked:g} s, but {terms.model or 'the renderer'} makes {legal} s. It will be {made:g} s long."
    return [Remark(step.id, "length", message)]
