"""`orch export`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from orchestrator.cli.options import Episode, ProjectDir, RendererName, open_project
from orchestrator.cli.terminal import counted, say
from orchestrator.errors import InputError

Format = Literal["otio", "edl", "srt"]
_BY_SUFFIX: dict[str, Format] = {".otio": "otio", ".edl": "edl", ".srt": "srt"}


def export(
    episode: Episode,
    kind: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, help="By default, as the file's name ends.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, beside the film.")
    ] = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="Export the draft's edit, with gaps for missing shots.")
    ] = False,
    renderer: RendererName = None,
    project: ProjectDir = None,
) -> None:
    """Write the edit for a video editor, or its subtitles."""
    from orchestrator.post.export import export as write
    from orchestrator.production.edit import build_edit
    from orchestrator.production.outputs import Outputs
    from orchestrator.production.status import Status
    from orchestrator.store.layout import VIDEO_SUFFIXES

    status = Status.of(open_project(project), episode, renderer)
    show, plan = status.project, status.plan
    kind = kind or _BY_SUFFIX.get(output.suffix.lower() if output else "", "otio")
    output = output or (show.root / show.layout.film(plan.episode)).with_suffix(f".{kind}")
    if output.is_dir() or output.suffix.lower() in VIDEO_SUFFIXES:
        raise InputError(f"-o {output}: give the name of a .{kind} file.")
    if (missing := sum(step.result is None for step in plan.steps)) and not draft:
        raise InputError(
            f"{plan.episode} still lacks {counted(missing, 'shot')}. Run `orch render {plan.episode}`, or add --draft."
        )
    outputs = Outputs(show.root)
    outputs.require_replaceable(output, kind)
    write(build_edit(show, plan, status.ledger), kind, output)
    outputs.record(output, kind)
    say(f"Wrote {output}")
