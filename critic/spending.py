"""How a paid tier asks before it spends."""

import threading
from typing import Protocol


class SpendingLimit(Protocol):
    """Safe to call from several threads."""

    def reserve(self, tier: str, dollars: float) -> str | None:
        """Set aside the most that one call can cost. Returns a ticket, or None if the budget has no room."""

    def settle(self, ticket: str, dollars: float) -> None:
        """Replace a reservation with the real cost. One that is never settled counts in full."""


class Allowance:
    """A spending limit that lasts as long as the process."""

    def __init__(self, dollars: float) -> None:
        self._dollars = dollars
        self._charges: dict[str, float] = {}
        self._lock = threading.RLock()

    @property
    def spent(self) -> float:
        """Calls in flight count in full."""
        with self._lock:
            return round(sum(self._charges.values()), 6)

    def reserve(self, tier: str, dollars: float) -> str | None:
        with self._lock:
            if round(self.spent + dollars, 6) > self._dollars:
                return None
            ticket = f"{tier}-{len(self._charges)}"
            self._charges[ticket] = dollars
            return ticket

    def settle(self, ticket: str, dollars: float) -> None:
        with self._lock:
            self._charges[ticket] = dollars
