"""Finding the shots in JSON of any shape: a list, an object keyed by id, or either within scenes and episodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from orchestrator.intake.importing.headings import Headings
from orchestrator.intake.importing.numbering import SCENE_LABEL, SHOT_LABEL
from orchestrator.intake.importing.rows import Row, Source, within_limits
from orchestrator.show.cast import fold
from orchestrator.show.document import is_absent, member, read_json
from orchestrator.show.ids import parse_id
from orchestrator.show.shot import field_key

#: Members that hold more than one shot, the surest first.
_LISTS = ("shots", "scenes", "episodes", "shot_list", "storyboard", "clips", "segments", "prompts", "items", "data")
_LABELS = ("scene", "scene_id", "scene_number", "scene_no", "id", "number", "slug", "name", "title")


@dataclass(frozen=True)
class _Setting:
    """What the enclosing objects say of the shots within."""

    place: str
    group: str | None = None
    cells: dict[str, Any] = field(default_factory=dict)


def read_nested(path: Path, headings: Headings) -> Source:
    document, source = read_json(path, path.name), Source()
    walker = _Walker(headings, source)
    source.rows = within_limits(walker.top(document, _Setting(path.name)), path.name)
    return source


class _Walker:
    def __init__(self, headings: Headings, source: Source) -> None:
        self._headings = headings
        self._source = source

    def top(self, document: Any, setting: _Setting) -> Iterator[Row]:
        if isinstance(document, dict) and (lists := self._lists(document)):
            self._source.front = {key: value for key, value in document.items() if key not in lists}
            scene = next((value for name in _LABELS[:4] if _is_label(value := member(document, name))), None)
            setting = replace(setting, group=None if scene is None else str(scene))
            for key in lists:
                yield from self._many(document[key], setting, field_key(key))
        elif isinstance(document, dict) and self._is_shot(document):
            yield self._row(document, setting)
        elif isinstance(document, dict | list):
            yield from self._many(document, setting, "")

    def _lists(self, node: dict[str, Any]) -> list[str]:
        """A shot may have `segments` of its own, but not `shots`."""
        held = {field_key(key): key for key, value in node.items() if isinstance(value, list | dict)}
        sure = [held[name] for name in _LISTS[:3] if name in held]
        return sure or ([] if self._is_shot(node) else [held[name] for name in _LISTS if name in held][:1])

    def _is_shot(self, node: dict[str, Any]) -> bool:
        texts = [key for key, value in node.items() if isinstance(value, str)]
        guesses = {guess for key in texts if (guess := self._headings.guess(key))}
        chosen = self._headings.corrections.get("prompt")
        # A title's `description` does not make a shot of the object that holds the list.
        sure = any(name == "prompt" and (rank < 0 or not any(map(_is_list, node.values()))) for name, rank in guesses)
        return sure or chosen in texts

    def _many(self, node: list[Any] | dict[str, Any], setting: _Setting, kind: str) -> Iterator[Row]:
        if isinstance(node, list):
            for number, item in enumerate(node, 1):
                noun = kind.removesuffix("s") if kind in ("scenes", "episodes") else "entry"
                yield from self._one(item, replace(setting, place=f"{setting.place}, {noun} {number}"), kind, None)
            return
        if kind not in ("scenes", "episodes") and (lists := self._lists(node)):
            yield from self._many(node[lists[0]], setting, field_key(lists[0]))
            return
        keys = list(node) if kind else _keys_of_shots(node)
        self._source.front |= {key: node[key] for key in sorted(node.keys() - set(keys))}
        for key in keys:
            yield from self._one(node[key], replace(setting, place=f"{setting.place}, '{key}'"), kind, key)

    def _one(self, item: Any, setting: _Setting, kind: str, key: str | None) -> Iterator[Row]:
        if is_absent(item) or item == {}:
            return
        if isinstance(item, list):
            yield from self._many(item, replace(setting, group=key or setting.place), "")
        elif not isinstance(item, dict):
            yield self._row({"prompt": item}, setting, key)
        elif lists := self._lists(item):
            inner = self._within(item, lists, setting, kind == "episodes" or "scenes" in map(field_key, lists), key)
            for name in lists:
                yield from self._many(item[name], inner, field_key(name))
        elif key and all(isinstance(value, dict) for value in item.values()):
            yield from self._many(item, replace(setting, group=key), "shots")
        else:
            yield self._row(item, replace(setting, group=setting.place) if kind == "scenes" else setting, key)

    def _within(
        self, node: dict[str, Any], lists: list[str], setting: _Setting, is_episode: bool, key: str | None
    ) -> _Setting:
        names = ("episode", "episode_id", "id", "number") if is_episode else _LABELS
        label = next((str(value) for name in names if _is_label(value := member(node, name))), key)
        if is_episode:
            return replace(setting, cells=setting.cells | ({"episode": label} if label else {}))
        own = {f"scene_{name}": value for name, value in node.items() if name not in lists and str(value) != label}
        own = {name if self._headings.guess(name) is None else f"source_{name}": value for name, value in own.items()}
        return replace(setting, group=label or setting.place, cells=setting.cells | own)

    def _row(self, written: dict[str, Any], setting: _Setting, key: str | None = None) -> Row:
        has_id = any(self._headings.spelling.field(name) == "id" for name in written)
        keyed = {} if key is None or has_id else {"id": key}
        return Row(
            setting.place, keyed | written | {k: v for k, v in setting.cells.items() if k not in written}, setting.group
        )


def _keys_of_shots(node: dict[str, Any]) -> list[str]:
    """Those that are numbered, or else whatever could hold shots. The rest are titles and notes."""
    numbered = [key for key in node if parse_id(key) or SHOT_LABEL.fullmatch(fold(key)) or SCENE_LABEL.match(fold(key))]
    return numbered or [key for key, value in node.items() if _is_list(value) or isinstance(value, dict)]


def _is_label(value: Any) -> bool:
    return isinstance(value, str | int | float) and not is_absent(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)
