"""The `[critic]` table."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from critic.verdict import Score

#: Raised when the gates change enough that rejected takes deserve another look.
CRITIC_VERSION = 1

TierName = Literal["antigravity", "genai", "local", "heuristic"]


class CriticSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    tiers: tuple[TierName, ...] = ("antigravity", "genai", "heuristic")
    """Tried in order. Measurement always runs first."""
    threshold: Score = 0.8
    """The least score that passes."""
    require_model: bool = False
    """Hold a take for review unless a model has judged it."""
    rubric: str | None = None
    """A text file of the show's own rules, added to the models' rubric."""
    read_text: bool = False
    """Read burned-in text with Tesseract."""
    match_cuts: bool = False
    """Match colour across the cuts of a scene as well as along its chains."""
