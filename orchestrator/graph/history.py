"""What one shot's takes and decisions, read together, come to."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from orchestrator.store.lineage import MadeFrom
from orchestrator.store.records import Decision, Take


@dataclass(frozen=True)
class ShotHistory:
    #: The takes of the shot as it is written now, oldest first, with those that a retake has set aside.
    takes: tuple[Take, ...] = ()
    live: tuple[Take, ...] = ()
    #: The take that a person approved, or else the one chosen from those that passed the gate.
    accepted: Take | None = None
    #: Takes that have passed, and wait to be compared with their siblings.
    candidates: tuple[Take, ...] = ()
    approval: Decision | None = None
    retake: Decision | None = None
    refusal: Decision | None = None
    #: The finding kinds that a person has allowed, and the take that they were looking at.
    allowed: tuple[str, ...] = ()
    allowed_take: Take | None = None
    #: Its takes from before an edit, or from another take of the shot before.
    earlier: tuple[Take, ...] = ()
    #: All its standing decisions, oldest first, those from before an edit included.
    decisions: tuple[Decision, ...] = ()
    #: The live attempts at its start frame, the one in use, and whether a person has approved that.
    stills: tuple[Take, ...] = ()
    still: Take | None = None
    still_approved: bool = False
    #: It has had a still, though a retake may have set that aside.
    had_still: bool = False

    @property
    def best(self) -> Take | None:
        delivered = (take for take in self.live if take.stage == "delivered")
        return self.accepted or max(delivered, key=lambda take: (take.score, take.number), default=None)

    @property
    def made_from(self) -> MadeFrom | None:
        """The shot as it stood when the accepted take was ordered, or when a person last approved it."""
        if self.approval and self.approval.lineage and not self.approval.lineage.made_from.upgraded:
            return self.approval.lineage.made_from
        return self.accepted.made_from if self.accepted else None

    @cached_property
    def same_tail(self) -> frozenset[str]:
        """The uids of the accepted take, and of any other that ends on the same picture."""
        if self.accepted is None:
            return frozenset()
        accepted, takes = self.accepted, (*self.earlier, *self.takes)
        alike = (take.uid for take in takes if take.digest == accepted.digest or accepted.uid in take.same_tail_as)
        return frozenset((*alike, *accepted.same_tail_as))

    @property
    def keeps(self) -> str | None:
        """The uid of the next shot's take, if this one's retake was told to keep it."""
        uids, answered = {take.uid for take in self.takes}, {take.answers for take in self.takes}
        # A keep was meant for the one retake, and lapses when this shot goes stale in its turn.
        for retake in (decision for decision in reversed(self.decisions) if decision.action == "retake"):
            if (
                retake.uid in answered
                or uids.intersection(retake.takes)
                or (retake is self.retake and not retake.takes)
            ):
                return retake.keeps
        return None

    @property
    def notes(self) -> tuple[str, ...]:
        """For the next take."""
        own = self.retake.note.splitlines() if self.retake else []
        critics = (note for take in self.takes[-3:] if take.result for note in take.result.verdict.retake_notes)
        return tuple(dict.fromkeys(filter(None, (*own, *critics))))


def standing(decisions: Sequence[Decision]) -> list[Decision]:
    """Those that have not been undone."""
    undone = {decision.undoes for decision in decisions}
    return [decision for decision in decisions if decision.action != "undo" and decision.uid not in undone]


class TakeDecisions:
    """What people have said of takes, over the whole episode."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        self.undone = {decision.undoes for decision in decisions if decision.undoes}
        self.set_aside: set[str] = set()
        #: With the time of each approval.
        self.approved: dict[str, datetime] = {}
        #: Takes that were handed in by mistake. They count for nothing.
        self.withdrawn: set[str] = set()
        for decision in standing(decisions):
            if decision.action == "retake":
                self.set_aside.update(decision.takes)
                for uid in decision.takes:
                    self.approved.pop(uid, None)
            elif decision.action == "approve":
                self.set_aside.difference_update(decision.takes)
                self.approved |= dict.fromkeys(decision.takes, decision.made_at)
            elif decision.action == "withdraw":
                self.withdrawn.update(decision.takes)


def weigh(
    takes: Sequence[Take], decisions: Iterable[Decision], decided: TakeDecisions, earlier: Sequence[Take] = ()
) -> ShotHistory:
    """`takes` and `decisions` are the shot's as it is written now, oldest first."""
    live = {take.uid: take for take in takes if take.uid not in decided.set_aside}
    approval = retake = refusal = allowance = None
    allowed: list[str] = []
    to_refresh: set[str] = set()
    for decision in decisions:
        named = live.get(decision.takes[0]) if decision.takes else None
        if decision.action == "approve" and named and named.digest == decision.digest:
            approval = decision
            to_refresh.discard(named.uid)
        elif decision.action == "refresh":
            to_refresh.update(decision.takes)
        elif decision.action == "retake":
            retake, refusal = decision, None
        elif decision.action == "refuse":
            refusal = decision
        elif decision.action == "allow" and decision.finding:
            allowed.append(decision.finding)
            allowance = decision if named else allowance
    if refusal and any(_arrived_after(take, refusal.made_at) for take in live.values()):
        refusal = None

    passed = [take for take in live.values() if take.passed]
    allowed_take = live[allowance.takes[0]] if allowance else None
    accepted = _latest_chosen(passed, decided.undone)
    if allowance and allowed_take and allowed_take.passed:
        accepted = _handed_in_since(passed, allowance) or allowed_take
    if approval and not (allowance and accepted is allowed_take and allowance.made_at > approval.made_at):
        accepted = _handed_in_since(passed, approval) or live[approval.takes[0]]
    # A person who asks for a refresh of the take that they once chose has given way to its replacement.
    if accepted and accepted.uid in to_refresh:
        since = [take for take in passed if take.refreshes and take.ordered_at > accepted.ordered_at]
        accepted = _latest_chosen(since, decided.undone) or accepted
    if approval and accepted and accepted.uid != approval.takes[0]:
        approval = None
    candidates = [take for take in passed if take.awaits_choice and take is not accepted]
    if accepted:
        may_go = approval is None or accepted.uid in to_refresh
        candidates = [take for take in candidates if take.refreshes == accepted.uid and may_go]
    return ShotHistory(
        takes=tuple(takes),
        live=tuple(live.values()),
        accepted=accepted,
        candidates=tuple(candidates),
        approval=approval,
        retake=retake,
        refusal=refusal,
        allowed=tuple(allowed),
        allowed_take=allowed_take,
        earlier=tuple(earlier),
    )


def _latest_chosen(passed: Sequence[Take], undone: Collection[str]) -> Take | None:
    # After `orch undo`, go back to the take from before the retake.
    passed = [take for take in passed if take.answers not in undone] or passed
    passed = [take for take in passed if not take.spare] or passed
    chosen = [take for take in passed if not take.awaits_choice]
    old = [take for take in chosen if take.lineage and take.made_from.upgraded]
    if len(old) == len(chosen):
        chosen = [take for take in old if take.lineage and take.lineage.was_in_use] or chosen
    return chosen[-1] if chosen else None


def _handed_in_since(passed: Sequence[Take], decision: Decision) -> Take | None:
    """Handing a clip in is a person's word too, and the later word stands."""
    later = [take for take in passed if take.origin == "by_hand" and _arrived_after(take, decision.made_at)]
    return later[-1] if later else None


def _arrived_after(take: Take, moment: datetime) -> bool:
    return take.delivered_at is not None and take.delivered_at > moment
