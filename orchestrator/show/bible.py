"""The bible: what stays the same from shot to shot, so that no prompt has to repeat it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["character", "location", "prop"]


@dataclass(frozen=True)
class Entry:
    """A character, a location or a prop."""

    kind: Kind
    name: str
    description: str = ""
    #: A character's sheets, or the pictures of a location or prop, as paths within the show.
    pictures: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bible:
    """The part of the show's bible that one shot needs."""

    style: str = ""
    avoid: str = ""
    #: The characters, the anchor first; then the location; then the props.
    entries: tuple[Entry, ...] = ()
