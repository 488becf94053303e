"""What is to be done next for one shot, given its history."""

from collections.abc import Mapping, Sequence

from orchestrator.graph import reasons
from orchestrator.graph.choice import wanted_takes
from orchestrator.graph.history import ShotHistory
from orchestrator.graph.keys import signature
from orchestrator.graph.made_from import has_old_face
from orchestrator.graph.plan import State, Step, Work
from orchestrator.graph.rules import Facts, Rules
from orchestrator.store.records import StartCheck, Take
from orchestrator.store.results import GateResult


def is_protected(history: ShotHistory) -> bool:
    """Whether a person approved the shot's take, handed it in or adopted it."""
    take = history.accepted
    return take is not None and bool(history.approval or take.origin != "rendered" or take is history.allowed_take)


def start_signature(step: Step, rules: Rules) -> str | None:
    """Of the check on the shot's start frame. None unless that is a still or a prepared picture of someone."""
    resolved = step.resolved
    digest = step.still.digest if step.still else resolved.prepared and resolved.prepared.digest
    if step.parent or digest is None or resolved.portrait is None or not rules.checks_starts:
        return None
    cast = {key: [picture.digest for picture in own] for key, own in resolved.ownership.portraits.items()}
    return signature(digest, resolved.anchor.people, cast, rules.checks)


