"""What a take was meant to be."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

AudioPolicy = Literal["any", "required", "silent"]


class Brief(BaseModel):
    """Whatever is left out is not checked, so `Brief()` suits a clip about which nothing is known."""

    model_config = ConfigDict(frozen=True)

    shot_id: str = ""
    prompt: str = ""
    dialogue: str = ""
    duration: float | None = None
    #: Width and height. Only the shape is compared.
    size: tuple[int, int] | None = None
    #: Finding kinds that are intended.
    allow: tuple[str, ...] = ()
    audio: AudioPolicy = "any"
    #: Words that the shot should show on screen.
    expected_text: str = ""
    #: The picture that the first frame must match: a tail or a prepared start frame, never a portrait.
    start_frame: Path | None = None
    #: Whether `start_frame` is the previous shot's tail.
    continuous: bool = False
    #: Everyone in the shot by name, the anchor first.
    portraits: dict[str, Path] = {}
