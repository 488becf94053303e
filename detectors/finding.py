"""What a detector reports."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Severity = Literal["error", "warning", "info"]

PICTURE_KINDS = (
    "cut",
    "dissolve",
    "fade_in",
    "fade_out",
    "black",
    "frozen",
    "flicker",
    "letterbox",
    "burned_text",
    "watermark",
)


class Finding(BaseModel):
    """Frames are zero-based and the span is inclusive. A cut sits on the first frame of the new shot."""

    model_config = ConfigDict(frozen=True)

    kind: str
    start_frame: int
    end_frame: int
    severity: Severity
    message: str
    #: x, y, width and height in displayed pixels: where the text is, or for `letterbox` the picture inside the bars.
    box: tuple[int, int, int, int] | None = None
    #: The words, when they were read.
    text: str | None = None
    #: The figures behind the finding.
    measures: dict[str, float] = {}
