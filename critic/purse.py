"""How a paid tier asks before it spends."""

from typing import Protocol


class Purse(Protocol):
    """Safe to call from several threads."""

    def reserve(self, tier: str, dollars: float) -> str | None:
        """Set aside the most that one call can cost. Returns a ticket, or None if the budget has no room."""

    def settle(self, ticket: str, dollars: float) -> None:
        """Replace a reservation with the real cost. One that is never settled counts in full."""
