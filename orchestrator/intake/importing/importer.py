"""Importing an episode's shot list: reading it, merging it with the one that is there, and writing the result."""

import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files import write_bytes
from orchestrator.intake.backup import back_up
from orchestrator.intake.importing import leftovers
from orchestrator.intake.importing.cells import Mapping, Table
from orchestrator.intake.importing.convert import Converted, Converter
from orchestrator.intake.importing.files import read_files
from orchestrator.intake.importing.front import Front
from orchestrator.intake.importing.headings import Headings
from orchestrator.intake.importing.look import Look
from orchestrator.intake.importing.mapping import Mapper, columns_meant, parse_corrections
from orchestrator.intake.importing.merge import Changes, Entries, Entry, assumed_base, merge_shots, merge_values
from orchestrator.intake.importing.numbering import OrderBy
from orchestrator.intake.importing.people import People
from orchestrator.intake.importing.rows import Source
from orchestrator.intake.start import is_as_proposed
from orchestrator.project import Project
from orchestrator.show.cast import Character
from orchestrator.show.document import entries, read_json
from orchestrator.show.episode_bible import BIBLE_KEY
from orchestrator.show.ids import EPISODE, parse_id
from orchestrator.show.limits import MAX_FILE_BYTES
from orchestrator.show.paths import inside_show, locate
from orchestrator.show.shot import SCENE_FIELDS, field_key
from orchestrator.show.shot_list import ShotList, parse_shot_list
from orchestrator.store.records import Record, UnreadableRecord

#: What a take was bought for.
_PAID_FOR = ("prompt", "dialogue", "duration", "character", "characters", "asset_ref", "start_frame", "end_frame")
_FED_BY = {
    "duration": ("duration", "frames", "start", "end"),
    "dialogue": ("dialogue", "sound"),
    "title_card": ("prompt",),
}


class LastImport(Record):
    """An import as it was read, before any merge. The next one is compared with it."""

    shots: list[Entry]
    bible: dict[str, Any]
    corrections: dict[str, list[str]]
    order_by: OrderBy | None = None


@dataclass(frozen=True)
class Choices:
    """What a person says of a file that orch cannot tell, or tells wrongly."""

    corrections: Sequence[str] = ()
    sheets: Sequence[str] = ()
    order_by: OrderBy | None = None
    #: Start afresh, with no merge and no earlier choices.
    replace: bool = False


@dataclass
class Draft:
    """All that an import would write."""

    episode: str
    mapping: Mapping
    notes: list[str]
    leftovers: list[leftovers.Leftover]
    newcomers: dict[str, Character]
    record: LastImport
    listed: ShotList
    #: `init` proposed the cast from file names alone, so it is to be proposed again with this list to go by.
    cast_is_guessed: bool
    #: None for a first import.
    changes: Changes | None = None
    #: By path within the show.
    documents: dict[str, Any] = field(default_factory=dict)


def draft_import(project: Project, typed: str, paths: Sequence[Path], choices: Choices) -> Draft:
    """Writes nothing."""
    episode = typed.strip().lower()
    if not EPISODE.fullmatch(episode) or parse_id(episode):
        raise InputError(f"'{typed}' cannot name an episode. Use letters and digits, as in ep01.")
    last = None if choices.replace else _last_import(project, episode)
    given, earlier = parse_corrections(choices.corrections), last.corrections if last else {}
    source = read_files(paths, Headings(project.spelling, earlier | given), choices.sheets)
    headings = Headings(project.spelling, _still_apply(earlier, given, source) | given)
    order_by = choices.order_by or (last.order_by if last else None)

    def exists(path: str) -> bool:
        with suppress(ValueError, OSError):
            return os.path.isfile(project.root / locate(project.root, inside_show(path, project.root)))  # noqa: PTH113
        return False

    front = Front(source, headings)
    front.look_up_stills()
    guessed = not project.layout.episodes() and is_as_proposed(project.root)
    people = People(project.cast, front.table("character"), exists, cast_is_guessed=guessed)
    mapping = Mapper(source, headings, people.is_name).mapping()
    front.fill_lengths(mapping)
    look = Look(front, project.settings, [name for name, columns in headings.corrections.items() if not columns])
    converter = Converter(Table(source, mapping, headings.corrections), headings, front, people, look, exists)
    converted = converter.shots(episode, order_by, front.frame_rate() or project.settings.show.fps)
    bible = look.bible | ({"characters": people.bible} if people.bible else {})
    record = LastImport(
        shots=[one.shot for one in converted], bible=bible, corrections=dict(headings.corrections), order_by=order_by
    )
    unread = leftovers.in_rows(((one.row, "prompt" in one.shot) for one in converted), mapping) + leftovers.beside_rows(
        front.unread()
    )
    unread += leftovers.of_characters(people.unused())
    label = project.layout.shot_list(episode)
    draft = Draft(episode, mapping, source.notes, unread, people.newcomers, record, ShotList(label), guessed)
    top = {key: value for key, value in source.front.items() if field_key(key) not in ("episode", "shots", "scenes")}
    shots, top = {shot["id"]: shot for shot in record.shots}, top | {BIBLE_KEY: bible}
    if (project.root / label).exists() and not choices.replace:
        shots, top = _merged(project, draft, last, converted, top)
    _finish(project, draft, shots, top)
    return draft


def install(project: Project, draft: Draft) -> str | None:
    """Writes the shot list, and returns where the one that it replaces was copied."""
    copies = {}
    for label, document in draft.documents.items():
        path, data = project.root / label, _encoded(document)
        if not path.exists() or path.read_bytes() != data:
            copies[label] = back_up(project.root, label) if path.exists() else None
            write_bytes(path, data)
    draft.record.write(project.root / _record_path(project, draft.episode))
    return copies.get(draft.listed.label)


