"""Importing into an episode that has a shot list already."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from orchestrator.errors import InputError
from orchestrator.intake.importing.cells import Cells
from orchestrator.intake.importing.convert import Converted
from orchestrator.intake.importing.merge import Changes, Entries, Entry, assumed_base, merge_shots, merge_values
from orchestrator.intake.importing.numbering import OrderBy
from orchestrator.intake.importing.rows import as_typed
from orchestrator.project import Project
from orchestrator.show.document import entries, read_json
from orchestrator.show.episode_bible import BIBLE_KEY
from orchestrator.show.ids import parse_id
from orchestrator.show.shot import SCENE_FIELDS, field_key
from orchestrator.show.shot_list import ShotList, Spelling
from orchestrator.store.records import Record, UnreadableRecord

#: The fields whose change buys a take again, each with what it is read from.
_PAID_FOR = {
    "prompt": ("prompt",),
    "title_card": ("prompt",),
    "footage": ("prompt",),
    "dialogue": ("dialogue", "sound"),
    "duration": ("duration", "frames", "start", "end"),
    **{name: (name,) for name in ("character", "characters", "asset_ref", "start_frame", "end_frame")},
}


class LastImport(Record):
    """An import as it was read, before any merge. The next one is compared with it."""

    shots: list[Entry]
    bible: dict[str, Any]
    corrections: dict[str, list[str]]
    order_by: OrderBy | None = None


class Merge(NamedTuple):
    shots: Entries
    #: What stands beside the shots, the episode's bible included.
    top: dict[str, Any]
    changes: Changes


def record_path(project: Project, episode: str) -> str:
    return f"{project.layout.records(episode)}.import.json"


def last_import(project: Project, episode: str) -> LastImport | None:
    path = record_path(project, episode)
    if not all((project.root / label).exists() for label in (path, project.layout.shot_list(episode))):
        return None
    try:
        return LastImport.read(project.root / path)
    except UnreadableRecord as error:
        raise InputError(f"{path} {error}.") from None


def beside_shots(document: Any) -> dict[str, Any]:
    members = document.items() if isinstance(document, dict) else ()
    reserved = ("episode", "shots", "scenes", BIBLE_KEY)
    return {key: value for key, value in members if field_key(key) not in reserved and not parse_id(key)}


def merge_with_list(
    project: Project, episode: str, last: LastImport | None, converted: Sequence[Converted], bible: dict[str, Any]
) -> Merge:
    current = project.shot_list(episode)
    if current.problems:
        cure = "Correct that, so that the two lists can be merged; or add --replace, which keeps the old one as a copy."
        raise InputError(*current.problems, cure)
    ours, theirs = _entries(current, project.spelling), {one.shot["id"]: one.shot for one in converted}
    if last:
        base = {shot["id"]: shot for shot in last.shots}
    else:
        made = {as_typed(take.prompt) for take in project.ledger(episode).takes if take.kind == "video"}
        base = _base_without_record(ours, theirs, {one.shot["id"]: one.row for one in converted}, made)
    shots, changes = merge_shots(base, ours, theirs)
    own_bible = current.bible.model_dump(mode="json", exclude_defaults=True)
    top = beside_shots(read_json(project.root / current.label, current.label))
    return Merge(shots, top | {BIBLE_KEY: _merged_bible(last.bible if last else {}, own_bible, bible)}, changes)


def _entries(listed: ShotList, spelling: Spelling) -> Entries:
    """With each field under its own name, and with what its scene gave it."""
    found = {}
    for shot in listed.shots:
        written = listed.written[shot.id]
        inherited = {name: getattr(shot, name) for name in SCENE_FIELDS if getattr(shot, name)}
        notes = {key: value for key, value in written.items() if not spelling.field(key)}
        found[shot.id] = inherited | spelling.pick(written) | notes | {"id": shot.id}
    return found


def _base_without_record(ours: Entries, theirs: Entries, rows: dict[str, Cells], made: set[str]) -> Entries:
    """`made` has the prompts that have takes. None is bought again merely because orch now reads its row better."""
    prompts = {as_typed(entry["prompt"]): entry["prompt"] for entry in ours.values() if "prompt" in entry}
    old_prompts = {
        shot: prompts[str(cell)]
        for shot, row in rows.items()
        for cell in row.row.cells.values()
        if str(cell) in prompts
    }

    def only_reread(shot: str, old: Entry) -> list[str]:
        if as_typed(old.get("prompt", "")).strip() not in made:
            return []
        written = {as_typed(str(value)) for value in old.values()}
        found = []
        for name, sources in _PAID_FOR.items():
            cells = {str(cell) for source in sources for cell in rows[shot].raw(source)}
            if cells and cells <= written:
                found.append(name)
        return found

    return assumed_base(ours, theirs, old_prompts, only_reread)


def _merged_bible(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    bible = merge_values(base, ours, theirs)
    for table in ("characters", "locations", "props"):
        # An entry that the file no longer has may still be named by a shot that was added in orch.
        bible[table] = ours.get(table, {}) | merge_values(*(side.get(table, {}) for side in (base, ours, theirs)))
    return {name: value for name, value in bible.items() if value}


def renumbered_keyframes(document: Any, changes: Changes, spelling: Spelling) -> Any:
    """The keyframe prompt file with its entries following their shots, or None if none has moved."""
    moves = {old: new for new, old in changes.renumbered.items()} | dict.fromkeys(changes.removed)
    by_order = {named.order: new for old, new in moves.items() if (named := parse_id(old))}
    kept, moved = [], False
    for entry in entries(document):
        named = parse_id(spelling.id_in(entry.fields))
        if named is None or named.order not in by_order:
            kept.append(entry.fields)
            continue
        moved = True
        if new := by_order[named.order]:
            kept.append({"id": new} | {key: v for key, v in entry.fields.items() if spelling.field(key) != "id"})
    return beside_shots(document) | {"shots": kept} if moved else None
