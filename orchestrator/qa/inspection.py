"""Measures one clip. Safe to repeat, and to send to another machine."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from critic import evaluate_shot_gate
from critic.brief import Brief
from critic.settings import CriticSettings
from critic.verdict import VideoCriticVerdict
from detectors.finding import Finding
from detectors.scan import scan
from detectors.video import UnreadableMedia
from orchestrator.qa.strip import Strip, draw_strip


class Inspection(BaseModel):
    """A clip that cannot be read has a verdict and no frames."""

    model_config = ConfigDict(frozen=True)

    verdict: VideoCriticVerdict
    frames: int = 0
    fps: float = 0.0
    seconds: float = 0.0
    width: int = 0
    height: int = 0
    strip: Strip | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.verdict.shot.findings if self.verdict.shot else ()


def inspect_clip(path: Path, brief: Brief, settings: CriticSettings, illustrated: bool) -> Inspection:
    try:
        measured = scan(path, settings.scan)
    except UnreadableMedia:
        return Inspection(verdict=evaluate_shot_gate(path, brief, settings=settings))
    inspection = Inspection(
        verdict=evaluate_shot_gate(path, brief, settings=settings, scan=measured),
        frames=measured.frames,
        fps=measured.fps,
        seconds=measured.seconds,
        width=measured.width,
        height=measured.height,
    )
    if illustrated:
        return inspection.model_copy(update={"strip": draw_strip(path, measured, inspection.findings)})
    return inspection
