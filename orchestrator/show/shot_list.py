"""Reading a shot list or a keyframe prompt file, with every problem listed at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from orchestrator.errors import InputError
from orchestrator.show.document import entries, holders, is_absent, read_json
from orchestrator.show.ids import Order, parse_id
from orchestrator.show.limits import MAX_SHOTS
from orchestrator.show.shot import SPELLINGS, Shot, field_key
from orchestrator.show.table import explain

_KEYFRAME_FIELDS = ("id", "prompt", "character", "asset_ref", "start_frame")


class Spelling:
    """Which field each key stands for. A spelling from `[fields]` outranks the built-in ones."""

    def __init__(self, own: Mapping[str, tuple[str, ...]]) -> None:
        self._built_in = {spelt: name for name, others in SPELLINGS.items() for spelt in (name, *others)}
        self._own = {spelt: name for name, others in own.items() for spelt in others}

    def field(self, key: str) -> str | None:
        spelt = field_key(key)
        return self._own.get(spelt) or self._built_in.get(spelt)

    def pick(self, written: Mapping[str, Any]) -> dict[str, Any]:
        """The known fields under their own names. Raises ValueError if two spellings of one disagree."""
        given = {key: value for key, value in written.items() if not is_absent(value)}
        chosen = {self._own[field_key(key)] for key in given if field_key(key) in self._own}
        keys: dict[str, str] = {}
        for key, value in given.items():
            name = self.field(key)
            if name is None or (name in chosen and field_key(key) not in self._own):
                continue
            if given[keys.setdefault(name, key)] != value:
                raise ValueError(
                    f"'{keys[name]}' and '{key}' differ, and either could be the {name}. "
                    f'Remove one, or choose in orch.toml: [fields] {name} = "{key}"'
                )
        return {name: given[key] for name, key in keys.items()}

    def id_in(self, written: Any) -> Any:
        if not isinstance(written, dict):
            return None
        return self.pick({key: value for key, value in written.items() if self.field(key) == "id"}).get("id")


@dataclass
class ShotList:
    label: str
    #: The sound entries, in film order.
    shots: list[Shot] = field(default_factory=list)
    #: By shot id, as the author wrote them.
    written: dict[str, dict[str, Any]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_shot_list(root: Path, label: str, episode: str, spelling: Spelling, *, keyframes: bool = False) -> ShotList:
    """`label` is the path within the show. A keyframe prompt file's ids may name scenes, and it needs no prompts."""
    try:
        return parse_shot_list(read_json(root / label, label), label, episode, spelling, keyframes=keyframes)
    except InputError as error:
        return ShotList(label, problems=list(error.problems))


def parse_shot_list(
    document: Any, label: str, episode: str, spelling: Spelling, *, keyframes: bool = False
) -> ShotList:
    rows = list(entries(document))
    if not rows and not (keyframes and (holders(document) or not document)):
        raise InputError(
            f"{label} holds no shots. "
            f'It should be {{"shots": [{{"id": "{episode}_scene01_shot01", "prompt": "..."}}]}}; '
            f"`orch episode import {episode} FILE` converts other layouts."
        )
    if len(rows) > MAX_SHOTS:
        raise InputError(f"{label} has {len(rows):,} shots, over the limit of {MAX_SHOTS:,}. Split it into episodes.")
    found = ShotList(label)
    seen: dict[Order, int] = {}
    for number, row in enumerate(rows, 1):
        place = f"entry {number}"
        try:
            if not isinstance(row.fields, dict):
                raise ValueError(f"should be an object with an id and a prompt, not {str(row.written)[:60]!r}")
            if named := parse_id(spelling.id_in(row.fields)):
                place = named.text
                if (first := seen.setdefault(named.order, number)) != number:
                    raise ValueError(f"duplicate id: entries {first} and {number} have the same number. Renumber one.")
                if (keyed := parse_id(row.slot)) and keyed.order != named.order:
                    raise ValueError(f"it is listed under another id, {keyed.text}. Make the two agree.")
            shot = _shot(spelling.pick(row.fields), episode, keyframes)
        except ValidationError as error:
            found.problems += [f"{label}: {place}: {line}" for line in explain(error, Shot)]
        except ValueError as error:
            found.problems.append(f"{label}: {place}: {error}")
        else:
            found.shots.append(shot)
            found.written[shot.id] = row.fields
    found.shots.sort(key=lambda shot: shot.place.order)
    return found


def _shot(fields: dict[str, Any], episode: str, keyframes: bool) -> Shot:
    shot = Shot.model_validate({k: v for k, v in fields.items() if not keyframes or k in _KEYFRAME_FIELDS})
    if shot.place.episode != episode:
        raise ValueError(f"this is {episode}'s list, so ids start with {episode}_. Correct the id or move the shot.")
    if not keyframes and shot.place.is_scene:
        raise ValueError(f"the id names a scene. Add the shot's number, as in {shot.id}_shot01.")
    if not keyframes and not shot.prompt:
        raise ValueError('no prompt. Add one, or name its key in orch.toml: [fields] prompt = "your_key"')
    return shot
