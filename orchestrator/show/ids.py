"""Shot ids, which give episode, scene and order."""

import re
from typing import NamedTuple

EPISODE = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_ID = re.compile(
    rf"({EPISODE.pattern}?)[_ -]scene[_ -]?([0-9]{{1,6}})(?:[_ -]shot[_ -]?([0-9]{{1,6}})([a-z]?))?",
)
_IN_NAME = re.compile(r"[_ -]scene[_ -]?([0-9]{1,6})[_ -]shot[_ -]?([0-9]{1,6})([a-z](?![a-z0-9]))?")

#: Scene number, shot number and the letter of an inserted shot. It sorts in film order.
Order = tuple[int, int, str]


class ShotId(NamedTuple):
    """The id of a shot, or of a whole scene, whose `order` then has shot number -1."""

    text: str
    episode: str
    scene: str
    order: Order

    @property
    def is_scene(self) -> bool:
        return self.order[1] < 0


def parse_id(typed: object) -> ShotId | None:
    match = _ID.fullmatch(typed.strip().lower()) if isinstance(typed, str) else None
    if match is None:
        return None
    episode, scene, shot, letter = match.groups()
    scene_id = f"{episode}_scene{scene}"
    if shot is None:
        return ShotId(scene_id, episode, scene_id, (int(scene), -1, ""))
    return ShotId(f"{scene_id}_shot{shot}{letter}", episode, scene_id, (int(scene), int(shot), letter))


def order_in_name(name: str, episode: str) -> Order | None:
    """Which of the episode's shots a file is named after."""
    name = name.lower()
    match = _IN_NAME.search(name)
    if match is None or not re.search(rf"(?<![a-z0-9]){re.escape(episode)}$", name[: match.start()]):
        return None
    return int(match[1]), int(match[2]), match[3] or ""
