"""Importing an episode's shot list: reading it, merging it with the one that is there, and writing the result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from orchestrator.errors import InputError
from orchestrator.files import write_bytes
from orchestrator.intake.backup import back_up
from orchestrator.intake.importing import leftovers
from orchestrator.intake.importing.again import (
    LastImport,
    beside_shots,
    last_import,
    merge_with_list,
    record_path,
    renumbered_keyframes,
)
from orchestrator.intake.importing.cells import Mapping, Table
from orchestrator.intake.importing.convert import Converted, Converter
from orchestrator.intake.importing.files import read_files
from orchestrator.intake.importing.front import Front
from orchestrator.intake.importing.headings import Headings
from orchestrator.intake.importing.look import Look
from orchestrator.intake.importing.mapping import Mapper, columns_meant, parse_corrections
from orchestrator.intake.importing.merge import Changes, Entries
from orchestrator.intake.importing.numbering import OrderBy
from orchestrator.intake.importing.people import People
from orchestrator.intake.importing.rows import Source
from orchestrator.intake.start import is_as_proposed
from orchestrator.project import Project
from orchestrator.show.cast import Character
from orchestrator.show.document import read_json
from orchestrator.show.episode_bible import BIBLE_KEY
from orchestrator.show.ids import EPISODE, parse_id
from orchestrator.show.limits import MAX_FILE_BYTES
from orchestrator.show.paths import inside_show, locate
from orchestrator.show.shot_list import ShotList, parse_shot_list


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
    last = None if choices.replace else last_import(project, episode)
    given, earlier = parse_corrections(choices.corrections), last.corrections if last else {}
    source = read_files(paths, Headings(project.spelling, earlier | given), choices.sheets)
    headings = Headings(project.spelling, _still_apply(earlier, given, source) | given)
    order_by = choices.order_by or (last.order_by if last else None)
    draft, converted = _read(project, episode, source, headings, order_by)

    shots = {shot["id"]: shot for shot in draft.record.shots}
    top = beside_shots(source.front) | {BIBLE_KEY: draft.record.bible}
    if (project.root / draft.listed.label).exists() and not choices.replace:
        shots, own_top, draft.changes = merge_with_list(project, episode, last, converted, draft.record.bible)
        top = own_top | top | {BIBLE_KEY: own_top[BIBLE_KEY]}
        label = project.layout.keyframe_prompts(episode)
        keyframes = read_json(project.root / label, label) if (project.root / label).is_file() else []
        if renumbered := renumbered_keyframes(keyframes, draft.changes, project.spelling):
            draft.documents[label] = renumbered
            draft.notes.append(f"The entries of {label} follow their shots to their new numbers. A copy is kept.")
    _finish(project, draft, shots, top)
    return draft


def _read(
    project: Project, episode: str, source: Source, headings: Headings, order_by: OrderBy | None
) -> tuple[Draft, list[Converted]]:
    exists = cache(partial(_is_in_show, project.root))
    guessed = not project.layout.episodes() and is_as_proposed(project.root)
    front = Front(source, headings)
    front.look_up_stills()
    people = People(project.cast, front.table("character"), exists, cast_is_guessed=guessed)
    mapping = Mapper(source, headings, people.is_name).mapping()
    front.fill_lengths(mapping)
    look = Look(front, project.settings, [name for name, columns in headings.corrections.items() if not columns])
    converter = Converter(Table(source, mapping, headings.corrections), headings, front, people, look, exists)
    converted = converter.shots(episode, order_by, front.frame_rate() or project.settings.show.fps)

    bible = look.bible | ({"characters": people.bible} if people.bible else {})
    shots = [one.shot for one in converted]
    record = LastImport(shots=shots, bible=bible, corrections=dict(headings.corrections), order_by=order_by)
    unread = leftovers.in_rows(((one.row, "prompt" in one.shot) for one in converted), mapping)
    unread += leftovers.beside_rows(front.unread()) + leftovers.of_characters(people.unused())
    if "footage" not in headings.corrections and not any("footage" in shot for shot in shots):
        # The names of files that are yet to be made are listed as unread.
        mapping = {name: columns for name, columns in mapping.items() if name != "footage"}
    listed = ShotList(project.layout.shot_list(episode))
    return Draft(episode, mapping, source.notes, unread, people.newcomers, record, listed, guessed), converted


def _is_in_show(root: Path, path: str) -> bool:
    try:
        return (root / locate(root, inside_show(path, root))).is_file()
    except (ValueError, OSError):
        return False


def install(project: Project, draft: Draft) -> str | None:
    """Writes the shot list, and returns where the one that it replaces was copied."""
    copies = {}
    for label, document in draft.documents.items():
        path, data = project.root / label, _encoded(document)
        if not path.exists() or path.read_bytes() != data:
            copies[label] = back_up(project.root, label) if path.exists() else None
            write_bytes(path, data)
    draft.record.write(project.root / record_path(project, draft.episode))
    return copies.get(draft.listed.label)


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
