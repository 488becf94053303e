"""Asks the model critics in turn, within the budget, until one gives a verdict."""

from itertools import takewhile
from pathlib import Path

from critic.brief import Brief
from critic.purse import Purse
from critic.rubric import CRITERIA, MAX_PORTRAITS, MAX_SENTENCES, Opinion, Question, load_rubric
from critic.services.calls import redact
from critic.settings import CriticSettings
from critic.tiers.antigravity import Antigravity
from critic.tiers.genai import Genai
from critic.tiers.local import Local
from critic.tiers.protocol import Tier
from critic.tiers.seat import PassedOver, Seat
from critic.verdict import Action, ShotEvaluation, VideoCriticVerdict

#: The note on a verdict that no model has seen.
UNCHECKED = "Not checked, as no model judged this take: identity, prompt adherence, anatomy and physics."

_OFFLINE = "The run is offline."
_WITHOUT = {"identity": "there is no portrait", "prompt_adherence": "there is no prompt"}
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
                return _verdict(name, self._seats[name].judge(question), measured, passed_over)
            except PassedOver as error:
                passed_over[name] = redact(str(error))
            except Exception as error:  # a portrait that has gone missing must not end a night's run
                passed_over[name] = redact(f"Not asked: {type(error).__name__}: {error}")
        return measured.model_copy(update={"passed_over": passed_over})


def _verdict(
    tier: str, opinion: Opinion, measured: VideoCriticVerdict, passed_over: dict[str, str]
) -> VideoCriticVerdict:
    """The lowest score counts: fine acting does not make up for the wrong face."""
    scores = opinion.scores
    score = min(measured.overall_score, *scores.values())
    faults = _sentences(opinion.faults)
    low = [f"{_spoken(name)} {value:g}" for name, value in scores.items() if value < measured.threshold]
    notes = [note for note in measured.notes if note != UNCHECKED]
    if low:
        notes.insert(0, f"{tier} scored it low: {', '.join(low)}.")
    notes += faults
    notes += [f"Not checked, as {_WITHOUT[c]}: {_spoken(c)}." for c in CRITERIA if c in _WITHOUT and c not in scores]
    retake_notes = _sentences(opinion.retake_notes) or tuple(f"Avoid: {f}" for f in faults)
    shot = measured.shot or ShotEvaluation(score=score)
    return measured.model_copy(
        update={
            "overall_score": score,
            "approved": not low,
            "action": Action.RETAKE_SHOT if low else Action.APPROVE,
            "tier": tier,
            "notes": tuple(notes),
            "retake_notes": measured.retake_notes + (retake_notes if low else ()),
            "passed_over": passed_over,
            "shot": shot.model_copy(update={"score": score, **scores}),
        }
    )


def _sentences(said: tuple[str, ...]) -> tuple[str, ...]:
    """Few, short and each once: they go into the next prompt, and a small model repeats itself."""
    return tuple(filter(None, dict.fromkeys(map(redact, said))))[:MAX_SENTENCES]


def _spoken(criterion: str) -> str:
    return criterion.replace("_", " ")
