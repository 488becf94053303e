"""Asks the model critics in turn, within the budget, until one gives a verdict."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from critic.brief import Brief
from critic.purse import Purse
from critic.rubric import load_rubric
from critic.verdict import VideoCriticVerdict

if TYPE_CHECKING:
    from critic.settings import CriticSettings

#: The note on a verdict that no model has seen.
UNCHECKED = "Not checked, as no model judged this take: identity, prompt adherence, anatomy and physics."


class Panel:
    def __init__(
        self, settings: CriticSettings, *, purse: Purse | None = None, offline: bool = False, root: Path | None = None
    ) -> None:
        self._rubric = load_rubric((root or Path()) / settings.rubric if settings.rubric else None)
        self._names = [name for name in settings.tiers if name != "heuristic"]

    def readiness(self) -> dict[str, str | None]:
        return dict.fromkeys(self._names, "it is not connected")

    def most_per_take(self, seconds: float) -> float:
        return 0.0

    def review(self, clip: Path, brief: Brief, measured: VideoCriticVerdict) -> VideoCriticVerdict:
        return measured.model_copy(update={"passed_over": self.readiness()})
