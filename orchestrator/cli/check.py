"""`orch episode check`"""

from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from orchestrator.cli.options import Episode, Json, ProjectDir, open_project
from orchestrator.cli.terminal import counted, print_json, say

_STYLES = {"error": "red", "warning": "yellow", "advice": "dim"}


def check(
    episode: Episode,
    fix: Annotated[bool, typer.Option("--fix", help="Rewrite wrong portrait references, and nothing else.")] = False,
    as_json: Json = False,
    project: ProjectDir = None,
) -> None:
    """List everything that is wrong with an episode. It costs nothing, and writes nothing without --fix."""
    from orchestrator.intake.check import check_episode
    from orchestrator.intake.mend import mend_references

    show = open_project(project)
    name = show.episode_named(episode)
    fixed = mend_references(show, name, write=True) if fix else []
    report = check_episode(show, name)
    miscast = any(concern.kind == "safeguard" for concern in report.problems)
    fixable = mend_references(show, name, write=False) if miscast else []
    if as_json:
        print_json(
            {
                "episode": name,
                "shots": report.shots,
                "ok": not report.problems,
                "problems": [asdict(concern) for concern in report.problems],
                "advice": [asdict(concern) for concern in report.concerns if concern.severity == "advice"],
                "fixed": [asdict(made) for made in fixed],
                "fixable": [asdict(offered) for offered in fixable],
            }
        )
    else:
        for made in fixed:
            say(f"{made.file}, line {made.line}: {made.shot}: {made.field}")
            say(f"- {made.old}", "red")
            say(f"+ {made.new}", "green")
        if fix:
            say(f"Rewrote {counted(len(fixed), 'reference')}. No take is made stale by that.\n", "bold")
        for concern in report.concerns:
            shot = f"{concern.shot}: " if concern.shot and concern.kind != "input" else ""
            say(f"{concern.severity}: {shot}{concern.message}", _STYLES[concern.severity])
        found = Counter(concern.severity for concern in report.problems)
        tally = " and ".join(counted(number, severity) for severity, number in found.items())
        say(f"{name}: {counted(report.shots, 'shot')}, {tally or 'all in order'}.", "bold")
        if fixable:
            say(f"`orch episode check {name} --fix` rewrites {counted(len(fixable), 'wrong reference')}.")
    raise typer.Exit(2 if report.unreadable else 1 if report.problems else 0)
