"""Runs a program that speaks one line."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from critic.services import mask
from orchestrator.renderers.protocol import Failed, Unavailable

#: The exit code by which a script says that it spent nothing, as for the `command` renderer.
_NOT_BILLED = 75


def run_program(name: str, command: Sequence[str], folder: Path, seconds: float, text: str = "") -> None:
    """`text` goes to its standard input, where no word of it can be taken for an option."""
    # On Windows, Python would otherwise read and print in a code page that lacks Vietnamese.
    environment = os.environ | {"PYTHONUTF8": "1"}
    with tempfile.TemporaryFile() as log:
        try:
            child = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log
            )
        except OSError as error:
            raise Unavailable(f"{name} could not be started: {error}") from None
        try:
            child.communicate(text.encode(), timeout=seconds)
        except subprocess.TimeoutExpired:
            _stop(child)
            raise Failed(f"{name} was stopped after {seconds:g} s") from None
        if child.returncode:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2**16))
            last = [line[-300:] for line in mask(log.read().decode(errors="replace")).strip().splitlines()[-1:]]
            reason = ": ".join([f"{name} exited with code {child.returncode}", *last])
            raise Failed(reason, billed=child.returncode != _NOT_BILLED)


def _stop(child: "subprocess.Popen[bytes]") -> None:
    with suppress(psutil.Error):
        for process in psutil.Process(child.pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
    child.kill()
    child.wait()
