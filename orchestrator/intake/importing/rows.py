"""A shot list of any format, as rows of named cells."""

from dataclasses import dataclass, field
from typing import Any

from orchestrator.show.document import is_absent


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
        return not is_absent(self.cells.get(column))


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


def some(places: list[str]) -> str:
    return places[0] + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")
