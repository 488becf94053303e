"""Arguments and options that several commands share."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.project import Project

#: `--project` as given before the command's name.
_default_project: list[Path | None] = [None]


def remember_project(project: Path | None) -> None:
    _default_project[0] = project


def _project_or_default(project: Path | None) -> Path | None:
    return project or _default_project[0]


def _dollars(budget: float | None) -> float | None:
    if budget is not None and not 0 <= budget < math.inf:
        raise InputError(f"--budget {budget}: give an amount in US dollars, such as 50.")
    return budget


def open_project(project: Path | None) -> "Project":
    from orchestrator.project import Project

    return Project(project)


_PROJECT_HELP = "The show's folder. By default the nearest with an orch.toml."
Episode = Annotated[str, typer.Argument(metavar="EPISODE", help="Such as ep01.")]
Shot = Annotated[str, typer.Argument(metavar="SHOT", help="Such as ep01_scene09_shot04.")]
ProjectDir = Annotated[
    Path | None, typer.Option("--project", metavar="DIR", help=_PROJECT_HELP, callback=_project_or_default)
]
FirstProjectDir = Annotated[Path | None, typer.Option("--project", metavar="DIR", help=_PROJECT_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print nothing but JSON on standard output.")]
Offline = Annotated[bool, typer.Option("--offline", help="Call no outside service.")]
Cluster = Annotated[str | None, typer.Option("--cluster", metavar="ADDRESS", help="Work on this Dask scheduler.")]
RendererName = Annotated[str | None, typer.Option("--renderer", metavar="NAME", help="Instead of the show's renderer.")]
Budget = Annotated[
    float | None,
    typer.Option("--budget", metavar="DOLLARS", help="The cap for each episode, over all runs.", callback=_dollars),
]
