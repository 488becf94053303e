"""A grid of cells, from CSV or a workbook: finding its header, and naming the cells beneath."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl.utils import get_column_letter

from orchestrator.errors import InputError
from orchestrator.intake.importing.headings import Headings, is_unit
from orchestrator.intake.importing.rows import Row, Source, Spoilt, says_nothing
from orchestrator.show.document import is_absent
from orchestrator.show.limits import MAX_SHOTS

#: Rows that have something in them, each with its number as a spreadsheet shows it.
Grid = list[tuple[int, list[Any]]]

MAX_COLUMNS = 256
#: Room for a title, scene headings and totals.
MAX_ROWS = 2 * MAX_SHOTS
#: A spreadsheet may save every one of its rows, however empty.
_SHEET_ROWS = 2**20
_HEADER_WITHIN = 30
_DELIMITERS = ",;\t|"
_ERROR_VALUE = re.compile(r"#(?:REF!|N/A|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|ERROR!|#+)")
_SCENE_HEADING = re.compile(r"\W*(?:scene|cảnh|canh)\s*\d", re.IGNORECASE)


def read_csv(path: Path, headings: Headings) -> Source:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f'{path.name} is not UTF-8 text. Save it again as "CSV UTF-8", or import the .xlsx itself.')
    delimiter = max(_DELIMITERS, key=lambda mark: _header(_opening(text, mark), headings)[1])
    grid = list(islice(_split(text, delimiter, path.name), MAX_ROWS + 1))
    if len(grid) > MAX_ROWS:
        raise too_large(path.name)
    _refuse_ragged(grid[_header(grid, headings)[0] :], path.name, delimiter)
    return name_cells(grid, path.name, headings)


def is_shot_list(grid: Grid, headings: Headings) -> bool:
    """Whether its header names two fields, one of them the prompt."""
    at, (score, _) = _header(grid, headings)
    texts = [cell for cell in grid[at][1] if isinstance(cell, str)] if score > 2 else []
    return any("prompt" in headings.corrections or headings.field(text) == "prompt" for text in texts)


def name_cells(grid: Grid, label: str, headings: Headings) -> Source:
    if not grid:
        return Source()
    at, _ = _header(grid, headings)
    (top, header), source, scene = grid[at], Source(), None
    names = _names(header, max(len(cells) for _, cells in grid[at:]))
    if at + 1 < len(grid) and all(is_unit(cell) or says_nothing(cell) for cell in grid[at + 1][1]):
        for index, unit in enumerate(grid[at + 1][1]):
            names[index] += "" if says_nothing(unit) else f" ({unit.strip('()[] ')})"
        grid = [*grid[: at + 1], *grid[at + 2 :]]
    if at:
        source.notes.append(f"{label}: the header is row {top}, and what is above it was not read as shots.")
    for index, (number, cells) in enumerate(grid):
        filled = [cell for cell in cells if not is_absent(cell)]
        if len(filled) == 1 and isinstance(filled[0], str) and _is_scene_heading(filled[0], cells, names, headings):
            scene = filled[0].strip()
        elif index > at and filled != [cell for cell in header if not is_absent(cell)]:
            named = {name: _checked(cell) for name, cell in zip(names, cells, strict=False) if not is_absent(cell)}
            source.rows.append(Row(f"{label}, row {number}", named, scene))
    return source


def _is_scene_heading(text: str, cells: list[Any], names: list[str], headings: Headings) -> bool:
    """Under the prompt's heading, it is a prompt that happens to start with the word."""
    column = next((name for name, cell in zip(names, cells, strict=False) if cell == text), "")
    return bool(_SCENE_HEADING.match(text)) and headings.field(column) != "prompt"


def _split(text: str, delimiter: str, label: str) -> Iterator[tuple[int, list[Any]]]:
    rows, number = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True), 0
    try:
        for number, cells in enumerate(rows, 1):
            if number > _SHEET_ROWS or any(cells[MAX_COLUMNS:]):
                raise too_large(label)
            if "".join(cells).strip():
                yield number, cells[:MAX_COLUMNS]
    except csv.Error as error:
        raise InputError(
            f'{label}, row {number + 1}: a quotation mark (") is not closed where the cell ends, or the cell is far '
            f"too long ({error}). Within a quoted cell, write each quotation mark twice."
        ) from None


def too_large(label: str) -> InputError:
    return InputError(
        f"{label} is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS} columns. Copy the shots to a new sheet."
    )


def _opening(text: str, delimiter: str) -> Grid:
    rows = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter, skipinitialspace=True)
    filled = (cells[:MAX_COLUMNS] for cells in rows if any(cells))
    return list(enumerate(islice(filled, _HEADER_WITHIN)))


def _header(grid: Grid, headings: Headings) -> tuple[int, tuple[int, int]]:
    """The index of the first row that names the most fields, or else has the most cells; and those two counts."""
    scores = [(headings.score(cells), sum(not is_absent(c) for c in cells)) for _, cells in grid[:_HEADER_WITHIN]]
    ranked = [(known, 0 if known else filled) for known, filled in scores]
    at = ranked.index(max(ranked)) if ranked else 0
    return at, scores[at] if scores else (0, 0)


def _refuse_ragged(grid: Grid, label: str, delimiter: str) -> None:
    """A row with a cell too many has a bare delimiter in its text, which shifts all that follows."""
    if len(grid) < 2:
        return
    width = len(grid[0][1])
    usual = max(width, min(len(cells) for _, cells in grid[1:] if len(cells) > 1 or cells is grid[-1][1]))
    shifted = [
        f"{label}, row {number}: {len(cells)} cells under a header of {width}. "
        f"Put double quotes round any text that has {delimiter!r} in it."
        for number, cells in grid[1:]
        if len(cells) > usual or not all(map(is_absent, cells[width:]))
    ]
    if shifted:
        raise InputError(*shifted)


def _names(header: Sequence[Any], width: int) -> list[str]:
    names, seen = [], Counter[str]()
    for index in range(width):
        cell = header[index] if index < len(header) else None
        text = cell.text if isinstance(cell, Spoilt) else str(cell)
        name = f"column {get_column_letter(index + 1)}" if is_absent(cell) else " ".join(text.split())
        while name in names:
            seen[name] += 1
            name = f"{name} ({seen[name] + 1})"
        names.append(name)
    return names


def _checked(cell: Any) -> Any:
    if isinstance(cell, str) and _ERROR_VALUE.fullmatch(cell.strip()):
        return Spoilt(cell, "is a spreadsheet's error, not a value. Mend the cell")
    return cell.strip() if isinstance(cell, str) else cell
