"""Which column is which field: by its heading, but only if its values are of the right kind."""

from collections.abc import Sequence

from orchestrator.errors import InputError, suggest
from orchestrator.intake.importing.headings import FIELDS, SPELT, Headings, find_column
from orchestrator.intake.importing.rows import Source, Spoilt
from orchestrator.intake.importing.values import read_value
from orchestrator.show.shot import SPELLINGS, field_key

#: By field. Several columns may feed one, as long as no row fills two of them differently.
Mapping = dict[str, list[str]]

#: Under the reader's own spelling, a bad value here is a slip to report, never a column that means something else.
_UNMISTAKABLE = ("id", "prompt", "duration", "character", "characters")
_SAMPLE = 200


def parse_corrections(typed: Sequence[str]) -> dict[str, str]:
    """From `field=column`. Either side may be the field."""
    corrections = {}
    for correction in typed:
        left, sign, right = map(str.strip, correction.partition("="))
        if not sign:
            raise InputError(f"--map {correction}: write FIELD=COLUMN, as in --map prompt=Description.")
        if field_key(left) not in FIELDS and field_key(right) in FIELDS:
            left, right = right, left
        if field_key(left) not in FIELDS:
            raise InputError(f"--map {correction}: '{left}' is not a field. {suggest(left, FIELDS)}")
        corrections[field_key(left)] = right
    return corrections


def infer_mapping(source: Source, headings: Headings, fps: float) -> Mapping:
    columns, mapping = source.columns, Mapping()
    for field, typed in headings.corrections.items():
        if column := typed and find_column(typed, columns):
            mapping[field] = [column]
        elif typed:
            raise InputError(f"--map {field}={typed}: no column of that name has a value. {suggest(typed, columns)}")
    chosen, ranks = {column for (column,) in mapping.values()}, dict[str, int]()
    for column in columns:
        guess = None if column in chosen else headings.guess(column)
        if guess is None or guess[0] in headings.corrections:
            continue
        field, rank = guess
        if not (rank == SPELT and field in _UNMISTAKABLE) and (misfit := _misfit(source, field, column, fps)):
            source.notes.append(f"'{column}' was not read as {field}: {misfit}.")
        elif rank < ranks.get(field, rank + 1):
            mapping[field], ranks[field] = [column], rank
        elif rank == ranks[field]:
            mapping[field].append(column)
    if not {"start", "end"} <= mapping.keys():
        mapping = {field: found for field, found in mapping.items() if field not in ("start", "end")}
    return {field: mapping[field] for field in sorted(mapping, key=lambda f: (f in SPELLINGS, FIELDS.index(f)))}


def _misfit(source: Source, field: str, column: str, fps: float) -> str | None:
    """Why most of the column's values are not of the field's kind, if so."""
    values = [row.cells[column] for row in source.rows if row.has(column)]
    faults = []
    for value in values[:_SAMPLE]:
        try:
            read_value(field, column, value, fps)
        except ValueError as error:
            # A garbled number still shows what the column is for. It is refused in its row.
            timed = field in ("duration", "start", "end") and str(value)[:1].isdigit()
            numbered = field in ("id", "episode", "scene", "shot") and isinstance(value, float)
            if not (isinstance(value, Spoilt) or timed or numbered):
                faults.append(str(error))
    return faults[0] if 2 * len(faults) > len(values[:_SAMPLE]) else None
