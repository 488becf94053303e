"""From shot list to finished cut."""

from typing import TYPE_CHECKING

from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.project import Project

__all__ = ["InputError", "Project"]


def __getattr__(name: str) -> object:
    """Loaded when asked for, so that `orch --help` and cluster workers do not pay for the whole show model."""
    if name != "Project":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from orchestrator.project import Project

    return Project
