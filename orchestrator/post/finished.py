"""A take as it leaves the gate, and the order to bring it there. Paths are relative to the show, with forward slashes."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from critic.brief import Brief
from critic.settings import CriticSettings
from critic.verdict import VideoCriticVerdict


class Recipe(BaseModel):
    """Repairs over the untouched take. The empty recipe uses it whole."""

    model_config = ConfigDict(frozen=True)

    #: Frames dropped from the head and from the tail.
    trim_head: int = 0
    trim_tail: int = 0

    @property
    def only_trims(self) -> bool:
        """Whether an editor can get the same picture from the untouched take."""
        return True


class Tail(BaseModel):
    model_config = ConfigDict(frozen=True)

    #: In the untouched take.
    index: int
    path: str


class Finished(BaseModel):
    model_config = ConfigDict(frozen=True)

    #: On `clip`, after any repair.
    verdict: VideoCriticVerdict
    #: On the untouched take, when a repair was made.
    before_repair: VideoCriticVerdict | None = None
    recipe: Recipe = Recipe()
    #: The names of the repairs made, such as TRIM_STATIC and APPLY_COLOR_MATCH.
    repairs: tuple[str, ...] = ()
    #: What goes into the film: the repaired file, or the take itself. The figures below describe it.
    clip: str
    frames: int = 0
    fps: float = 0.0
    seconds: float = 0.0
    width: int = 0
    height: int = 0
    has_sound: bool = False
    #: The last frame of `clip`. None for a rejected take.
    tail: Tail | None = None


class Finishing(BaseModel):
    """Safe to repeat, and to send to another machine that mounts the show."""

    model_config = ConfigDict(frozen=True)

    root: Path
    take: str
    digest: str
    #: Its paths are relative to `root` too.
    brief: Brief
    settings: CriticSettings
    #: The shot that this one continues.
    previous: Finished | None = None
    #: The scene's first shot, when the show matches colour across cuts.
    scene_opener: Finished | None = None
    #: A person approved it as it is: judge it, repair nothing, and take the tail whatever the verdict.
    whole: bool = False
    #: Where a repaired clip goes, and the stem of its name.
    repair_folder: str
    repair_stem: str
    #: Tails go in a folder of their own beneath this one.
    tail_folder: str
