"""Importing again: what the author changed in their file comes in, and what was changed in orch stays."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from orchestrator.errors import InputError
from orchestrator.show.ids import parse_id
from orchestrator.show.pairing import pair_up

Entry = dict[str, Any]
#: By id, in film order.
Entries = dict[str, Entry]


@dataclass
class Changes:
    """By the shots' new ids, but for those that were removed."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    #: The fields that now have another value.
    changed: dict[str, list[str]] = field(default_factory=dict)
    #: The id that each had before.
    renumbered: dict[str, str] = field(default_factory=dict)
    #: The fields that keep the value which they were given in orch. `id` stands for a whole shot.
    kept: dict[str, list[str]] = field(default_factory=dict)
    #: The fields that were changed on both sides. The imported file wins.
    overwritten: dict[str, list[str]] = field(default_factory=dict)


def merge_values(base: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """`base` is the last import, `ours` is the show's list now, and `theirs` is this import."""
    merged = {}
    for name in dict.fromkeys([*theirs, *ours]):
        source = ours if theirs.get(name) == base.get(name) else theirs
        if name in source:
            merged[name] = source[name]
    return merged


def merge_shots(base: Entries, ours: Entries, theirs: Entries) -> tuple[Entries, Changes]:
    """As `merge_values`, shot by shot. A shot is followed through renumbering by its words."""
    was = pair_up(_words(base), _words(theirs))
    became = {old: now for now, old in pair_up(_words(base), _words(ours)).items()}
    # A shot that was added on both sides is one shot.
    followed = set(became.values())
    new_here = {shot: entry for shot, entry in ours.items() if shot not in followed}
    new_there = {shot: entry for shot, entry in theirs.items() if shot not in was}
    twins = pair_up(_words(new_here), _words(new_there), by_id=False)
    merged, changes, moved = Entries(), Changes(), dict[str, str]()
    for shot, entry in theirs.items():
        before = _fields(base.get(was.get(shot, ""), {}))
        own = became.get(was[shot]) if shot in was else twins.get(shot)
        if own is not None:
            moved[own] = shot
            merged[shot] = {"id": shot} | merge_values(before, _fields(ours[own]), _fields(entry))
            _describe(changes, shot, before, ours[own], entry, merged[shot])
        elif before != _fields(entry):  # Otherwise it was deleted in orch, and stays so.
            merged[shot] = entry
            changes.added.append(shot)
    previous = None
    for own, entry in ours.items():
        if own in new_here and own not in moved:
            moved[own] = _id_after(previous, own, merged)
            merged[moved[own]] = entry | {"id": moved[own]}
            changes.kept[moved[own]] = ["id"]
        elif own not in moved:
            changes.removed.append(own)
        previous = moved.get(own, previous)
    changes.renumbered = {shot: own for own, shot in moved.items() if shot != own}
    for entry in merged.values():
        if "reuse" in entry and "reuse" not in theirs.get(entry["id"], {}):
            entry["reuse"] = moved.get(entry["reuse"], entry["reuse"])
    return merged, changes


def assumed_base(
    ours: Entries, theirs: Entries, old_prompts: dict[str, str], only_reread: Callable[[str, Entry], Collection[str]]
) -> Entries:
    """What the last import would have been, for a list that has no record of one.

    `old_prompts` has, for a new entry, the cell of its row that was once read as its prompt.
    `only_reread` gives the fields of a new entry that differ from an old one only in how orch reads the same cells.
    """
    words = _words(theirs) | old_prompts
    was = pair_up(_words(ours), words, by_id=False)
    # The same id means the same shot only if this is much the same list.
    if 2 * len(was) >= min(len(ours), len(theirs)):
        was = pair_up(_words(ours), words)
    supplied = {name for entry in theirs.values() for name in entry}
    base = {own: {name: value for name, value in entry.items() if name in supplied} for own, entry in ours.items()}
    paired = set(was.values())
    for own in ours.keys() - paired:
        base[own] = ours[own]
    for shot, own in was.items():
        for name in only_reread(shot, ours[own]):
            base[own] = {key: value for key, value in base[own].items() if key != name}
            base[own] |= {name: theirs[shot][name]} if name in theirs[shot] else {}
    return base


def _describe(changes: Changes, shot: str, base: Entry, ours: Entry, theirs: Entry, merged: Entry) -> None:
    names = [name for name in dict.fromkeys([*merged, *ours]) if name != "id"]
    changed = [name for name in names if merged.get(name) != ours.get(name)]
    kept = [name for name in names if merged.get(name) != theirs.get(name)]
    overwritten = [name for name in changed if ours.get(name) != base.get(name)]
    for found, by_shot in ((changed, changes.changed), (kept, changes.kept), (overwritten, changes.overwritten)):
        if found:
            by_shot[shot] = found


def _id_after(previous: str | None, own: str, taken: Collection[str]) -> str:
    """For a shot that only the show's list has: its own id if that still follows `previous`, else a letter's."""
    named, before = parse_id(own), parse_id(previous)
    assert named is not None
    orders = {other.order for shot in taken if (other := parse_id(shot))}
    between = [order for order in orders if (before.order if before else ()) < order <= named.order]
    if not between and (before is None or before.order < named.order):
        return own
    scene, number, letter = before.order if before else (min(orders)[0], 0, "")
    for later in ascii_lowercase:
        if later > letter and (scene, number, later) not in orders:
            return f"{named.episode}_scene{scene:02}_shot{number:02}{later}"
    raise InputError(f"{own} is only in the show's list, and no id is free for it. Add it to the file that you import.")


def _fields(entry: Entry) -> Entry:
    return {name: value for name, value in entry.items() if name != "id"}


def _words(entries: Entries) -> dict[str, str]:
    names = ("prompt", "title_card", "footage", "reuse")
    return {shot: str(next((entry[name] for name in names if name in entry), "")) for shot, entry in entries.items()}
