"""A shot list of any format, as rows of named cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from orchestrator.errors import InputError
from orchestrator.show.document import is_absent
from orchestrator.show.limits import MAX_FILE_BYTES, MAX_SHOTS

_PLACEHOLDER = re.compile(r"[-–—]+|n/a|null", re.IGNORECASE)


@dataclass(frozen=True)
class Spoilt:
    """A cell that no longer holds what was typed. It can be kept as text, but not read as a field."""

    text: str
    #: What became of it, and the cure.
    why: str


@dataclass
class Row:
    #: For messages: the file, and the row or entry.
    place: str
    cells: dict[str, Any]
    #: The scene that it sits in: an enclosing object, a heading above it, or a file or sheet of its own.
    group: str | None = None

    def has(self, column: str) -> bool:
        return not says_nothing(self.cells.get(column))


@dataclass
class Source:
    rows: list[Row] = field(default_factory=list)
    #: What stood beside the shots at the top of a JSON file.
    front: dict[str, Any] = field(default_factory=dict)
    #: Whatever was assumed or passed over.
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row.cells))


def says_nothing(cell: Any) -> bool:
    return is_absent(cell) or (isinstance(cell, str) and bool(_PLACEHOLDER.fullmatch(cell.strip())))


def within_limits(rows: Iterable[Row], label: str) -> list[Row]:
    """A small file can make a huge list, since a merged cell or a scene's field goes with each of its shots."""
    taken, size = list[Row](), 0
    for row in rows:
        taken.append(row)
        size += sum(len(column) + len(str(value)) for column, value in row.cells.items())
        if len(taken) > MAX_SHOTS or size > MAX_FILE_BYTES:
            limit = f"{MAX_SHOTS:,} shots or {MAX_FILE_BYTES // 2**20} MB"
            raise InputError(f"{label} comes to more than the limit of {limit}. Split it into episodes.")
    return taken


def some(places: list[str]) -> str:
    return places[0] + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")
