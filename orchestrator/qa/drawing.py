"""The templates and styles that the QA report and the review page share."""

from collections.abc import Sequence
from pathlib import Path

from critic.verdict import Action, VideoCriticVerdict
from detectors.finding import Finding
from orchestrator.qa.timecode import span, timecode

TEMPLATES = Path(__file__).with_name("templates")
STYLES = Path(__file__).with_name("static")

_RULINGS = {Action.RETAKE_SHOT: "retake", Action.TRIM_STATIC: "trim", Action.APPLY_COLOR_MATCH: "match colour"}


def ruling(verdict: VideoCriticVerdict) -> str:
    return "pass" if verdict.approved else _RULINGS.get(verdict.action, "low score")


def widest_first(findings: Sequence[Finding]) -> list[tuple[int, Finding]]:
    return sorted(enumerate(findings), key=lambda placed: placed[1].start_frame - placed[1].end_frame)


TEMPLATE_GLOBALS = {"ruling": ruling, "span": span, "timecode": timecode, "widest_first": widest_first}
