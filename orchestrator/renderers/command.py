"""The user's own script as a renderer."""

import errno
import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import psutil
from pydantic import BaseModel, Field

from critic.services import mask, masking
from orchestrator.files import write_text
from orchestrator.media.integrity import is_whole
from orchestrator.renderers import command_wrapper
from orchestrator.renderers.command_wrapper import EXIT, EXIT_BYTES, LOG, NOT_STARTED
from orchestrator.renderers.direction import compose
from orchestrator.renderers.protocol import Failed, Lost, Options, Prompt, Request, Stage, Terms
from orchestrator.renderers.scripts import find_program, run_problems

_OUTPUT = "output.mp4"
#: The exit code by which a script says that it spent nothing. It is EX_TEMPFAIL of sysexits.h.
_NOT_BILLED = "75"
#: Polls are a fraction of a second apart. A longer gap than this is the computer asleep.
_LONGEST_GAP = 1.0
#: With fewer bytes free, a script that left no clip is taken to have run out of room.
_FULL_DISK = 2**20
_NO_ROOM = re.compile(r"No space left on device|not enough space on the disk|Disk quota exceeded", re.IGNORECASE)


class CommandOptions(Options):
    run: tuple[str, ...] = ()
    """The program and its arguments. `{request}` becomes the path of the request file."""
    price_per_second: float | None = Field(None, ge=0)
    """US dollars; 0 for a script that costs nothing. A show with a budget must give it."""
    model: str = ""
    """A name for the records. `--refresh` remakes takes that have another."""
    timeout_seconds: float = Field(3600, gt=0)
    """A script that runs longer is stopped. Time that the computer sleeps does not count."""


class _Job(BaseModel):
    folder: str
    pid: int


@dataclass
class _Stopwatch:
    """Counts only while it is being read. On Windows even the monotonic clock runs on through sleep."""

    seconds: float = 0.0
    last_read: float = field(default_factory=time.monotonic)

    def read(self) -> float:
        now = time.monotonic()
        self.seconds += min(now - self.last_read, _LONGEST_GAP)
        self.last_read = now
        return self.seconds


