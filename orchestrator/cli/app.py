"""The commands, and the one place where errors become messages and exit codes."""

import errno
import io
import os
import signal
import sys
from typing import Annotated

import typer

from orchestrator.cli import (
    add,
    adopt,
    archive,
    check,
    decisions,
    doctor,
    edit,
    export,
    import_,
    init,
    plan,
    qa,
    recheck,
    render,
    review,
    schema,
    shots,
    status,
    sync,
)
from orchestrator.cli.models import models
from orchestrator.cli.options import FirstProjectDir, remember_project
from orchestrator.cli.terminal import err, say
from orchestrator.errors import InputError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
episode = typer.Typer(no_args_is_help=True, help="Look after an episode's shot list and media.")

for command in (init.init, plan.plan, render.render, status.status, recheck.recheck):
    app.command()(command)
for decision in (decisions.approve, decisions.retake, decisions.allow, decisions.refuse, decisions.undo):
    app.command()(decision)
for tool in (review.review, add.add, qa.qa, shots.shots, export.export, doctor.doctor, schema.schema):
    app.command()(tool)
app.add_typer(edit.app, name="edit")
app.add_typer(models, name="models")
app.add_typer(episode, name="episode")
episode.command("import")(import_.import_)
for chore in (check.check, adopt.adopt, archive.archive, archive.restore):
    episode.command()(chore)
episode.command("sync-to-master")(sync.sync_to_master)

_MOST_PROBLEMS = 200
_CURES = {
    errno.ENOSPC: "The disk is full. Free some space and run the command again; nothing paid for is lost.",
    errno.EROFS: "The folder is read-only. Make it writable, or copy the show elsewhere.",
    errno.EACCES: "Close whatever has it open, or make its folder writable, and run the command again.",
    errno.ENAMETOOLONG: "Move the show to a folder with a shorter path.",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"orch {version('orch-film')}")
        raise typer.Exit


@app.callback()
def orch(
    project: FirstProjectDir = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Take an episode of AI-generated film from shot list to finished cut."""
    remember_project(project)


def main(arguments: list[str] | None = None) -> None:
    if (
        arguments is None
        and os.name == "posix"
        and not sys.flags.ignore_environment
        and sys.getfilesystemencoding() != "utf-8"
    ):
        # Under another locale, a file with a Vietnamese name could not even be opened.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(arguments, prog_name="orch", windows_expand_args=False)
    except InputError as error:
        more = len(error.problems) - _MOST_PROBLEMS
        _fail(2, *error.problems[:_MOST_PROBLEMS], *([f"...and {more:,} more."] if more > 0 else []))
    except OSError as error:
        place = error.filename2 or error.filename
        _fail(
            2, f"{f'{place}: ' if place else ''}{error.strerror or error}. {_CURES.get(error.errno or 0, '')}".strip()
        )
    except Exception as error:
        if os.environ.get("ORCH_DEBUG"):
            raise
        _fail(
            1,
            f"orch has a bug: {type(error).__name__}: {error}",
            "Set ORCH_DEBUG=1 to see where, and please report it.",
        )


def _fail(code: int, *lines: str) -> None:
    for line in lines:
        say(line, "red", err)
    sys.exit(code)
