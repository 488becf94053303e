"""`orch shots`"""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import Json, ProjectDir
from orchestrator.cli.terminal import out, print_json, progress_bar


def shots(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Footage of any length.")],
    as_json: Json = False,
    project: ProjectDir = None,
) -> None:
    """Split footage into shots, with the transitions between them."""
    from orchestrator.qa.footage import shot_table, shots_line, survey

    with progress_bar() as bar:
        task = bar.add_task("Scanning frames", total=None)
        scan = survey(Path(file), project, lambda done, total: bar.update(task, completed=done, total=total or None))
    if as_json:
        print_json(shots_line(file, scan))
    else:
        out.print(shot_table(scan))
