"""The `[critic.scan.text]` table."""

from pydantic import BaseModel, ConfigDict, Field


class TextSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    enabled: bool = True
    """Look for captions and watermarks."""
    language: str = "eng"
    """What Tesseract reads in: its own codes (`vie`, `vie+eng`) or two-letter ones (`vi`)."""
    min_contrast: int = Field(default=60, ge=20, le=200)
    """How far strokes must stand out from what is beside them, in luma levels."""
    min_seconds: float = Field(default=0.3, gt=0)
    """Briefer text is passed over, unless it is on the first or last frame."""
    max_pause: float = Field(default=1.0, ge=0)
    """Captions that follow one another within this many seconds make one finding."""
