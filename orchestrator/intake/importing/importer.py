"""Importing an episode's shot list."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePosixPath

from orchestrator.errors import InputError
from orchestrator.files import write_bytes
from orchestrator.intake.importing.convert import Converter
from orchestrator.intake.importing.headings import Headings
from orchestrator.intake.importing.mapping import Mapping, infer_mapping, parse_corrections
from orchestrator.intake.importing.nested import read_nested
from orchestrator.intake.importing.rows import Source, within_limits
from orchestrator.intake.importing.sheet import read_csv
from orchestrator.intake.importing.workbook import read_workbook
from orchestrator.project import Project
from orchestrator.show.ids import EPISODE, parse_id
from orchestrator.show.limits import MAX_FILE_BYTES
from orchestrator.show.shot import field_key
from orchestrator.show.shot_list import ShotList, parse_shot_list

_SUFFIXES = (".json", ".csv", ".tsv", ".xlsx", ".xlsm")


@dataclass(frozen=True)
class Reading:
    """The files as they were understood, before any value is judged."""

    source: Source
    mapping: Mapping

    @property
    def kept(self) -> list[str]:
        """The columns that are no field. They travel with each shot."""
        mapped = {column for columns in self.mapping.values() for column in columns}
        return [column for column in self.source.columns if column not in mapped]


@dataclass(frozen=True)
class Draft:
    episode: str
    listed: ShotList
    data: bytes


def read_files(project: Project, paths: Sequence[Path], corrections: Sequence[str], sheets: Sequence[str]) -> Reading:
    """Of several files or sheets, each is a scene, unless its rows say which they are of."""
    headings, whole = Headings(project.spelling, parse_corrections(corrections)), Source()
    files = [file for path in paths for file in _files(path)]
    if sum(file.stat().st_size for file in files) > MAX_FILE_BYTES:
        raise InputError(f"{paths[0].name} is over the limit of {MAX_FILE_BYTES // 2**20} MB. Split it into episodes.")
    parts = [part for file in files for part in _read(file, headings, sheets)]
    for name, part in parts:
        for row in part.rows:
            row.group = row.group or (name if len(parts) > 1 else None)
        whole.rows += part.rows
        whole.notes += part.notes
        if len(parts) == 1:
            whole.front = part.front
        elif part.front:
            whole.front.setdefault("sources", {})[name] = part.front
        if not part.rows:
            whole.notes.append(f"'{name}' holds no shots.")
    if not whole.rows:
        raise InputError(f"{paths[0].name} holds no shots: it is empty, or has only a header. Is it the right file?")
    whole.rows = within_limits(whole.rows, paths[0].name)
    return Reading(whole, infer_mapping(whole, headings, project.settings.show.fps))


def draft_list(project: Project, typed: str, reading: Reading) -> Draft:
    episode, source = typed.strip().lower(), reading.source
    if not EPISODE.fullmatch(episode) or parse_id(episode):
        raise InputError(f"'{typed}' cannot name an episode. Use letters and digits, as in ep01.")
    if "prompt" not in reading.mapping:
        columns = ", ".join(f"'{column[:40]}'" for column in source.columns[:20])
        raise InputError(
            f"{source.rows[0].place}: no column is known to be the prompt. There are: {columns}. "
            "Name it with --map prompt=COLUMN; a spreadsheet needs a header row."
        )
    shots = Converter(source, reading.mapping, project.spelling, project.settings.show.fps).shots(episode)
    front = {key: value for key, value in source.front.items() if field_key(key) not in ("episode", "shots", "scenes")}
    document = {"episode": episode, **front, "shots": shots}
    listed = parse_shot_list(document, project.layout.shot_list(episode), episode, project.spelling)
    if listed.problems:
        raise InputError(*listed.problems)
    document["shots"] = [listed.written[shot.id] for shot in listed.shots]
    data = (json.dumps(document, ensure_ascii=False, indent=2) + "\n").encode(errors="backslashreplace")
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{listed.label} would be over the limit of {MAX_FILE_BYTES // 2**20} MB. Split the episode.")
    return Draft(episode, listed, data)


def install(project: Project, draft: Draft) -> str | None:
    """Writes the shot list, and returns where the one that it replaces was copied."""
    label, copy = PurePosixPath(draft.listed.label), None
    if (project.root / label).exists():
        if (old := (project.root / label).read_bytes()) == draft.data:
            return None
        names = (f"{label}.{date.today()}-{number}.bak" for number in itertools.count(1))
        copy = next(name for name in names if not (project.root / name).exists())
        write_bytes(project.root / copy, old)
    write_bytes(project.root / label, draft.data)
    return copy


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"There is no file {path}.")
    # Excel keeps a lock file, ~$name.xlsx, beside a workbook that is open.
    files = [file for file in path.glob("[!.~]*") if file.suffix.lower() in _SUFFIXES and file.is_file()]
    if not files:
        raise InputError(f"{path} holds no JSON, CSV or XLSX file.")
    return sorted(files, key=lambda file: re.sub("[0-9]+", lambda digits: digits[0].zfill(9), file.name.lower()))


def _read(file: Path, headings: Headings, sheets: Sequence[str]) -> Iterator[tuple[str, Source]]:
    match file.suffix.lower():
        case ".json":
            yield file.stem, read_nested(file, headings)
        case ".csv" | ".tsv" | ".txt":
            yield file.stem, read_csv(file, headings)
        case ".xlsx" | ".xlsm":
            found = read_workbook(file, headings, sheets)
            yield from ((name if len(found) > 1 else file.stem, source) for name, source in found)
        case _:
            raise InputError(f"{file.name} is not a .json, .csv or .xlsx file. Save it again as one of those.")
