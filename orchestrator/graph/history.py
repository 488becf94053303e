"""What the takes and the decisions, read together, say about each shot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestrator.graph.resolve import ResolvedShot
from orchestrator.store.records import Decision, Take


def standing(decisions: Sequence[Decision]) -> list[Decision]:
    """Those that have not been undone."""
    undone = {decision.undoes for decision in decisions}
    return [decision for decision in decisions if decision.action != "undo" and decision.uid not in undone]


@dataclass(frozen=True)
class ShotHistory:
    """The takes of one shot as it is written now, and what a person has said of them."""

    #: Oldest first, with those that a retake has set aside.
    takes: tuple[Take, ...] = ()
    live: tuple[Take, ...] = ()
    approval: Decision | None = None
    retake: Decision | None = None
    refusal: Decision | None = None
    allowed: tuple[str, ...] = ()
    #: The take that a person approved, or else the latest that passed the gate.
    accepted: Take | None = None

    @property
    def best(self) -> Take | None:
        delivered = (take for take in self.live if take.stage == "delivered")
        return self.accepted or max(delivered, key=lambda take: (take.score, take.number), default=None)

    @property
    def notes(self) -> tuple[str, ...]:
        """For the next take."""
        critics = (note for take in self.takes[-3:] if take.result for note in take.result.verdict.retake_notes)
        return tuple(dict.fromkeys(filter(None, (self.retake.note if self.retake else "", *critics))))


class EpisodeHistory:
    """Ask for slates in film order: a shot can claim takes only once their own shot is known not to want them."""

    def __init__(
        self, resolved_shots: Sequence[ResolvedShot], takes: Iterable[Take], decisions: Sequence[Decision]
    ) -> None:
        self._shot_keys = {resolved.shot.id: resolved.shot_key for resolved in resolved_shots}
        self._keys: dict[str, str] = {}
        self._claimed: set[tuple[str, str]] = set()
        self._by_uid: dict[str, Take] = {}
        self._by_shot: dict[str, list[Take]] = defaultdict(list)
        self._by_key: dict[tuple[str, str], dict[str, list[Take]]] = defaultdict(dict)
        for take in sorted(takes, key=lambda take: (take.number, take.ordered_at)):
            self._by_uid[take.uid] = take
            self._by_shot[take.shot].append(take)
            self._by_key[take.kind, take.key].setdefault(take.shot, []).append(take)
        self._undone = {decision.undoes for decision in decisions} - {None}
        self._about: dict[str, list[Decision]] = defaultdict(list)
        for decision in standing(decisions):
            for subject in (decision.shot, *decision.takes):
                self._about[subject].append(decision)

    def of_shot(self, shot: str) -> list[Take]:
        """Under any key."""
        return self._by_shot.get(shot, [])

    def of(self, resolved: ResolvedShot, key: str | None, kind: str = "video") -> ShotHistory:
        shot = resolved.shot.id
        takes = self._takes(shot, key, kind) if key else []
        if resolved.still_key or any(take.still for take in takes):
            stills = {still.digest for still in self.stills(resolved)}
            takes = [take for take in takes if take.still is None or take.still in stills]
        # A person may approve a take that was made before an edit.
        adopted = (d.takes[0] for d in self._about.get(shot, ()) if d.action == "approve" and key and d.key == key)
        extra = [take for uid in adopted if (take := self._by_uid.get(uid)) and take.kind == kind]
        return self._weigh(resolved, list({take.uid: take for take in (*extra, *takes)}.values()))

    def stills(self, resolved: ResolvedShot) -> list[Take]:
        """The live attempts at the shot's start frame. Shots with one keyframe prompt and one face share them."""
        groups = self._by_key.get(("still", resolved.still_key or ""), {})
        return [take for takes in groups.values() for take in takes if not self._set_aside(take)]

    def kept(self, resolved: ResolvedShot, parent: ShotHistory, parent_key: str | None) -> Take | None:
        """The take that a retake of the shot before was told to keep."""
        decision = parent.retake
        take = self._by_uid.get(decision.keeps or "") if decision and decision.key == parent_key else None
        return take if take and take.shot_key == resolved.shot_key and not self._set_aside(take) else None

    def has_takes(self, shot: str, key: str) -> bool:
        return shot in self._by_key.get(("video", key), {})

    def _takes(self, shot: str, key: str, kind: str) -> list[Take]:
        self._keys[shot] = key
        groups = self._by_key.get((kind, key), {})
        own = groups.get(shot, [])
        if kind != "video":
            return own
        for owner in [take.inherits for take in own if take.inherits] if own else groups:
            if owner in groups and (owner, key) not in self._claimed and self._orphaned(groups[owner][0]):
                self._claimed.add((owner, key))
                return [*groups[owner], *own]
        return own

    def _orphaned(self, take: Take) -> bool:
        return self._shot_keys.get(take.shot) != take.shot_key or self._keys.get(take.shot, take.key) != take.key

    def _set_aside(self, take: Take) -> bool:
        decisions = self._about.get(take.uid)
        return decisions is not None and decisions[-1].action == "retake"

    def _weigh(self, resolved: ResolvedShot, takes: list[Take]) -> ShotHistory:
        subjects = (resolved.shot.id, *(take.uid for take in takes))
        found = {d.uid: d for subject in subjects for d in self._about.get(subject, ())}
        live = [take for take in takes if not self._set_aside(take)]
        uids = {take.uid: take for take in live}
        approval = retake = refusal = None
        allowed: list[str] = []
        for decision in sorted(found.values(), key=lambda decision: decision.made_at):
            if decision.action == "approve":
                take = uids.get(decision.takes[0])
                approval = decision if take and take.digest == decision.digest else approval
            elif decision.shot_key != resolved.shot_key:
                continue
            elif decision.action == "retake":
                retake, refusal = decision, None
            elif decision.action == "refuse":
                refusal = decision
            elif decision.finding:
                allowed.append(decision.finding)

        # A take bought for a retake that was then undone yields to the one that it replaced.
        passed = sorted((take for take in live if take.passed), key=lambda take: take.answers not in self._undone)
        accepted = passed[-1] if passed else None
        if approval:
            handed_in_since = (t for t in reversed(passed) if t.origin == "by_hand" and _after(t, approval))
            accepted = next(handed_in_since, uids[approval.takes[0]])
            approval = approval if accepted.uid == approval.takes[0] else None
        if refusal and any(_after(take, refusal) for take in live):
            refusal = None
        return ShotHistory(tuple(takes), tuple(live), approval, retake, refusal, tuple(allowed), accepted)


def _after(take: Take, decision: Decision) -> bool:
    return take.delivered_at is not None and take.delivered_at > decision.made_at
