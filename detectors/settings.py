"""Every threshold of the scan. Levels are full-range luma, from 0 to 255."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Level = Annotated[float, Field(ge=0, le=255)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(gt=0)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class BlackSettings(_Table):
    level: Level = 15
    """A pixel under this is dark."""
    share: Share = 0.98
    """A frame with this share of dark pixels is nominated."""
    structure: Level = 2.0
    """A nominated frame is black when its luma has a standard deviation under this."""


class FreezeSettings(_Table):
    motion: Level = 1.0
    """A frame whose mean difference from the one before is under this is nominated."""
    local_motion: Level = 3.0
    """A nominated frame is held when no part of it changes by more than this."""
    min_seconds: Seconds = 0.4
    """The shortest hold that is reported."""


class RampGateSettings(_Table):
    """The mean-luma ramp gate, which counts in frames."""

    dark: Level = 12
    """The dark end of a ramp is under this."""
    lit: Level = 40
    """The lit end is over this."""
    min_change: Level = 30
    """The least difference between the ends."""
    min_frames: int = Field(6, ge=2)
    """The shortest ramp, after smoothing."""
    max_frames: int = Field(60, ge=2)
    """The longest ramp."""
    min_slope: Level = 0.8
    """The least mean change a frame."""
    monotonic: Share = 0.85
    """The share of steps that must not go the other way."""


class SoundSettings(_Table):
    silence: float = Field(-60, le=0)
    """Sound under this many dBFS is silent."""
    silence_seconds: Seconds = 2.0
    """The shortest silence that is reported in a track that is otherwise heard."""
    dropout_seconds: Seconds = 0.04
    """The shortest drop-out."""
    dropout_fall: float = Field(30, gt=0)
    """The decibels that sound loses at once, and regains at once, around a drop-out."""
    clipped_share: Share = 0.04
    """A hundredth of a second is clipped when this share of its samples is at full scale."""
    clipped_seconds: Seconds = 0.25
    """This much clipping in one passage is an error; less is only noted."""
    quiet: float = Field(-45, le=0)
    """Integrated loudness under this many LUFS is noted."""
    loud: float = Field(-8, le=0)
    """Integrated loudness over this many LUFS is noted."""
    length_seconds: Seconds = 0.25
    """Sound and picture may differ in length by this much."""


class ScanSettings(_Table):
    black: BlackSettings = BlackSettings()
    freeze: FreezeSettings = FreezeSettings()
    ramp_gate: RampGateSettings = RampGateSettings()
    sound: SoundSettings = SoundSettings()
