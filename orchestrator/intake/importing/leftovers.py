"""What an import did not read, and what leaving it will cost."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from orchestrator.intake.importing.cells import Cells, Mapping
from orchestrator.intake.importing.values import files_in, is_words, sample, word_count
from orchestrator.intake.importing.vocabulary import concepts
from orchestrator.show.paths import CLIP_SUFFIXES, SOUND_SUFFIXES

HARMLESS = "Nothing that orch makes depends on it."
_UNTOLD = "The video model is not told this."
#: The first whose concepts the heading has one of: what is lost, and the field that would take it.
_COSTS = (
    ({"note", "status", "setup", "output", "id", "number", "name", "rate", "count"}, HARMLESS, None),
    ({"avoid"}, "The video model is not told to avoid this.", "avoid"),
    ({"narration", "script", "voice"}, "It is neither spoken nor subtitled.", "narration"),
    ({"dialogue", "speaker"}, "It is neither spoken nor subtitled.", "dialogue"),
    ({"overlay", "subtitle", "text"}, "It is not shown on the screen.", "subtitle"),
    ({"music"}, "No music is laid: `music` takes a sound file.", None),
    ({"sound", "effects", "ambience"}, "These sounds are not asked for.", "prompt"),
    ({"transition"}, "The join plays as a cut.", None),
    ({"last"}, "The shot is not aimed at this last frame.", "prompt"),
    ({"picture", "frame"}, "No first frame is made from it.", "still_prompt"),
    ({"character", "subject"}, "No portrait is chosen by it, and the video model is not told it.", "prompt"),
    ({"prompt", "video", "motion", "description", "visual", "action", "summary", "camera", "mood"}, _UNTOLD, "prompt"),
    ({"style", "location", "prop", "kind"}, _UNTOLD, "prompt"),
)


@dataclass(frozen=True)
class Leftover:
    #: A column, or something that stood beside the shots.
    name: str
    #: How many shots have it. None beside the shots.
    shots: int | None
    sample: str
    cost: str


def in_rows(rows: Iterable[Cells], mapping: Mapping) -> list[Leftover]:
    values: dict[str, list[Any]] = defaultdict(list)
    for row in rows:
        for column, value in row.unread().items():
            values[column].append(value)
    read_as = {part: f for f, columns in mapping.items() for column in columns for part in column.split(" + ")}
    found = []
    for column, (first, *rest) in values.items():
        cost = _partly_read(read_as[column]) if column in read_as else _cost(column, first, mapping)
        found.append(Leftover(column, 1 + len(rest), sample(first), cost))
    return found


def beside_rows(front: dict[str, Any]) -> list[Leftover]:
    found = []
    for name, value in front.items():
        harmless = concepts(name) & _COSTS[0][0] or word_count(value) < 6
        found.append(Leftover(name, None, sample(value), HARMLESS if harmless else "No prompt is told this."))
    return found


def _partly_read(field: str) -> str:
    if field in ("start_frame", "end_frame", "music", "ambience", "narration_file", "footage"):
        return "The shot does not use it: no such file is in the show, or the shot is not one that takes it."
    if field in ("dialogue", "narration", "sound"):
        return "Only the spoken words are read. The video model is not told the sounds and directions."
    if field == "asset_ref":
        return "A shot takes one reference. List the others in orch.toml as portraits, sheets or pictures."
    if field == "screen_text":
        return "It is not shown on the screen. Map it to subtitle to show it, or to expected_text to have it drawn."
    if field in ("character", "characters"):
        return "Only the names are read."
    return HARMLESS if field in ("method", "status", "speaker") else "It is not used in these shots."


def _cost(column: str, value: Any, mapping: Mapping) -> str:
    said = concepts(column)
    if files_in(value):
        return f'The picture is not sent. To start from it, add --map "start_frame={column}".'
    if files_in(value, CLIP_SUFFIXES):
        return f'The clip is not used, and a take is bought. To use it, add --map "footage={column}".'
    if files_in(value, SOUND_SUFFIXES):
        return f'The sound is not used. To use it, add --map "narration_file={column}", or music.'
    if not is_words(value):
        timed = said & {"duration", "time", "timecode", "seconds", "frame"}
        unmet = timed and not {"duration", "frames", "start", "end"} & mapping.keys()
        return f'Each shot is bought at 10 s. If it is a length, add --map "duration={column}".' if unmet else HARMLESS
    unknown = (_UNTOLD, "prompt") if word_count(value) > 2 else (HARMLESS, None)
    cost, field = next(((cost, field) for wanted, cost, field in _COSTS if wanted & said), unknown)
    if field is None:
        return cost
    joined = [mapping[field][0].replace(" + ", "+"), column] if field == "prompt" else [column]
    return f'{cost} To use it, add --map "{field}={"+".join(joined)}".'
