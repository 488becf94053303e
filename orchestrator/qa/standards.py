"""What loose clips are held to: the show's settings if there is a show, with the command line over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from critic.brief import Brief
from critic.kinds import ALLOWABLE
from critic.panel import Panel
from critic.question import load_rubric
from critic.settings import CriticSettings
from critic.spending import SpendingLimit
from orchestrator.errors import InputError, suggest
from orchestrator.show.settings import FILE, Settings, find_root, load_settings


@dataclass(frozen=True)
class Standards:
    brief: Brief
    settings: CriticSettings
    panel: Panel
    #: The words that the models are given, which their cached verdicts depend on.
    rubric: str
    offline: bool


def nearest_show(project: Path | None) -> tuple[Path | None, Settings]:
    """The show's folder and settings, or the defaults where there is no show."""
    root = find_root(project or Path.cwd())
    if project and not (root and project.is_dir()):
        raise InputError(f"--project {project}: there is no {FILE} there. Name a show's folder, or leave it out.")
    return root, load_settings(root) if root else Settings()


def load_standards(
    project: Path | None,
    *,
    allow: Sequence[str] = (),
    read_text: bool = False,
    language: str | None = None,
    limit: SpendingLimit | None = None,
    offline: bool = False,
) -> Standards:
    root, show = nearest_show(project)
    table = show.critic.model_dump()
    table["read_text"] |= read_text
    if language is not None:
        table["scan"]["text"]["language"] = language
    settings = CriticSettings.model_validate(table)
    try:
        panel = Panel(settings, limit=limit, offline=offline, root=root)
        rubric = load_rubric(root / settings.rubric.replace("\\", "/") if root and settings.rubric else None)
    except ValueError as error:
        raise InputError(str(error)) from error
    brief = Brief(allow=tuple(sorted({*show.show.allow, *_kinds(allow)})))
    return Standards(brief, settings, panel, rubric, offline)


def _kinds(options: Sequence[str]) -> list[str]:
    kinds = [kind for option in options for kind in option.replace(",", " ").split()]
    if unknown := [kind for kind in kinds if kind not in ALLOWABLE]:
        raise InputError(*(f"--allow {kind}: no such kind of finding. {suggest(kind, ALLOWABLE)}" for kind in unknown))
    return kinds
