"""A cell's value as a field's. Whatever could be read in two ways raises ValueError, with the cure."""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Any

from pydantic import ValidationError

from orchestrator.intake.importing.headings import unit_of
from orchestrator.intake.importing.rows import Spoilt
from orchestrator.show.cast import fold
from orchestrator.show.pictures import SUFFIXES
from orchestrator.show.shot import Shot, seconds_in
from orchestrator.show.table import explain

_CLOCK = re.compile(r"(?:([0-9]{1,2}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]+)?)(?:[:;]([0-9]{2}))?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]+)?[eE][-+]?[0-9]+")
_SPAN = re.compile(r"([0-9][^-–]*?)\s*(?:-+>?|–)\s*([0-9][^-–]*)")
_NOBODY = ("khong", "khong_co", "khong_ai", "nobody", "no_one")


def read_value(field: str, column: str, value: Any, fps: float) -> Any:
    if isinstance(value, Spoilt):
        raise ValueError(f"'{value.text}' {value.why}")
    if field in ("start", "end"):
        return _moment(value, column, fps)
    if field in ("id", "episode", "scene", "shot"):
        return _label(value)
    if field == "duration":
        value = _length(value, column, fps)
    elif field in ("asset_ref", "start_frame"):
        if not isinstance(value, str) or PurePosixPath(value.strip(' "')).suffix.lower() not in SUFFIXES:
            raise ValueError(f"{str(value)[:60]!r} is not the path of a picture")
    elif field in ("dialogue", "expected_text") and type(value) in (int, float):
        value = str(value)
    elif field == "character" and isinstance(value, list):
        field = "characters"
    elif field == "character" and isinstance(value, str) and fold(value) in _NOBODY:
        value = "none"
    try:
        Shot.model_validate({"id": "ep_scene1_shot1", field: value})
    except ValidationError as error:
        raise ValueError(explain(error, Shot)[0].partition(": ")[2]) from None
    return value.strip() if isinstance(value, str) else value


def length_between(start: Any, end: Any, seconds: float) -> float:
    """`start` and `end` are as they were written."""
    if seconds <= 0:
        raise ValueError(f"it ends at {end}, which is not after its start at {start}")
    if seconds % 60 == 0 and re.fullmatch(r"[0-9]+:[0-9]+:00", str(end).strip()):
        raise ValueError(
            f"'{end}' may be minutes and seconds that a spreadsheet took for hours and minutes. Write seconds"
        )
    return _tidy(seconds)


def _label(value: Any) -> str:
    if isinstance(value, float) and not value.is_integer():
        raise ValueError(f"{value} is stored as a decimal, in which 1.1 and 1.10 are the same. Write it as text")
    if type(value) not in (str, int, float):
        raise ValueError(f"should be a number or a name, not {str(value)[:60]!r}")
    return str(value).strip().removesuffix(".0")


def _length(value: Any, column: str, fps: float) -> float:
    # Only a clock's times make a span: `8-10` is as likely to mean "about nine seconds".
    if isinstance(value, str) and ":" in value and (span := _SPAN.fullmatch(value.strip())):
        start, end = span.groups()
        return length_between(start, end, _moment(end, column, fps) - _moment(start, column, fps))
    seconds = _moment(value, column, fps)
    return length_between(0, value, seconds) if seconds > 0 else seconds


def _moment(value: Any, column: str, fps: float) -> float:
    text = " ".join(unicodedata.normalize("NFKC", value).split()) if isinstance(value, str) else ""
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds, frames = (float((part or "0").replace(",", ".")) for part in clock.groups())
        return hours * 3600 + minutes * 60 + seconds + frames / fps
    if _GROUPED.fullmatch(text):
        raise ValueError(f"'{text}' could be {re.sub('[.,]', '', text)} or a decimal. Write it with fewer digits")
    number = float(text if _EXPONENT.fullmatch(text) else str(seconds_in(text or value)))
    unit = "seconds" if text[-1:].isalpha() else unit_of(column)
    return number * {"seconds": 1, "milliseconds": 0.001, "minutes": 60, "frames": 1 / fps}[unit]


def _tidy(seconds: float) -> float:
    rounded = round(float(seconds), 3)
    return int(rounded) if rounded.is_integer() else rounded
