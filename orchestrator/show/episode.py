"""An episode as written: its shots, keyframe prompts and pictures, checked against the cast and the disk."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.show.cast import Cast
from orchestrator.show.ids import Order
from orchestrator.show.paths import comparable, inside_show, locate
from orchestrator.show.pictures import Picture
from orchestrator.show.settings import FILE
from orchestrator.show.shot import Shot
from orchestrator.show.shot_list import ShotList


@dataclass
class Episode:
    name: str
    cast: Cast
    shots: list[Shot]
    #: Entries of the keyframe prompt file. A scene's has shot number -1.
    keyframes: dict[Order, Shot] = field(default_factory=dict)
    #: By path as it was typed.
    pictures: dict[str, Picture] = field(default_factory=dict)
    #: The folder of portraits. A picture there is of somebody, whether or not the cast lists it.
    portrait_folder: str = ""
    #: Whatever forbids rendering. Entries and pictures that have a problem are left out above.
    problems: list[str] = field(default_factory=list)

    def require_sound(self) -> None:
        if self.problems:
            raise InputError(*self.problems)


def gather(
    name: str,
    root: Path,
    cast: Cast,
    shots: ShotList,
    keyframes: ShotList,
    read_picture: Callable[[str], Picture],
    portrait_folder: str,
) -> Episode:
    """`read_picture` takes a path within the show, and raises ValueError unless a picture is there."""
    episode = Episode(name, cast, [], portrait_folder=portrait_folder, problems=shots.problems + keyframes.problems)
    portraits = [path for character in cast.characters.values() for path in character.portraits]

    def see(typed: str | None, place: str) -> None:
        if typed is None or typed in episode.pictures:
            return
        try:
            episode.pictures[typed] = _picture(root, typed, portraits, read_picture)
        except ValueError as error:
            episode.problems.append(f"{place}: {error}.")

    def sound(listed: ShotList) -> Iterable[Shot]:
        for shot in listed.shots:
            place = f"{listed.label}: {shot.id}"
            see(shot.asset_ref, f"{place}: asset_ref")
            see(shot.start_frame, f"{place}: start_frame")
            strangers = _strangers(shot, cast)
            episode.problems += [f"{place}: {problem}" for problem in strangers]
            if not strangers:
                yield shot

    for key, character in cast.characters.items():
        for portrait in character.portraits:
            see(portrait, f"{FILE}: characters.{key}.portraits")
    episode.shots = list(sound(shots))
    episode.keyframes = {entry.place.order: entry for entry in sound(keyframes)}
    return episode


def _picture(root: Path, typed: str, portraits: list[str], read_picture: Callable[[str], Picture]) -> Picture:
    path = inside_show(typed, root)
    # People often give a portrait by its file name alone.
    namesakes = {known for known in portraits if comparable(known.rpartition("/")[2]) == comparable(path)}
    path = locate(root, namesakes.pop() if len(namesakes) == 1 and not (root / path).exists() else path)
    try:
        return read_picture(path)
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None


def _strangers(shot: Shot, cast: Cast) -> list[str]:
    problems = []
    for name in dict.fromkeys(filter(None, (shot.character, *shot.characters))):
        try:
            cast.find(name)
        except ValueError as error:
            problems.append(str(error))
    return problems
