"""Reading an .xlsx file, with an eye for what a spreadsheet does to the things typed into it."""

import re
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from orchestrator.errors import InputError, suggest
from orchestrator.intake.importing.headings import Headings, find_column
from orchestrator.intake.importing.numbering import SCENE_LABEL
from orchestrator.intake.importing.rows import Source, Spoilt, some
from orchestrator.intake.importing.sheet import MAX_COLUMNS, MAX_ROWS, Grid, is_shot_list, name_cells, too_large
from orchestrator.show.cast import fold
from orchestrator.show.document import is_absent
from orchestrator.show.limits import MAX_FILE_BYTES

#: Real sheets pack to a tenth or a twentieth of their size.
_MOST_PACKING = 200
_SMALL_PART = 2**20
_AS_TEXT = "Format the column as text, and type it again"


@dataclass
class _Marks:
    """What openpyxl's quick reader leaves out of a sheet."""

    #: The last row and column that hold a value.
    rows: int = 0
    columns: int = 0
    filled_rows: set[int] = field(default_factory=set)
    merged: list[CellRange] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    #: By cell, formulas that have no saved result.
    unworked: dict[str, str] = field(default_factory=dict)


def read_workbook(path: Path, headings: Headings, wanted: Sequence[str]) -> list[tuple[str, Source]]:
    """The sheets that hold shots, by name. `wanted` overrules the choice."""
    grids, marks, hidden = _load(path, wanted)
    names = list(grids)
    if not wanted:
        listing = [name for name in names if is_shot_list(grids[name], headings)]
        names = listing or [name for name in names if grids[name]]
        if len(names) > 1 and not all(SCENE_LABEL.match(fold(name)) for name in names):
            raise InputError(f"{path.name}: the shots could be on {' or '.join(map(repr, names))}. Add --sheet NAME.")
    sources = []
    for name in names:
        label = f"{path.name}, sheet '{name}'"
        source = name_cells(grids[name], label, headings)
        if folded := [f"row {number}" for number, _ in grids[name] if number in marks[name].hidden_rows]:
            source.notes.append(f"{label}: hidden rows were read like any other ({some(folded)}).")
        sources.append((name, source))
    unread = [f"'{name}'" for name in grids if name not in names and grids[name]] + [f"'{n}' (hidden)" for n in hidden]
    if not sources:
        raise InputError(f"{path.name} has nothing on its visible sheets. " + _offer(hidden))
    if unread:
        sources[0][1].notes.append(f"{path.name}: not read: {', '.join(unread)}. --sheet NAME chooses.")
    return sources


def _offer(hidden: list[str]) -> str:
    return f"To read a hidden one, add --sheet '{hidden[0]}'." if hidden else "Is it the right file?"


def _load(path: Path, wanted: Sequence[str]) -> tuple[dict[str, Grid], dict[str, _Marks], list[str]]:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            _refuse_bomb(file, path.name)
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
                sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
                hidden = [] if wanted else [name for name, sheet in sheets.items() if sheet.sheet_state != "visible"]
                names = [_named(typed, list(sheets), path) for typed in wanted] or [
                    n for n in sheets if n not in hidden
                ]
                marks = {name: _marks(sheets[name], f"{path.name}, sheet '{name}',") for name in names}
                return {name: _grid(sheets[name], marks[name]) for name in names}, marks, hidden
        except InputError:
            raise
        except Exception as error:  # openpyxl has no error type of its own for a damaged file
            raise InputError(
                f"{path.name} is not a readable .xlsx workbook ({type(error).__name__}). "
                "Open it and save it again as .xlsx, with no password."
            ) from None


def _named(typed: str, names: list[str], path: Path) -> str:
    if name := find_column(typed, names):
        return name
    raise InputError(f"--sheet: {path.name} has no sheet '{typed}'. {suggest(typed, names)}")


def _refuse_bomb(file: IO[bytes], label: str) -> None:
    """zipfile never unpacks more than an entry declares, so the declared sizes can be trusted."""
    with zipfile.ZipFile(file) as packed:
        parts = packed.infolist()
    swollen = any(part.file_size > max(_SMALL_PART, part.compress_size * _MOST_PACKING) for part in parts)
    if swollen or sum(part.file_size for part in parts) > MAX_FILE_BYTES:
        raise InputError(
            f"{label} unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB, or of {_MOST_PACKING} times its "
            "size. Copy the shots to a new workbook, or save them as CSV UTF-8."
        )


def _marks(sheet: Any, label: str) -> _Marks:
    marks, row, column = _Marks(), 0, 0
    with sheet._get_source() as xml:
        for event, element in iterparse(xml, ("start", "end")):
            tag = element.tag.rpartition("}")[2]
            if event == "start" and tag == "row":
                row, column = int(element.get("r", row + 1)), 0
                marks.hidden_rows |= {row} if element.get("hidden") in ("1", "true") else set()
            elif event == "end" and tag == "c":
                column += 1
                if len(element):
                    column = openpyxl.utils.coordinate_to_tuple(element.get("r"))[1] if element.get("r") else column
                    marks.rows, marks.columns = max(marks.rows, row), max(marks.columns, column)
                    marks.filled_rows.add(row)
                    if row > MAX_ROWS or column > MAX_COLUMNS:
                        raise too_large(label)
                    formula = element.findtext("{*}f")
                    if formula is not None and not element.findtext("{*}v") and element.get("t") != "str":
                        marks.unworked[f"{get_column_letter(column)}{row}"] = f"={formula}"
            elif event == "end" and tag == "mergeCell":
                marks.merged.append(CellRange(element.get("ref")))
            elif event == "end" and tag == "row":
                element.clear()
    if sum(len(_rows_of(span, marks)) for span in marks.merged) > marks.rows * MAX_COLUMNS:
        raise ValueError("merged cells overlap")
    return marks


def _rows_of(span: CellRange, marks: _Marks) -> range:
    return range(span.min_row, min(span.max_row, marks.rows) + 1)


def _grid(sheet: Any, marks: _Marks) -> Grid:
    if not marks.rows:
        return []
    rows = {}
    for number, cells in enumerate(sheet.iter_rows(1, marks.rows, 1, marks.columns), 1):
        values = [_value(cell, marks) for cell in cells] if number in marks.filled_rows else []
        if not all(map(is_absent, values)):
            rows[number] = values
    # A cell merged down several rows, as a scene's often is, belongs to each of them.
    for span in marks.merged:
        if span.min_row in rows and span.min_col <= marks.columns:
            for number in rows.keys() & _rows_of(span, marks):
                rows[number][span.min_col - 1] = rows[span.min_row][span.min_col - 1]
    return list(rows.items())


def _value(cell: Any, marks: _Marks) -> Any:
    value = cell.value
    if value is None:
        formula = marks.unworked.get(getattr(cell, "coordinate", ""))
        return formula and Spoilt(formula, "is a formula with no saved result. Open the workbook and save it again")
    if isinstance(value, date):
        return Spoilt(str(value).removesuffix(" 00:00:00"), f"is a date, which the spreadsheet made of it. {_AS_TEXT}")
    if isinstance(value, time | timedelta):
        # Typed as 0:10, ten seconds are stored as ten minutes, in a format that shows no seconds.
        if "s" in re.sub(r"\[\$.*?\]", "", cell.number_format).lower():
            return str(value)
        return Spoilt(str(value), f"is hours and minutes, which the spreadsheet made of it. {_AS_TEXT}")
    return unescape(value) if isinstance(value, str) else value
