"""Asks the model critics in turn, within the budget, until one gives a verdict."""

from itertools import takewhile
from pathlib import Path

from critic.brief import Brief
from critic.policy import model_verdict
from critic.purse import Purse
from critic.rubric import MAX_PORTRAITS, Question, load_rubric
from critic.services.calls import redact
from critic.settings import CriticSettings
from critic.tiers.antigravity import Antigravity
from critic.tiers.genai import Genai
from critic.tiers.local import Local
from critic.tiers.protocol import Tier
from critic.tiers.seat import PassedOver, Seat
from critic.verdict import VideoCriticVerdict

_OFFLINE = "The run is offline."
#: Stands for a shot's prompt and dialogue in an estimate.
_LONG_PROMPT = " " * 4000


class Panel:
    """Light to build, and safe to share between threads. Raises ValueError for a rubric that cannot be read."""

    def __init__(
        self, settings: CriticSettings, *, purse: Purse | None = None, offline: bool = False, root: Path | None = None
    ) -> None:
        self._threshold = settings.threshold
        self._offline = offline
        self._rubric = load_rubric((root or Path()) / settings.rubric.replace("\\", "/") if settings.rubric else None)
        tiers: dict[str, Tier] = {
            "antigravity": Antigravity(settings.antigravity),
            "genai": Genai(settings.genai),
            "local": Local(settings.local),
        }
        # The heuristic tier always has a verdict, so nothing after it is reached.
        names: list[str] = list(takewhile(lambda name: name != "heuristic", settings.tiers))
        self._seats = {name: Seat(tiers[name], name, purse) for name in names}

    def readiness(self) -> dict[str, str | None]:
        """For each model tier, why it cannot be used now, or None. Sends nothing."""
        return {name: _OFFLINE if self._offline else seat.problem() for name, seat in self._seats.items()}

    def most_per_take(self, seconds: float) -> float:
        """In dollars, whatever the budget: every tier that could be asked may bill before one gives a verdict."""
        tiers = [] if self._offline else [seat.tier for seat in self._seats.values() if not seat.tier.problem()]
        return round(sum(tier.most(seconds, MAX_PORTRAITS + 1, self._rubric + _LONG_PROMPT) for tier in tiers), 6)

    def review(self, clip: Path, brief: Brief, measured: VideoCriticVerdict) -> VideoCriticVerdict:
        """A model's verdict on a take that measurement passed; else `measured`, saying why each tier gave none."""
        if not measured.approved:
            return measured
        passed_over: dict[str, str] = {}
        question = None
        for name, problem in self.readiness().items():
            if problem:
                passed_over[name] = problem
                continue
            try:
                question = question or Question.about(clip, brief, self._rubric, self._threshold)
                verdict = model_verdict(measured, name, self._seats[name].judge(question))
                return verdict.model_copy(update={"passed_over": passed_over})
            except PassedOver as error:
                passed_over[name] = redact(str(error))
            except Exception as error:  # a portrait that has gone missing must not end a night's run
                passed_over[name] = redact(f"Not asked: {type(error).__name__}: {error}")
        return measured.model_copy(update={"passed_over": passed_over})
