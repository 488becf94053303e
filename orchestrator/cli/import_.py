"""`orch episode import`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.init import print_proposal
from orchestrator.cli.options import Episode, Json, ProjectDir, open_project
from orchestrator.cli.terminal import counted, print_json, say

if TYPE_CHECKING:
    from orchestrator.intake.importing.importer import Reading

_SHOTS_SHOWN = 3


def import_(
    episode: Episode,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="JSON, CSV or XLSX. Several, or a folder, for one a scene.")
    ],
    corrections: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="Correct the mapping; FIELD= reads none. May be repeated."),
    ] = None,
    sheets: Annotated[
        list[str] | None, typer.Option("--sheet", metavar="NAME", help="The workbook's sheet. May be repeated.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what was understood, and write nothing.")] = False,
    as_json: Json = False,
    project: ProjectDir = None,
) -> None:
    """Make an episode's shot list from a spreadsheet or another tool's JSON. An earlier list is kept as a copy."""
    from orchestrator.intake.importing.importer import draft_list, install, read_files
    from orchestrator.intake.start import is_as_proposed, propose

    show = open_project(project)
    reading = read_files(show, files, corrections or (), sheets or ())
    if not as_json:
        _print_mapping(reading)
    draft = draft_list(show, episode, reading)
    # A cast that `init` proposed with no shot list to go by is only a guess from file names.
    guessed = not dry_run and not show.layout.episodes() and is_as_proposed(show.root)
    listed, copy = draft.listed, None if dry_run else install(show, draft)
    proposal = propose(show.root) if guessed else None
    if as_json:
        understood = {"mapping": reading.mapping, "kept": reading.kept, "notes": reading.source.notes}
        shots = [listed.written[shot.id] for shot in listed.shots]
        files_made = {"written": None if dry_run else listed.label, "copy": copy}
        return print_json({"episode": draft.episode} | understood | files_made | {"shots": shots})
    for note in reading.source.notes:
        say(note, "yellow")
    say()
    for shot in listed.shots if dry_run else listed.shots[:_SHOTS_SHOWN]:
        say(f"  {shot.id}  {shot.duration:g} s  {shot.character or '-'}  {' '.join(shot.prompt.split())[:60]}")
    scenes, seconds = {shot.place.order[0] for shot in listed.shots}, sum(shot.duration for shot in listed.shots)
    tally = f"{counted(len(listed.shots), 'shot')} in {counted(len(scenes), 'scene')}, {seconds:,.0f} s in all"
    say(f"{'Would write' if dry_run else 'Wrote'} {listed.label}: {tally}.", "bold")
    if copy:
        say(f"The list that was there is kept as {copy}. Edits to it, and --fix, are not carried over.")
    if proposal:
        say("orch.toml was as `orch init` left it, so its cast now follows the names in this list.")
        print_proposal(proposal)
    return None if dry_run else say(f"Next: `orch episode check {draft.episode}`.")


def _print_mapping(reading: "Reading") -> None:
    say("The mapping (correct it with --map FIELD=COLUMN):", "bold")
    for field, columns in reading.mapping.items():
        say(f"  {field:<14} <- {' or '.join(columns)}")
    if reading.kept:
        say(f"  kept, not read: {', '.join(reading.kept)}")