class NextWork:
    def __init__(self, facts: Facts, rules: Rules, videos: Mapping[str, Take]) -> None:
        self._facts = facts
        self._rules = rules
        self._videos = videos

    def counts(self, take: Take, step: Step) -> bool:
        """What brought nothing and cost nothing can simply be asked for again."""
        if take.kind == "previs" and take.file in self._facts.missing:
            return False
        if take.origin == "by_hand" and take.is_open:
            maker = step.maker.stills if take.kind == "still" else step.maker
            by_hand = maker is not None and maker.terms.makes == "by_hand"
            return by_hand or step.maker.terms.makes == "previs"
        return take.stage != "intent" or take.price > 0 or self._facts.driven

    def decide(self, step: Step, *, may_refresh: bool) -> None:
        accepted = step.history.accepted
        if step.parent and step.parent.stopped:
            _follow(step, step.parent)
        elif step.stopped:
            shots = (step.id, *(take.shot for take in step.match.series.takes))
            _hold(step, next(self._facts.stopped[shot] for shot in shots if shot in self._facts.stopped))
        elif accepted and accepted.file in self._facts.missing:
            self._hold_for_file(step, accepted)
            if handed_in := self._to_gate_beside(step, accepted):
                self._ask(step, Work.GATE, handed_in)
        elif accepted:
            self._keep(step, accepted, may_refresh=may_refresh)
        elif step.resolved.anchor.key is None:
            _hold(step, step.resolved.anchor.remarks[0].message)
        else:
            self._pursue(step)

    def _keep(self, step: Step, take: Take, *, may_refresh: bool) -> None:
        """The shot has a take, and keeps it unless a better claim passes the gate."""
        approval, missing = step.history.approval, self._facts.missing
        step.state, step.subject, step.reason = State.APPROVED, take, reasons.why_approved(step, take)
        result = take.whole if approval and approval.whole else take.result
        if result is None:
            return self._ask(step, Work.USE_WHOLE, take)
        if result.clip in missing or (result.tail and result.tail.path in missing):
            return self._ask(step, Work.REMAKE, take)
        step.result = result
        asked = self._is_to_be_refreshed(step, take, may_refresh=may_refresh)
        if other := self._to_gate_beside(step, take):
            step.refreshing = asked
            self._ask(step, Work.GATE, other)
        elif asked or step.history.candidates or any(attempt.is_open for attempt in step.attempts):
            self._refresh(step, asked=asked)
        elif take.kind == "previs":
            pass
        elif self._rules.recheck and (take.recheck is None or take.recheck.under != self._today(step)):
            self._ask(step, Work.RECHECK, take)
            step.gate_signature = self._today(step)
        elif result.verdict.ask_again and self._rules.critics and not (approval or take.late_verdict):
            self._ask(step, Work.ASK_MODEL, take)
        return None

    def _today(self, step: Step) -> str:
        return signature(self._rules.gate, self._rules.checks, step.allow, step.lineage.made_from.model_dump_json())

    def _is_to_be_refreshed(self, step: Step, take: Take, *, may_refresh: bool) -> bool:
        if step.maker.terms.makes == "previs" or any(t.passed and not t.awaits_choice for t in step.attempts):
            return False
        said = [d.action for d in step.history.decisions if d.action in ("refresh", "approve") and take.uid in d.takes]
        if said and said[-1] == "refresh":
            return True
        parent_goes = step.parent is not None and step.parent.refreshing
        wanted = self._rules.refresh is not None and self._rules.refresh(step.shot, take)
        return wanted and may_refresh and bool(step.changes or parent_goes)

    def _refresh(self, step: Step, *, asked: bool) -> None:
        """Works towards a replacement as for a new shot. Whatever goes wrong, the shot stays approved."""
        kept, reason = step.subject, step.reason
        self._pursue(step)
        if step.wants_extra and not asked:
            self._ask(step, Work.CHOOSE, step.history.candidates[0])
        step.refreshing = not step.held
        if step.held:
            step.reason = f"{reason}; it is not refreshed: {step.reason}"
        elif step.state is State.WAITING:
            step.reason += "; the take that it has stays until that one passes"
        else:
            step.reason = f"{reason}; it is to be refreshed, and stays until a new take passes"
        if step.state is not State.WAITING:
            step.state, step.held = State.APPROVED, False
            step.subject = step.subject if step.work else kept

    def _pursue(self, step: Step) -> None:
        """The shot needs a take. What has been paid for is used before anything more is bought."""
        history, attempts, parent = step.history, step.attempts, step.parent
        parent_is_ready = parent is None or parent.settled
        if take := next((take for take in attempts if self._is_to_be_gated(step, take)), None):
            if parent and parent.result is None and take.made_from.parent in parent.history.same_tail:
                return _follow(step, parent)
            self._ask(step, Work.GATE, take)
            step.reason = f"take {take.number} is to be gated" + (" again, under new settings" if take.result else "")
        elif history.refusal:
            _hold(step, f"the site refused it: {history.refusal.note or 'no reason given'}")
        elif history.candidates and not any(take.is_open for take in attempts):
            self._compare(step, may_buy=parent_is_ready)
        elif self._wait_if_open(step, attempts):
            pass
        elif take := next((t for t in attempts if t.result is None and t.file in self._facts.missing), None):
            self._hold_for_file(step, take)
        elif take := next((take for take in attempts if take.awaits_model), None):
            _hold(step, reasons.why_unjudged(take))
            self._ask(step, Work.ASK_MODEL, take)
        elif reason := reasons.why_no_more_takes(attempts, step.maker) or self._why_not_to_buy(step):
            _hold(step, reason)
        elif parent and not parent_is_ready:
            _follow(step, parent)
        elif parent and (reason := _why_not_from_tail(step, parent)):
            _hold(step, reason)
        else:
            step.state, step.reason = reasons.why_to_buy(step)
            if self._see_to_start_frame(step) and not self._rules.stills_only:
                step.work = Work.ORDER_TAKE
        return None

    def _compare(self, step: Step, *, may_buy: bool) -> None:
        attempts = step.attempts
        wanted, last = wanted_takes(attempts, step.maker.best_of), attempts[-1]
        went_well = last.stage == "delivered" or (last.stage == "failed" and last.again)
        if len(attempts) < wanted and went_well and may_buy and not self._rules.stills_only:
            step.work, step.reason = Work.ORDER_TAKE, f"take {len(attempts) + 1} of {wanted} to choose from"
            step.subject = step.history.candidates[0]
        else:
            self._ask(step, Work.CHOOSE, step.history.candidates[0])
            step.reason = "the best of its takes is to be chosen"

    def _why_not_to_buy(self, step: Step) -> str:
        if step.maker.may_cost and step.id in self._facts.unexplained and not step.history.retake:
            return self._facts.unexplained[step.id]
        return " ".join(step.shot.misfits)

    def _see_to_start_frame(self, step: Step) -> bool:
        """Returns whether the shot has one that is fit to use. If not, it sets the work that will bring one."""
        history, maker, still = step.history, step.maker.stills, step.still
        if step.resolved.still_key is not None and self._wait_if_open(step, history.stills[-1:]):
            step.wants_still = True
            return False
        if still and still.file in self._facts.missing:
            cure = f"or `orch retake {step.id} --new-still` for another."
            _hold(step, f"{still.file} {self._facts.missing[still.file]}, {cure}")
            return False
        animatic = step.maker.terms.makes == "previs" and not self._rules.stills_only
        if animatic:
            return True
        check = self._start_check(step)
        if check is None:
            step.work = Work.CHECK_START
            return False
        redo = still is not None and still.origin == "rendered" and bool(check.error or _is_outdated(step, still))
        written = step.resolved.still_prompt or history.had_still or self._rules.stills_only
        if maker and step.resolved.still_key and (redo or (written and still is None)):
            step.wants_still = True
            if reason := reasons.why_no_more_stills(step, maker, check.error):
                _hold(step, reason)
            else:
                step.work = Work.ORDER_STILL
            return False
        if check.error:
            _hold(step, reasons.why_not_this_start(step, check.error))
        return not check.error

    def _start_check(self, step: Step) -> StartCheck | None:
        """None if the check is still to be made."""
        wanted = start_signature(step, self._rules)
        if wanted is None or step.history.still_approved or "wrong_character" in step.allow:
            return StartCheck(signature="")
        return self._facts.start_checks.get(wanted)

    def _wait_if_open(self, step: Step, attempts: Sequence[Take]) -> bool:
        """Sets the step to wait for an attempt that is in flight or uncertain, and says whether there is one."""
        for take in reversed(attempts):
            name = "the start frame" if take.kind == "still" else f"take {take.number}"
            if take.stage == "uncertain" or (take.stage == "intent" and not self._facts.driven):
                why = take.reason or "orch stopped while sending it"
                cure = f"Check with the service, then `orch retake {step.id}`."
                _hold(step, f"{name} may have been billed ({why}). {cure}")
                step.state = State.UNCERTAIN
            elif take.is_open:
                where = "expected in the inbox" if take.origin == "by_hand" else f"with {take.renderer}"
                step.state, step.reason = State.WAITING, f"{name} is {where}"
            else:
                continue
            step.subject = take
            return True
        return False

    def _to_gate_beside(self, step: Step, accepted: Take) -> Take | None:
        """Each take is judged once. Only one that a person has picked out is judged again under new settings."""
        others = (take for take in step.history.live if take is not accepted)
        due = (take for take in others if take.result is None or take is step.history.allowed_take)
        return next((take for take in due if self._is_to_be_gated(step, take)), None)

    def _is_to_be_gated(self, step: Step, take: Take) -> bool:
        if take.stage != "delivered" or take.file in self._facts.missing or take.passed:
            return False
        if take.result is None:
            return True
        if step.history.accepted and take is not step.history.allowed_take:
            return False
        return take.gated_under != self._gate_signature(step, take)

    def _ask(self, step: Step, work: Work, take: Take) -> None:
        step.work, step.subject, step.gate_signature = work, take, self._gate_signature(step, take)
        step.made_after = self._made_after(step, take)

    def _gate_signature(self, step: Step, take: Take) -> str:
        parent, result = self._parent_of(take), self._made_after(step, take)
        before = parent and result and signature(parent.digest, result.recipe.model_dump_json(exclude_defaults=True))
        return signature(self._rules.gate, step.allow, step.shot.audio, before)

    def _parent_of(self, take: Take) -> Take | None:
        return self._videos.get(take.made_from.parent or "") if take.lineage else None

    def _made_after(self, step: Step, take: Take) -> GateResult | None:
        """A take is judged against the picture that it was made from, whatever comes before its shot now."""
        parent = self._parent_of(take)
        if parent is None:
            return None
        in_use = step.parent.result if step.parent and step.parent.history.accepted is parent else None
        with_tails = [result for result in (in_use, parent.result, parent.whole) if result and result.tail]
        named = (result for result in with_tails if result.tail and result.tail.path == take.start_frame)
        result = next(named, with_tails[0] if with_tails else None)
        return None if result and result.tail and result.tail.path in self._facts.missing else result

    def _hold_for_file(self, step: Step, take: Take) -> None:
        _hold(step, f"{take.file} {self._facts.missing[take.file]}, or `orch retake {step.id}` for a new take.")


