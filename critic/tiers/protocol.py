"""What the panel asks of a model critic."""

from dataclasses import dataclass
from typing import Protocol

from critic.rubric import Question
from critic.tiers.settings import TierSettings


@dataclass(frozen=True)
class Reply:
    text: str = ""
    #: What the call cost; None if the service did not say, and then the whole reservation counts.
    dollars: float | None = None
    #: Why the text cannot be trusted, such as a block or a cut-off.
    flaw: str = ""


class Tier(Protocol):
    """Building one imports nothing slow."""

    @property
    def settings(self) -> TierSettings: ...

    def problem(self) -> str | None:
        """Why it cannot be used, with the cure. Sends nothing."""

    def most(self, seconds: float, pictures: int, text: str) -> float:
        """The most that one call can cost, in dollars."""

    def ask(self, question: Question) -> Reply:
        """One call, sent once. Raises `critic.services.calls.Fault`."""
