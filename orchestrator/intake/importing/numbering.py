"""Shot ids from whatever a list has: whole ids, scene and shot numbers, names, or only its order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from orchestrator.errors import InputError
from orchestrator.show.cast import fold
from orchestrator.show.ids import parse_id

_SCENE = r"(?:scene|scn|sc|s|phan_canh|canh|c)_?"
_SHOT = r"(?:shot|sh|canh_quay|clip)_?"
#: These match folded text, in which every run of punctuation is one underscore.
SCENE_LABEL = re.compile(rf"(?:(?:ep|tap)_?[0-9]+_)?(?:{_SCENE})?([0-9]{{1,6}})(?:$|_(?![0-9]))")
SHOT_LABEL = re.compile(
    rf"(?:(?:ep?|tap)_?(?P<episode>[0-9]{{1,6}})_?(?=[a-z]))?"
    rf"(?:(?:{_SCENE})?(?P<scene>[0-9]{{1,6}})(?:_|(?=sh|s[0-9])))?"
    rf"(?:{_SHOT}|s)?(?P<shot>[0-9]{{1,6}})(?P<letter>[a-z]?)"
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|thg ?[0-9]+)"
_DATE = re.compile(
    rf"[0-9]+[-/ ]{_MONTH}(?:[-/ ][0-9]+)?|{_MONTH}-[0-9]+|[0-9]+/[0-9]+|[0-9]+([-/.])[0-9]+\1[0-9]+(?: .*)?|-[0-9]+",
    re.IGNORECASE,
)


@dataclass
class Slug:
    """What a row says of its place in the film."""

    place: str
    id: str | None = None
    episode: str | None = None
    scene: str | None = None
    shot: str | None = None
    #: The scene that it sits in, for when it names none.
    group: str | None = None


@dataclass(frozen=True)
class _Numbers:
    scene: int | None
    shot: int
    letter: str


def other_episode(slug: Slug, episode: str) -> str | None:
    """The episode that the row is of, if it is plainly another."""
    if named := parse_id(slug.id) or parse_id(slug.shot):
        return None if named.episode == episode else named.episode
    own, label = re.search(r"[0-9]+$", episode), SHOT_LABEL.fullmatch(fold(slug.id or ""))
    said = re.fullmatch(r"(?:episode|ep|e|tap)?_?([0-9]{1,6})", fold(slug.episode or ""))
    number = said[1] if said else label["episode"] if label else None
    return f"episode {int(number)}" if own and number and int(number) != int(own[0]) else None


def assign_ids(slugs: Sequence[Slug], episode: str, notes: list[str]) -> list[str]:
    numbers = [_numbers(slug) for slug in slugs]
    if problems := _dates(slugs) or _unnumbered(slugs, numbers):
        raise InputError(*problems)
    if not all(numbers):
        notes.append("Shots that have no number were numbered in the order given.")
    ids, counts, first = [], Counter[int](), dict[_Numbers, Slug]()
    for slug, found, scene in zip(slugs, numbers, _scenes(slugs, numbers, notes), strict=True):
        counts[scene] += 1
        full = _Numbers(scene, found.shot, found.letter) if found else _Numbers(scene, counts[scene], "")
        written = parse_id(slug.id) or parse_id(slug.shot)
        made = f"{episode}_scene{scene:02}_shot{full.shot:02}{full.letter}"
        ids.append(written.text if written and not written.is_scene else made)
        if first.setdefault(full, slug) is not slug:
            problems.append(f"{slug.place}: duplicate: {first[full].place} is {made} too. Renumber one.")
        problems += _quarrels(slug, full) if found and found.scene is not None else ()
    if problems:
        raise InputError(*problems)
    return ids


def _dates(slugs: Sequence[Slug]) -> list[str]:
    cure = "is no scene or shot number; a spreadsheet may have made a date of one. Type it again, as text"
    texts = ((slug.place, text) for slug in slugs for text in (slug.id, slug.scene, slug.shot) if text)
    return [f"{place}: '{text}' {cure}." for place, text in texts if _DATE.fullmatch(text)]


def _unnumbered(slugs: Sequence[Slug], numbers: Sequence[_Numbers | None]) -> list[str]:
    """Either all of a group's rows have a number, or none has."""
    numbered = {slug.group for slug, found in zip(slugs, numbers, strict=True) if found}
    cure = "Give it one, or number all the shots in order with --map id= --map shot="
    return [
        f"{slug.place}: no id or shot number can be read in '{slug.id or slug.shot or ''}'. {cure}"
        for slug, found in zip(slugs, numbers, strict=True)
        if found is None and slug.group in numbered
    ]


def _numbers(slug: Slug) -> _Numbers | None:
    """An id that gives scene and shot, else the shot's number, else a plain id."""
    found = [numbers for text in (slug.id, slug.shot) if text and (numbers := _parsed(text))]
    return next((numbers for numbers in found if numbers.scene is not None), found[-1] if found else None)


def _parsed(text: str) -> _Numbers | None:
    if named := parse_id(text):
        return None if named.is_scene else _Numbers(*named.order)
    match = SHOT_LABEL.fullmatch(fold(text))
    if match is None:
        return None
    return _Numbers(int(match["scene"]) if match["scene"] else None, int(match["shot"]), match["letter"])


def _scene_number(label: str | None) -> int | None:
    if named := parse_id(label):
        return named.order[0]
    match = SCENE_LABEL.match(fold(label or ""))
    return int(match[1]) if match else None


def _quarrels(slug: Slug, numbers: _Numbers) -> list[str]:
    scene = _scene_number(slug.scene)
    if scene in (None, numbers.scene):
        return []
    return [f"{slug.place}: its id says scene {numbers.scene}, not {scene}. Make the two agree, or --map scene="]


def _scenes(slugs: Sequence[Slug], numbers: Sequence[_Numbers | None], notes: list[str]) -> list[int]:
    own = [found.scene if found else None for found in numbers]
    if None not in own:
        return [scene or 0 for scene in own]
    labels, carried = list[str](), False
    for index, (slug, scene) in enumerate(zip(slugs, own, strict=True)):
        follows = index > 0 and slugs[index - 1].group == slug.group
        label = slug.scene if scene is None else str(scene)
        carried |= follows and not label and bool(slugs[index - 1].scene)
        labels.append(label or (labels[-1] if follows else slug.group or ""))
    if carried:
        notes.append("A row with no scene was put in the scene above it.")
    if not any(labels):
        notes.append("No scenes were found, so all is scene 1, where one character's shots continue each other.")
    given = [_scene_number(label) for label in labels]
    if None not in given:
        return [scene or 0 for scene in given]
    runs = [list(run) for _, run in groupby(labels, fold)]
    if any(labels):
        named = ", ".join(f"{number} is '{run[0][:40]}'" for number, run in enumerate(runs[:5], 1))
        notes.append(f"Scenes are numbered in the order given: {named}{', and so on' if len(runs) > 5 else ''}.")
    return [number for number, run in enumerate(runs, 1) for _ in run]
