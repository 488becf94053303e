"""Which shot of an older version of a list each shot of a newer one is, when ids and words have both changed."""

from collections import defaultdict, deque
from collections.abc import Mapping

#: The share of their words that two wordings of one shot have in common.
_REWORDED = 0.6
#: Past this many pairs of changed shots, the list was rewritten, and comparing each pair would be slow.
_MOST_COMPARISONS = 250_000


def pair_up(old: Mapping[str, str], new: Mapping[str, str], *, by_id: bool = True) -> dict[str, str]:
    """Both give each shot's words by its id, in film order. The result gives the old id for a new one.

    The same words count for more than the same id, since inserting one shot renumbers all that follow it.
    Without `by_id`, the same id counts for nothing.
    """
    by_words: dict[str, deque[str]] = defaultdict(deque)
    for shot, words in old.items():
        by_words[words].append(shot)
    was = {shot: shot for shot, words in new.items() if old.get(shot) == words}
    for shot in was:
        by_words[new[shot]].remove(shot)
    for shot, words in new.items():
        if shot not in was and by_words[words]:
            was[shot] = by_words[words].popleft()

    taken = set(was.values())
    gone = {shot: set(words.casefold().split()) for shot, words in old.items() if shot not in taken}
    come = {shot: set(words.casefold().split()) for shot, words in new.items() if shot not in was}
    same_id, reworded = [(shot, shot) for shot in come if by_id and shot in gone], _reworded(gone, come)
    renumbered = any(new_id != old_id for new_id, old_id in was.items())
    for new_id, old_id in reworded + same_id if renumbered else same_id + reworded:
        if new_id not in was and old_id not in taken:
            was[new_id] = old_id
            taken.add(old_id)
    return was


def _reworded(gone: Mapping[str, set[str]], come: Mapping[str, set[str]]) -> list[tuple[str, str]]:
    """New and old ids, the most alike first."""
    if len(gone) * len(come) > _MOST_COMPARISONS:
        return []
    scored = [
        (2 * len(words & others) / max(len(words) + len(others), 1), new_id == old_id, new_id, old_id)
        for new_id, words in come.items()
        for old_id, others in gone.items()
    ]
    return [(new_id, old_id) for share, _, new_id, old_id in sorted(scored, reverse=True) if share >= _REWORDED]
