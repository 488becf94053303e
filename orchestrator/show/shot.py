"""One entry of a shot list or of the keyframe prompt file."""

import re
import unicodedata
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from critic.brief import AudioPolicy
from critic.kinds import ALLOWABLE
from orchestrator.errors import suggest
from orchestrator.show.film import Transition
from orchestrator.show.ids import ShotId, parse_id
from orchestrator.show.limits import MAX_PROMPT_LENGTH, MAX_SHOT_SECONDS
from orchestrator.show.table import lowered

#: Each field's other spellings.
SPELLINGS: dict[str, tuple[str, ...]] = {
    "id": ("shot_id",),
    "prompt": ("video_prompt", "motion_prompt", "muse_prompt"),
    "character": ("character_anchor", "anchor"),
    "characters": (),
    "asset_ref": ("character_asset_ref", "reference_image"),
    "start_frame": (),
    "duration": ("seconds", "dur", "duration_sec", "duration_seconds"),
    "take_type": (),
    "allow": (),
    "audio": (),
    "dialogue": (),
    "expected_text": (),
    "transition_in": (),
    "transition_out": (),
}
_SECONDS = r"([0-9]+(?:\.[0-9]+|,[0-9]{1,2})?|\.[0-9]+)\s*(?:s|secs?|seconds?|giây)?"


class TakeType(StrEnum):
    CINEMATIC_CUT = "CINEMATIC_CUT"
    CONTINUOUS_TAKE = "CONTINUOUS_TAKE"


@lru_cache(maxsize=4096)
def field_key(typed: str) -> str:
    """`Shot ID`, `shot-id` and `shotId` are all `shot_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", typed).strip())
    return re.sub(r"[\s_-]+", "_", spaced.casefold())


def seconds_in(typed: Any) -> Any:
    if isinstance(typed, int | float) and not isinstance(typed, bool):
        return typed
    if isinstance(typed, str) and (match := re.fullmatch(_SECONDS, typed.strip().lower())):
        return float(match[1].replace(",", "."))
    raise ValueError(f'should be seconds, as in 10 or "10s", not {str(typed)[:60]!r}')


def _split(typed: Any) -> Any:
    return [part for part in re.split(r"[,;|]", typed) if part.strip()] if isinstance(typed, str) else typed


def _finding_kind(typed: str) -> str:
    kind = field_key(typed)
    if kind not in ALLOWABLE:
        raise ValueError(f"'{typed}' is not a finding that can be allowed. {suggest(kind, ALLOWABLE)}")
    return kind


def _transition(typed: Any) -> Any:
    if not isinstance(typed, str):
        return typed
    match = re.fullmatch(rf"(cut|none|fade|dissolve)(?:[ _-](?:in|out))?(?:\s+{_SECONDS})?", typed.strip().lower())
    if match is None:
        raise ValueError(
            f'should be "cut", "fade" or "dissolve", with seconds if wanted ("fade 2s"), not {typed[:60]!r}'
        )
    if match[1] in ("cut", "none"):
        return None
    return {"kind": match[1]} | ({"seconds": seconds_in(match[2])} if match[2] else {})


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))


Text = Annotated[str, Field(max_length=MAX_PROMPT_LENGTH), AfterValidator(_tidy)]
Allowed = Annotated[tuple[Annotated[str, AfterValidator(_finding_kind)], ...], BeforeValidator(_split)]


class Shot(BaseModel):
    model_config = ConfigDict(
        frozen=True, str_strip_whitespace=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    id: str
    """Gives episode, scene and order, as in ep01_scene09_shot04."""
    prompt: Text = ""
    character: str | None = None
    """A key, name or alias from the cast; `none` for scenery and objects."""
    characters: Annotated[tuple[str, ...], BeforeValidator(_split)] = ()
    """Everyone in the shot, the anchor first."""
    asset_ref: str | None = None
    """Which of the character's portraits to use."""
    start_frame: str | None = None
    """A prepared picture to start from."""
    duration: Annotated[float, BeforeValidator(seconds_in)] = Field(10.0, ge=0.1, le=MAX_SHOT_SECONDS)
    """Seconds."""
    take_type: TakeType | None = None
    """CINEMATIC_CUT forces a cut; CONTINUOUS_TAKE keeps a chain when someone enters."""
    allow: Allowed = ()
    """Finding kinds that are intended here."""
    audio: Annotated[AudioPolicy, BeforeValidator(lowered)] = "any"
    dialogue: Text = ""
    """The spoken line, for the prompt and the subtitles."""
    expected_text: Text = ""
    """Words that the shot should show on screen."""
    transition_in: Annotated[Transition | None, BeforeValidator(_transition)] = None
    """`fade` from black or `dissolve` from the shot before, with seconds if wanted: "dissolve 0.5s"."""
    transition_out: Annotated[Transition | None, BeforeValidator(_transition)] = None
    """`fade` to black or `dissolve` into the next shot."""

    @field_validator("id")
    @classmethod
    def _well_formed(cls, typed: str) -> str:
        if (parsed := parse_id(typed)) is None:
            raise ValueError(f"should look like ep01_scene09_shot04, not {typed[:60]!r}")
        return parsed.text

    @field_validator("take_type", mode="before")
    @classmethod
    def _any_case(cls, typed: Any) -> Any:
        return field_key(typed).upper() if isinstance(typed, str) else typed

    @cached_property
    def place(self) -> ShotId:
        parsed = parse_id(self.id)
        assert parsed is not None
        return parsed