def _record_path(project: Project, episode: str) -> str:
    return f"{project.layout.records(episode)}.import.json"


def _last_import(project: Project, episode: str) -> LastImport | None:
    if not (project.root / project.layout.shot_list(episode)).exists():
        return None
    try:
        return LastImport.read(project.root / _record_path(project, episode))
    except FileNotFoundError:
        return None
    except UnreadableRecord as error:
        raise InputError(f"{_record_path(project, episode)} {error}.") from None


def _still_apply(earlier: Mapping, given: Mapping, source: Source) -> Mapping:
    columns = source.columns
    kept = {
        name: typed
        for name, typed in earlier.items()
        if name not in given and all(columns_meant(text, columns) for text in typed)
    }
    if kept:
        flags = " ".join(f'--map "{name}={text}"' for name, typed in kept.items() for text in typed or [""])
        source.note(f"As in the last import: {flags}. --replace forgets that.")
    return kept


def _merged(
    project: Project, draft: Draft, last: LastImport | None, converted: list[Converted], top: dict[str, Any]
) -> tuple[Entries, dict[str, Any]]:
    current = project.shot_list(draft.episode)
    if current.problems:
        cure = "Correct that, so that the two lists can be merged; or add --replace, which keeps the old one as a copy."
        raise InputError(*current.problems, cure)
    ours = {shot.id: _entry(project, current, shot.id) for shot in current.shots}
    for shot in current.shots:
        ours[shot.id] |= {n: getattr(shot, n) for n in SCENE_FIELDS if getattr(shot, n) and n not in ours[shot.id]}
    theirs, rows = {one.shot["id"]: one.shot for one in converted}, {one.shot["id"]: one.row for one in converted}
    made = {take.prompt for take in project.ledger(draft.episode).takes if take.kind == "video"}

    def only_reread(shot: str, old: Entry) -> Collection[str]:
        """A made shot whose cells are as they were is not bought again because orch now reads them better."""
        written = [*map(str, old.values())]
        cells = {name: [rows[shot].raw(f) for f in _FED_BY.get(name, (name,))] for name in (*_PAID_FOR, "title_card")}
        same = {name: [str(v) in written for values in raw for v in values] for name, raw in cells.items()}
        return [name for name, found in same.items() if found and all(found)] if old.get("prompt") in made else ()

    if last:
        base = {shot["id"]: shot for shot in last.shots}
    else:
        prompts = {shot.prompt for shot in current.shots} - {""}
        old = {shot: str(cell) for shot, row in rows.items() for cell in row.row.cells.values() if str(cell) in prompts}
        base = assumed_base(ours, theirs, old, only_reread)
    shots, draft.changes = merge_shots(base, ours, theirs)
    _renumber_keyframes(project, draft, draft.changes)
    document = read_json(project.root / current.label, current.label)
    own_top = document if isinstance(document, dict) else {}
    own_top = {
        k: v for k, v in own_top.items() if field_key(k) not in ("episode", "shots", "scenes") and not parse_id(k)
    }
    before, own, new = (
        last.bible if last else {},
        current.bible.model_dump(mode="json", exclude_defaults=True),
        top[BIBLE_KEY],
    )
    bible = merge_values(before, own, new)
    for table in ("characters", "locations", "props"):
        # An entry that the file no longer has may still be named by a shot that was added in orch.
        bible[table] = own.get(table, {}) | merge_values(*(side.get(table, {}) for side in (before, own, new)))
    return shots, own_top | top | {BIBLE_KEY: {name: value for name, value in bible.items() if value}}


def _entry(project: Project, listed: ShotList, shot: str) -> Entry:
    """With each field under its own name."""
    written = listed.written[shot]
    notes = {key: value for key, value in written.items() if not project.spelling.field(key)}
    return project.spelling.pick(written) | {"id": shot} | notes


def _renumber_keyframes(project: Project, draft: Draft, changes: Changes) -> None:
    """Or a shot would get the first frame, and the character, of the one that had its number."""
    label = project.layout.keyframe_prompts(draft.episode)
    moves = {old: new for new, old in changes.renumbered.items()} | dict.fromkeys(changes.removed)
    if not moves or not (project.root / label).is_file():
        return
    by_order = {named.order: new for old, new in moves.items() if (named := parse_id(old))}
    kept, touched = [], False
    for entry in entries(read_json(project.root / label, label)):
        named = parse_id(project.spelling.id_in(entry.fields))
        if named is None or named.order not in by_order:
            kept.append(entry.fields)
            continue
        touched = True
        if new := by_order[named.order]:
            kept.append({"id": new} | {k: v for k, v in entry.fields.items() if project.spelling.field(k) != "id"})
    if touched:
        draft.documents[label] = {"shots": kept}
        draft.notes.append(f"The entries of {label} follow their shots to their new numbers. A copy is kept.")


def _finish(project: Project, draft: Draft, shots: Entries, top: dict[str, Any]) -> None:
    top = {key: value for key, value in top.items() if value or key != BIBLE_KEY}
    document = {"episode": draft.episode, **top, "shots": list(shots.values())}
    draft.listed = listed = parse_shot_list(document, draft.listed.label, draft.episode, project.spelling)
    if listed.problems:
        raise InputError(*listed.problems)
    document["shots"] = [listed.written[shot.id] for shot in listed.shots]
    if len(_encoded(document)) > MAX_FILE_BYTES:
        raise InputError(f"{listed.label} would be over the limit of {MAX_FILE_BYTES // 2**20} MB. Split the episode.")
    draft.documents[listed.label] = document


def _encoded(document: Any) -> bytes:
    return (json.dumps(document, ensure_ascii=False, indent=2) + "\n").encode(errors="backslashreplace")