class Command:
    """Runs the script under a small wrapper that notes its exit, so that a clip outlives the orch that asked for it."""

    options: ClassVar[type[Options]] = CommandOptions

    def __init__(self, options: CommandOptions, stage: Stage) -> None:
        self._options = options
        self._stage = stage
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._stopwatches: dict[str, _Stopwatch] = {}
        self.terms = Terms(
            model=options.model,
            price_per_second=options.price_per_second or 0.0,
            priced=options.price_per_second is not None,
            poll_seconds=0.03,
            takes_end_frame=True,
            # `poll` keeps the time itself.
            patience_seconds=math.inf,
        )

    def problems(self) -> list[str]:
        return run_problems(self._options.run, self._stage.root, "renderers.command", "my_renderer.py")

    def prompt_for(self, request: Request) -> Prompt:
        return compose(request)

    def submit(self, request: Request) -> str:
        order = request.folder / "request.json"
        # In ASCII, so that a script reads it rightly whatever its default encoding.
        write_text(order, json.dumps(self._describe(request), indent=1))
        write_text(request.folder / EXIT, " " * EXIT_BYTES)
        arguments = [part.replace("{request}", str(order)) for part in self._options.run[1:]]
        wrapper = [sys.executable, "-I", "-S", command_wrapper.__file__, str(request.folder), masking.__file__]
        # Ctrl-C stops a free script along with orch. A paid one goes on, and the next run collects its clip.
        apart = self.terms.paid
        try:
            child = subprocess.Popen(
                [*wrapper, find_program(self._options.run[0], self._stage.root) or "", *arguments],
                cwd=self._stage.root,
                # Otherwise, on Windows, a Python script that prints "Kiều" crashes.
                env=os.environ | {"PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=apart,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if apart else 0,
            )
        except OSError as error:
            raise Failed(f"the script could not be started: {error}", billed=False, again=False) from None
        self._children[child.pid] = child
        return _Job(folder=request.folder.relative_to(self._stage.root).as_posix(), pid=child.pid).model_dump_json()

    def poll(self, job: str) -> bool:
        """A whole clip is a take however the script ended, since it has been paid for."""
        order = _Job.model_validate_json(job)
        folder, timed_out = self._stage.root / order.folder, False
        if wrapper := self._wrapper(order):
            if self._stopwatches.setdefault(job, _Stopwatch()).read() < self._options.timeout_seconds:
                return False
            _stop(wrapper)
            timed_out = True
        self._stopwatches.pop(job, None)
        if child := self._children.pop(order.pid, None):
            child.wait()
        if is_whole(folder / _OUTPUT):
            return True

        ending, printed = _read_end(folder / EXIT).strip(), _read_end(folder / LOG)
        # What the script printed counts only in the run that started it. By the next, the disk may have room again.
        if shutil.disk_usage(self._stage.root).free < _FULL_DISK or (child and _NO_ROOM.search(printed)):
            raise OSError(errno.ENOSPC, "The disk filled up while the script ran", str(folder / _OUTPUT))
        if timed_out:
            seconds = self._options.timeout_seconds
            raise Failed(f"the script was stopped after {seconds:g} s (timeout_seconds)", again=False)
        if not ending:
            raise Lost("the script was interrupted")
        if ending == NOT_STARTED:
            raise Failed(f"the script could not be started{_last_words(printed)}", billed=False, again=False)
        if ending != "0":
            raise Failed(f"the script exited with code {ending}{_last_words(printed)}", billed=ending != _NOT_BILLED)
        if not (folder / _OUTPUT).is_file():
            raise Failed(f"the script wrote no clip at `output`{_last_words(printed)}")
        return True  # The gate says what is wrong with the file.

    def fetch(self, job: str, destination: Path) -> None:
        shutil.copyfile(self._stage.root / _Job.model_validate_json(job).folder / _OUTPUT, destination)

    def _describe(self, request: Request) -> dict[str, Any]:
        stage = self._stage
        return {
            "shot_id": request.shot_id,
            "take": request.take,
            "take_type": request.take_type,
            "prompt": "\n".join((request.prompt, *request.notes)),
            "directed_prompt": self.prompt_for(request).text,
            "dialogue": request.dialogue,
            "lines": [{"speaker": speaker or None, "text": text} for speaker, text in request.lines],
            "audio": request.audio,
            "notes": request.notes,
            "duration": request.duration,
            "width": stage.width,
            "height": stage.height,
            "fps": int(stage.fps) if stage.fps % 1 == 0 else stage.fps,
            "seed": request.seed,
            "start_frame": request.start_frame and str(request.start_frame),
            "end_frame": request.end_frame and str(request.end_frame),
            "portraits": {name: str(path) for name, path in request.portraits},
            "references": _references_by_name(request),
            "output": str(request.folder / _OUTPUT),
        }

    def _wrapper(self, order: _Job) -> psutil.Process | None:
        """The running wrapper. Process ids are reused, so it is known by the job's folder in its arguments."""
        with suppress(psutil.Error):
            process = psutil.Process(order.pid)
            if child := self._children.get(order.pid):
                return process if child.poll() is None else None
            if any(Path(part).name == Path(order.folder).name for part in process.cmdline()):
                return process
        return None


def _stop(wrapper: psutil.Process) -> None:
    with suppress(psutil.Error):
        for process in (wrapper, *wrapper.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()


def _references_by_name(request: Request) -> dict[str, str]:
    """A second picture of the garden is "garden 2"."""
    paths: dict[str, str] = {}
    for reference in request.references:
        name, number = reference.name, 1
        while name in paths:
            number += 1
            name = f"{reference.name} {number}"
        paths[name] = str(reference.path)
    return paths


def _read_end(path: Path) -> str:
    """The end of a text file; empty if there is none."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
            return file.read().decode(errors="replace")
    except FileNotFoundError:
        return ""


def _last_words(printed: str) -> str:
    lines = mask(printed).strip().splitlines()
    return f": {lines[-1].strip()[:300]}" if lines else ""
