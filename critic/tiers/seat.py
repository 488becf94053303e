"""One tier's place on the panel: what it may spend, and when it is left alone."""

import threading
import time
from contextlib import suppress

from critic.purse import Purse
from critic.rubric import BadReply, Opinion, Question, Unfit
from critic.services.calls import Cause, Fault
from critic.tiers.protocol import Reply, Tier

#: Bad replies are billed, so a tier that gives this many in a row is treated as down.
_STRIKES = 3
_RATE_LIMIT_TRIES = 3
#: A longer rate limit is sat out while the next tier judges.
_LONGEST_WAIT = 60.0
_MAYBE_BILLED = (Cause.UNKNOWN, Cause.BLOCKED)


class PassedOver(Exception):
    """Says why a tier gave no verdict."""


class Seat:
    def __init__(self, tier: Tier, name: str, purse: Purse | None) -> None:
        self.tier = tier
        self._name = name
        self._purse = purse
        self._trial = threading.Lock()
        self._proven = False
        self._strikes = 0
        self._rest = (0.0, "")

    def problem(self) -> str | None:
        if problem := self.tier.problem():
            return problem
        if self._purse is None and self.tier.most(1, 0, "") > 0:
            return "It is paid for, and no budget is set."
        until, reason = self._rest
        return reason if time.monotonic() < until else None

    def judge(self, question: Question) -> Opinion:
        """Raises PassedOver."""
        # Until a tier has answered, takes go to it one at a time, so that an outage is found by a single call.
        with self._trial:
            if not self._proven:
                return self._judge(question)
        return self._judge(question)

    def _judge(self, question: Question) -> Opinion:
        if problem := self.problem():
            raise PassedOver(problem)
        settings = self.tier.settings
        if question.seconds > settings.max_seconds:
            raise PassedOver(f"The clip is longer than its max_seconds, {settings.max_seconds:g}.")
        try:
            reply = self._ask_patiently(question)
            self._proven = True
            if reply.flaw:
                raise BadReply(reply.flaw)
            opinion = question.read(reply.text)
        except Unfit as error:
            raise PassedOver(f"Not sent: {error}.") from None
        except (BadReply, Fault) as error:
            raise PassedOver(self._note(error)) from None
        except PassedOver:
            raise
        except Exception as error:  # such as an SDK that has changed, which would fail alike for every take
            raise PassedOver(self._note(Fault(Cause.UNKNOWN, f"{type(error).__name__}: {error}"))) from None
        self._strikes = 0
        return opinion

    def _note(self, error: BadReply | Fault) -> str:
        """Rests the tier unless the trouble may be with this take alone."""
        seconds = self.tier.settings.rest_seconds
        if isinstance(error, BadReply) or error.cause in (Cause.INVALID, Cause.BLOCKED):
            self._strikes += 1
            if self._strikes < _STRIKES:
                return f"No verdict: {error}"
            reason = f"It gave no verdict {_STRIKES} times running: {error}"
        else:
            reason = f"It is down: {error}"
            seconds = error.wait if error.cause is Cause.BUSY else seconds
        self._proven, self._rest = False, (time.monotonic() + seconds, reason)
        return reason

    def _ask_patiently(self, question: Question) -> Reply:
        for _ in range(_RATE_LIMIT_TRIES - 1):
            try:
                return self._ask(question)
            except Fault as fault:
                if fault.cause is not Cause.BUSY or fault.wait > _LONGEST_WAIT:
                    raise
                time.sleep(fault.wait)
        return self._ask(question)

    def _ask(self, question: Question) -> Reply:
        most = self.tier.most(question.seconds, len(question.pictures), question.rubric + question.text)
        if not most or self._purse is None:
            return self.tier.ask(question)
        ticket = self._purse.reserve(self._name, most)
        if ticket is None:
            raise PassedOver("The budget has no room for its verdict.")
        cost = most
        try:
            reply = self.tier.ask(question)
            cost = most if reply.dollars is None else reply.dollars
        except Unfit:
            cost = 0.0
            raise
        except Fault as fault:
            cost = most if fault.cause in _MAYBE_BILLED else 0.0
            raise
        finally:
            with suppress(OSError):  # unsettled, it counts in full, and a verdict that is paid for is not thrown away
                self._purse.settle(ticket, cost)
        return reply
