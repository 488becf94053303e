"""The cut, as assembly and the exports need it. Paths are relative to `Edit.root`, with forward slashes."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from orchestrator.show.film import FilmSettings, Transition
from orchestrator.store.results import GateResult


class Event(BaseModel):
    """One shot in the cut."""

    model_config = ConfigDict(frozen=True)

    shot: str
    scene: str
    #: The length asked for, which a slate takes.
    duration: float
    #: None for a shot that a draft lacks: it gets a slate with `slate` as its words.
    result: GateResult | None
    slate: str = ""
    #: The untouched take.
    take: str | None = None
    #: Changes whenever the bytes of `finished.clip` would.
    signature: str = ""
    #: It opens on the last frame of the event before, which the film shows once.
    continuous: bool = False
    #: A fade is from or to black. A dissolve is with the neighbour on that side, and either of the two may ask for it.
    transition_in: Transition | None = None
    transition_out: Transition | None = None
    dialogue: str = ""
    #: The shot's audio policy is `silent`.
    muted: bool = False
    previs: bool = False


class Edit(BaseModel):
    model_config = ConfigDict(frozen=True)

    root: Path
    episode: str
    width: int
    height: int
    fps: float
    settings: FilmSettings
    events: tuple[Event, ...]
