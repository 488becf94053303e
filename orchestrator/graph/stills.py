"""Which stills are each shot's. A still is a start frame that was generated, or handed in, for a cut."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from orchestrator.graph.history import ShotHistory, TakeDecisions
from orchestrator.graph.made_from import has_old_face, same_character
from orchestrator.graph.matching import Match
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.store.records import Take


class Stills:
    def __init__(self, stills: Iterable[Take], decided: TakeDecisions) -> None:
        self._decided = decided
        self._by_prompt: dict[str, dict[str, Take]] = defaultdict(dict)
        for still in stills:
            self.record(still, on_record=True)

    def record(self, still: Take, *, on_record: bool) -> None:
        self._by_prompt[still.prompt].pop(still.uid, None)
        if on_record:
            self._by_prompt[still.prompt][still.uid] = still

    def of(self, resolved: ResolvedShot, match: Match) -> list[Take]:
        """Oldest first, with those that a retake has set aside."""
        if resolved.still_key is None:
            return []
        own = [take for series in match.everything for take in series.takes if take.kind == "still"]
        found = {still.uid: still for still in own if still.made_from.still_prompt == resolved.still_prompt}
        worded_alike = self._by_prompt.get(resolved.still_prompt, {}).values()
        found |= {still.uid: still for still in worded_alike if _is_shared(still, resolved)}
        fitting = (still for still in found.values() if self._fits(still, resolved))
        return sorted(fitting, key=lambda still: still.ordered_at)

    def add_to(self, history: ShotHistory, stills: Sequence[Take]) -> ShotHistory:
        """The still in use is the one that arrived last, or that a person approved since."""
        live, approved = self._live(stills), self._decided.approved
        delivered = [still for still in live if still.stage == "delivered"]
        in_use = max(delivered, key=lambda s: approved.get(s.uid) or s.delivered_at or s.ordered_at, default=None)
        return replace(
            history,
            stills=tuple(live),
            still=in_use,
            still_approved=in_use is not None and in_use.uid in approved,
            had_still=any(still.stage == "delivered" for still in stills),
        )

    def drop_superseded(self, takes: Sequence[Take], stills: Sequence[Take]) -> list[Take]:
        """Rejected takes from a still that has gone use up nothing. A good one stays until a newer still has one."""
        digests = {still.digest for still in self._live(stills)}
        current = [take for take in takes if take.still is None or take.still in digests]
        if any(take.passed and take.still for take in current):
            return [take for take in takes if take in current or take.uid in self._decided.approved]
        return [take for take in takes if take in current or not self._is_rejected(take)]

    def _is_rejected(self, take: Take) -> bool:
        return take.result is not None and not take.result.verdict.approved and take.uid not in self._decided.approved

    def _live(self, stills: Sequence[Take]) -> list[Take]:
        return [still for still in stills if still.uid not in self._decided.set_aside]

    def _fits(self, still: Take, resolved: ResolvedShot) -> bool:
        if still.uid in self._decided.withdrawn:
            return False
        if still.lineage is None:
            return True
        chosen = still.origin == "by_hand" or still.uid in self._decided.approved
        return same_character(resolved, still.made_from) and (chosen or not has_old_face(resolved, still.made_from))


def _is_shared(still: Take, resolved: ResolvedShot) -> bool:
    """Shots with one keyframe prompt, one face and one bible share their stills."""
    if still.lineage is None:
        return still.key == resolved.still_key  # Format 1 knew a still by nothing else.
    made = still.made_from
    return made.still_prompt == resolved.still_prompt and made.bible == resolved.bible.parts
