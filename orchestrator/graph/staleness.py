"""Which of a series' takes still stand, though its shot has not been edited.

A take goes stale when the portrait that it was made from is now another character's, or when the shot that it was made
from still comes just before it and has another take now. A take that a person has taken back counts for nothing.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from orchestrator.graph.history import ShotHistory, TakeDecisions
from orchestrator.graph.made_from import new_owners
from orchestrator.graph.matching import Series
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.store.records import Decision, Take


def standing_takes(
    resolved: ResolvedShot,
    series: Series,
    before: ShotHistory | None,
    every_take: Mapping[str, Take],
    decided: TakeDecisions,
) -> list[Take]:
    """Oldest first, with those that a retake has set aside. `before` is of the shot that this one continues."""
    approvals = [d for d in series.decisions if d.action == "approve" and d.takes[0] in every_take]
    # A person may approve a take from before an edit.
    found = {take.uid: take for take in (*(every_take[d.takes[0]] for d in approvals), *series.takes)}
    videos = (take for take in found.values() if take.kind == "video" and take.uid not in decided.withdrawn)
    takes = [take for take in videos if not _miscast(resolved, take, approvals)]

    # The takes of a cut continue nothing.
    current: Collection[str | None] = before.same_tail if before else {None}
    # What continues a take that was refreshed is only outdated.
    refreshed = _refreshed(before) if before else set()
    ever_had = {take.uid for take in (*before.earlier, *before.takes)} if before else set()
    replaced = ever_had - refreshed - set(current)
    vouched = {d.takes[0] for d in approvals if d.lineage and d.lineage.made_from.parent in {*current, *refreshed}}
    vouched |= {before.keeps} if before and before.keeps else set()
    fresh = [take for take in takes if take.made_from.parent not in replaced or take.uid in vouched]

    used = _last_used(takes, series, approvals, decided)
    if used is None:
        return fresh
    # Takes that the shot had moved on from do not come back merely because a neighbour has gone.
    since, last = used
    return [
        take
        for take in fresh
        if take.made_from.parent in current
        or take.made_from.parent == last.made_from.parent
        or take.uid in vouched
        or take.ordered_at > since
    ]


def _refreshed(history: ShotHistory) -> set[str]:
    """The uids of the takes that refreshes have replaced, on the way to the accepted one."""
    takes = {take.uid: take for take in (*history.earlier, *history.takes)}
    refreshed: set[str] = set()
    latest = history.accepted
    while latest and latest.refreshes in takes:
        latest = takes[latest.refreshes]
        refreshed |= {latest.uid, *latest.same_tail_as}
    return refreshed


def _miscast(resolved: ResolvedShot, take: Take, approvals: Sequence[Decision]) -> bool:
    if not new_owners(resolved, take.made_from):
        return False
    seen = (d.lineage.made_from for d in approvals if d.lineage and d.takes[0] == take.uid)
    return all(new_owners(resolved, made) for made in seen)


def _last_used(
    takes: Sequence[Take], series: Series, approvals: Sequence[Decision], decided: TakeDecisions
) -> tuple[datetime, Take] | None:
    by_uid = {take.uid: take for take in takes if take.answers not in decided.undone}
    moments = [(take.ordered_at, take.uid) for take in takes if take.passed and not (take.spare or take.awaits_choice)]
    moments += [(decision.made_at, decision.takes[0]) for decision in approvals]
    choice = series.choice
    if choice and choice.since and choice.take in by_uid:
        # A take that was rejected, or already set aside, was in use only by an approval, which may have been undone.
        retakes = (d for d in series.decisions if d.action == "retake" and d.made_at < choice.since)
        if by_uid[choice.take].passed and not any(choice.take in retake.takes for retake in retakes):
            moments.append((choice.since, choice.take))
    latest = max(((moment, uid) for moment, uid in moments if uid in by_uid), default=None)
    return (latest[0], by_uid[latest[1]]) if latest else None