def _is_outdated(step: Step, still: Take) -> bool:
    """A refresh makes the still again too, if it was made under another bible and nobody has approved it."""
    refreshed = step.history.accepted is not None and step.history.accepted.still == still.digest
    bible = still.made_from.bible if still.lineage else {}
    return refreshed and bible != step.resolved.bible.parts and not step.history.still_approved


def _why_not_from_tail(step: Step, parent: Step) -> str:
    """Every take from such a tail would be rejected for what it inherited."""
    made, result = parent.history.made_from if not parent.previs else None, parent.result
    if made is None or result is None or step.maker.terms.makes == "previs":
        return ""
    afresh = f"`orch retake {step.id} --as-cut` starts afresh here"
    if result.unfit_tail and not parent.history.approval:
        return f"{result.unfit_tail} {afresh}; `orch approve {parent.id}` goes on from that tail."
    if has_old_face(step.resolved, made) and not step.history.retake:
        return (
            f"it would continue {parent.id}, which was made from a portrait that has since been replaced. {afresh}; "
            f"`orch approve {parent.id}` goes on from that tail; `--refresh` makes the chain again."
        )
    return ""


def _hold(step: Step, reason: str) -> None:
    step.state, step.reason, step.held = State.NEEDS_REVIEW, reason, True


def _follow(step: Step, parent: Step) -> None:
    step.held = parent.held
    if step.held or parent.state in (State.WAITING, State.BLOCKED):
        step.state, step.reason = State.BLOCKED, f"waits for {parent.id}"
    else:
        step.state, step.reason = reasons.why_to_buy(step)
