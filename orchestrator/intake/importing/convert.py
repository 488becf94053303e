"""From rows and a mapping to the entries of a shot list."""

import re
from collections import defaultdict
from typing import Any

from orchestrator.errors import InputError
from orchestrator.intake.importing.mapping import Mapping
from orchestrator.intake.importing.numbering import SHOT_LABEL, Slug, assign_ids, other_episode
from orchestrator.intake.importing.rows import Row, Source, Spoilt, some
from orchestrator.intake.importing.values import length_between, read_value
from orchestrator.show.cast import fold
from orchestrator.show.ids import parse_id
from orchestrator.show.shot import SPELLINGS, field_key
from orchestrator.show.shot_list import Spelling

_LABELS = ("id", "episode", "scene", "shot")
_TOTAL = re.compile(r"(?:grand_|sub_?)?(?:totals?|sum|tong(?:_cong)?|cong)(?:_|$)")
_BLACK = re.compile(r"(?:cut_to_|man_hinh_)?(?:black|den)(?:_screen|_frame|_shot)?|blackout")
#: No model makes a shot this long, so the number is more likely frames or milliseconds.
_DOUBTFUL_SECONDS = 60


class Converter:
    def __init__(self, source: Source, mapping: Mapping, spelling: Spelling, fps: float) -> None:
        self._source = source
        self._mapping = mapping
        self._spelling = spelling
        self._fps = fps
        self._problems: list[str] = []
        #: The rows that each note is about.
        self._noted: dict[str, list[str]] = defaultdict(list)
        self._read = {column for field in mapping if field in SPELLINGS and field != "id" for column in mapping[field]}
        self._labels = {column for field in _LABELS for column in mapping.get(field, ())}

    def shots(self, episode: str) -> list[dict[str, Any]]:
        """Raises InputError with every problem at once."""
        slugs, shots, others = [], [], []
        for row in filter(self._is_shot, self._source.rows):
            slug = Slug(row.place, group=row.group, **{field: self._value(row, field) for field in _LABELS})
            if other := other_episode(slug, episode):
                others.append(other)
                self._noted[f"Left out, as being of {other}"].append(row.place)
            else:
                slugs.append(slug)
                shots.append(self._fields(row) | self._extras(row))
        if self._problems:
            raise InputError(*self._problems)
        if not shots:
            why = (
                f"these are shots of {others[0]}, not of {episode}" if others else "neither it nor any other is a shot"
            )
            raise InputError(f"{self._source.rows[0].place}: {why}. Is it the right file?")
        self._source.notes += [f"{note}: {some(places)}." for note, places in self._noted.items()]
        ids = assign_ids(slugs, episode, self._source.notes)
        return [{"id": shot_id} | shot for shot_id, shot in zip(ids, shots, strict=True)]

    def _is_shot(self, row: Row) -> bool:
        """Not so a total, or a remark on a row of its own."""
        texts = [str(value) for column, value in row.cells.items() if row.has(column)]
        if not texts:
            return False
        prompts = [str(row.cells[column]) for column in self._mapping["prompt"] if row.has(column)]
        numbers = (
            str(row.cells.get(column, "")) for field in ("id", "shot") for column in self._mapping.get(field, ())
        )
        if any(parse_id(text) or SHOT_LABEL.fullmatch(fold(text)) for text in numbers):
            return True
        first = fold(texts[0])
        total = _TOTAL.fullmatch(first) and prompts == texts[:1] if prompts else _TOTAL.match(first)
        remark = len(texts) == 1 and not prompts and not (first[:1].isdigit() or _BLACK.fullmatch(first))
        if total or remark:
            self._noted["Not read as a shot"].append(f"{row.place} ('{texts[0][:40]}')")
            return False
        return True

    def _value(self, row: Row, field: str) -> Any:
        found = {}
        for column in self._mapping.get(field, ()):
            if row.has(column):
                try:
                    found[column] = read_value(field, column, row.cells[column], self._fps)
                except ValueError as error:
                    self._problems.append(f"{row.place}: {column}: {error}.")
        (first, value), *rest = found.items() or [("", None)]
        if rival := next((column for column, other in rest if other != value), None):
            self._problems.append(
                f"{row.place}: '{first}' and '{rival}' differ, and either could be the {field}. "
                f'Choose, with --map "{field}={first}".'
            )
        return value

    def _fields(self, row: Row) -> dict[str, Any]:
        known = len(self._problems)
        fields = {field: self._value(row, field) for field in SPELLINGS if field != "id"}
        people = fields["character"]
        if isinstance(people, list) or re.search("[,;|]", people or ""):
            listed = people if isinstance(people, list) else [n.strip() for n in re.split("[,;|]", people) if n.strip()]
            fields |= {"character": next(iter(listed), None), "characters": fields["characters"] or listed}
        if fields["duration"] is None:
            fields["duration"] = self._from_start_to_end(row)
        if fields["duration"] is None:
            self._noted["No length was found, so 10 s is assumed"].append(row.place)
        elif fields["duration"] > _DOUBTFUL_SECONDS:
            self._noted[f"Over {_DOUBTFUL_SECONDS} s long, if the number is seconds and not frames"].append(row.place)
        if fields["prompt"] is None and len(self._problems) == known:
            fields |= self._black(row)
        return {field: value for field, value in fields.items() if value is not None}

    def _from_start_to_end(self, row: Row) -> float | None:
        start, end = self._value(row, "start"), self._value(row, "end")
        if start is None or end is None:
            return None
        columns = [next(filter(row.has, self._mapping[field])) for field in ("start", "end")]
        try:
            seconds = length_between(row.cells[columns[0]], row.cells[columns[1]], end - start)
            read_value("duration", "", seconds, self._fps)
        except ValueError as error:
            self._problems.append(f"{row.place}: {' to '.join(columns)}: {error}.")
            return None
        return seconds

    def _black(self, row: Row) -> dict[str, Any]:
        """A shot needs a prompt, but one that is marked as black can be given one."""
        marks = [column if value is True else value for column, value in row.cells.items()]
        words = (word for mark in marks for word in (mark if isinstance(mark, list) else [mark]))
        if any(isinstance(word, str) and _BLACK.fullmatch(fold(word).removeprefix("is_")) for word in words):
            self._noted["Marked black and given a prompt to match"].append(row.place)
            return {"prompt": "A plain black screen.", "character": "none", "allow": ["black", "frozen"]}
        self._problems.append(
            f"{row.place}: no prompt in '{self._mapping['prompt'][0]}'. Write one, or remove the shot. "
            "If it is meant to be black, put the word black in another of its cells."
        )
        return {}

    def _extras(self, row: Row) -> dict[str, Any]:
        """Under a name that the ordinary reader will not take for a field."""
        extras = {}
        for column, value in row.cells.items():
            # A label is kept only where it says more than the id will.
            plain = column in self._labels and (parse_id(value) or str(value).removesuffix(".0").isdigit())
            if column not in self._read and not plain:
                name = column
                while (
                    self._spelling.field(name) or field_key(name) == "shots" or (name != column and name in row.cells)
                ):
                    name = f"source_{name}"
                extras[name] = value.text if isinstance(value, Spoilt) else value
        return extras
