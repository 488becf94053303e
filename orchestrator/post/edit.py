"""The cut, as assembly and the exports need it. Paths are relative to `Edit.root`, with forward slashes."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from orchestrator.post.finished import Finished


class FilmSettings(BaseModel):
    """The `[film]` table."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    loudness: float = Field(-16.0, ge=-70, le=-5)
    """Integrated loudness in LUFS."""
    true_peak: float = Field(-1.0, ge=-9, le=0)
    """The ceiling in dBTP."""
    music: str | None = None
    """A sound file laid under the whole film."""
    music_level: float = Field(-6.0, ge=-40, le=10)
    """How loud the music is between the shots' own sounds, in LU against them."""
    music_duck: float = Field(9.0, ge=0, le=40)
    """How many dB the music drops while a shot is heard."""
    crf: int = Field(18, ge=1, le=40)
    """x264's quality: lower is better and larger."""
    preset: Literal["ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower"] = "faster"
    """x264's effort: slower gives a smaller file."""


class Transition(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Literal["fade", "dissolve"]
    seconds: float = Field(1.0, gt=0, le=30)


class Event(BaseModel):
    """One shot in the cut."""

    model_config = ConfigDict(frozen=True)

    shot: str
    scene: str
    #: The length asked for, which a slate takes.
    duration: float
    #: None for a shot that a draft lacks: it gets a slate with `slate` as its words.
    finished: Finished | None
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
