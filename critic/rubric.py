"""What a model is asked about a take, and what counts as an answer."""

import io
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from critic.brief import Brief
from critic.services.calls import redact
from critic.verdict import Score

CRITERIA = ("identity", "prompt_adherence", "anatomy_and_physics", "continuity")
MAX_PORTRAITS = 6
MAX_SENTENCES = 5
_PICTURE_SIDE = 1280
_MAX_RULES_BYTES = 20_000


class Unfit(Exception):
    """A tier cannot be shown this take. Nothing was sent."""


class BadReply(Exception):
    """The model answered, but not with a verdict on this take."""


class Opinion(BaseModel):
    """A model's reply."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    faults: tuple[str, ...] = ()
    identity: Score | None = None
    prompt_adherence: Score | None = None
    anatomy_and_physics: Score | None = None
    continuity: Score | None = None
    approved: bool
    retake_notes: tuple[str, ...] = ()

    @field_validator("faults", "retake_notes")
    @classmethod
    def _tidy(cls, said: tuple[str, ...]) -> tuple[str, ...]:
        """Few, short and each once: they go into the next prompt, and a small model repeats itself."""
        return tuple(filter(None, dict.fromkeys(map(redact, said))))[:MAX_SENTENCES]

    @property
    def scores(self) -> dict[str, float]:
        return {name: score for name in CRITERIA if (score := getattr(self, name)) is not None}


def load_rubric(rules: Path | None) -> str:
    """The built-in rubric, followed by the show's own rules."""
    rubric = files("critic").joinpath("rubric.md").read_text(encoding="utf-8")
    if rules is None:
        return rubric
    try:
        if rules.stat().st_size > _MAX_RULES_BYTES:
            raise ValueError(f"{rules}: the rubric is sent with every take; keep it under {_MAX_RULES_BYTES:,} bytes.")
        own = rules.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(f"{rules}: {error.strerror}. Correct `rubric` under [critic], or remove it.") from None
    except UnicodeDecodeError:
        raise ValueError(f"{rules}: the rubric is not UTF-8 text. Save it as UTF-8.") from None
    return f"{rubric}\nThis show's own rules follow. Count a breach under the nearest criterion asked.\n\n{own}"


@dataclass(frozen=True)
class Question:
    """One take, with all that a model is told about it."""

    clip: Path
    seconds: float
    brief: Brief
    rubric: str
    threshold: float
    #: The portraits and the previous tail, each a JPEG with the label that goes before it.
    pictures: tuple[tuple[str, bytes], ...]

    @classmethod
    def about(cls, clip: Path, brief: Brief, rubric: str, threshold: float) -> Self:
        from detectors.video import probe

        pictures = [(f"Portrait of {name}:", path) for name, path in brief.portraits.items()][:MAX_PORTRAITS]
        if brief.continuous and brief.start_frame:
            pictures.append(("The last frame of the previous shot:", brief.start_frame))
        shown = tuple((label, _shrunk(path)) for label, path in pictures)
        return cls(clip, probe(clip).seconds, brief, rubric, threshold, shown)

    @property
    def criteria(self) -> tuple[str, ...]:
        """Only those that the model is given something to judge by."""
        brief = self.brief
        grounds = (brief.portraits, brief.prompt, True, brief.continuous and brief.start_frame)
        return tuple(name for name, ground in zip(CRITERIA, grounds, strict=True) if ground)

    @property
    def text(self) -> str:
        lines = [f"The take lasts {self.seconds:.1f} seconds."]
        if self.brief.prompt:
            lines.append(f"Its prompt was: {self.brief.prompt}")
        if self.brief.dialogue:
            lines.append(f"Its dialogue is: {self.brief.dialogue}")
        lines.append(
            f"Answer in JSON with faults, {', '.join(self.criteria)}, approved and retake_notes. "
            f"Set approved to true exactly when every score is at least {self.threshold:g}."
        )
        return "\n".join(lines)

    @property
    def schema(self) -> dict[str, Any]:
        """Flat, as each service takes a different part of JSON Schema. Faults come first, to ground the scores."""
        sentences = {"type": "array", "items": {"type": "string"}, "maxItems": MAX_SENTENCES}
        properties = {
            "faults": sentences,
            **{name: {"type": "number", "minimum": 0, "maximum": 1} for name in self.criteria},
            "approved": {"type": "boolean"},
            "retake_notes": sentences,
        }
        return {"type": "object", "properties": properties, "required": list(properties)}

    def read(self, reply: str) -> Opinion:
        """Raises BadReply unless the reply is whole, in range and of one mind."""
        if not reply.strip():
            raise BadReply("the reply was empty")
        try:
            opinion = Opinion.model_validate_json(reply)
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"][:1])
            raise BadReply(f"the reply was not a verdict ({place}{first['msg']})") from None
        if missing := [name for name in self.criteria if name not in opinion.scores]:
            raise BadReply(f"the reply gave no score for {', '.join(missing)}")
        opinion = opinion.model_copy(update={name: None for name in CRITERIA if name not in self.criteria})
        lowest = min(opinion.scores.values())
        if opinion.approved != (lowest >= self.threshold):
            said = "approved" if opinion.approved else "rejected"
            raise BadReply(f"the reply contradicted itself: {said}, with a lowest score of {lowest:g}")
        return opinion


def _shrunk(picture: Path) -> bytes:
    """As an upright JPEG: a portrait may be in any format, and far larger than a model can use."""
    from PIL import Image, ImageOps

    with Image.open(picture) as original:
        small = ImageOps.exif_transpose(original).convert("RGB")
    small.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    file = io.BytesIO()
    small.save(file, "JPEG", quality=92)
    return file.getvalue()
