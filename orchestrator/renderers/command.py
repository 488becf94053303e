"""The user's own script as a renderer."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import psutil
from pydantic import BaseModel, Field

from orchestrator.files import write_text
from orchestrator.renderers.direction import direct
from orchestrator.renderers.protocol import Failed, Lost, Options, Request, Stage, Terms

_WRAPPER = Path(__file__).with_name("command_wrapper.py")
#: The exit code by which a script says that it spent nothing. It is EX_TEMPFAIL of sysexits.h.
_NOT_BILLED = "75"


class CommandOptions(Options):
    run: tuple[str, ...] = ()
    """The program and its arguments. `{request}` becomes the path of the request file."""
    price_per_second: float | None = Field(None, ge=0)
    """US dollars; 0 for a script that costs nothing. A show with a budget must give it."""
    model: str = ""
    """A name for the records. `--refresh` remakes takes that have another."""
    timeout_seconds: float = Field(3600, gt=0)
    """A script that runs longer is stopped."""


class _Job(BaseModel):
    folder: str
    pid: int
    started: float


class Command:
    """Runs the script under a small wrapper that notes its exit, so that a clip outlives the orch that asked for it."""

    options: ClassVar[type[Options]] = CommandOptions

    def __init__(self, options: CommandOptions, stage: Stage) -> None:
        self._options = options
        self._stage = stage
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self.terms = Terms(
            model=options.model,
            price_per_second=options.price_per_second or 0.0,
            priced=options.price_per_second is not None,
            poll_seconds=0.03,
            patience_seconds=options.timeout_seconds + 60,
        )

    def problems(self) -> list[str]:
        if not self._options.run:
            return ['orch.toml: add [renderers.command] with run = ["python", "my_renderer.py", "{request}"].']
        if self._program() is None:
            return [
                f"orch.toml: renderers.command.run: there is no program '{self._options.run[0]}'. Give its full path."
            ]
        return []

    def submit(self, request: Request) -> str:
        order = request.folder / "request.json"
        write_text(order, json.dumps(self._describe(request), ensure_ascii=False, indent=1))
        arguments = [part.replace("{request}", str(order)) for part in self._options.run[1:]]
        command = [sys.executable, "-I", "-S", str(_WRAPPER), str(request.folder), self._program() or "", *arguments]
        # Ctrl-C stops a free script along with orch. A paid one goes on, and the next run collects its clip.
        apart = self.terms.paid
        try:
            with (request.folder / "log.txt").open("wb") as log:
                child = subprocess.Popen(
                    command,
                    cwd=self._stage.root,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=apart,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if apart else 0,
                )
        except OSError as error:
            raise Failed(f"the script could not be started: {error}", billed=False, again=False) from None
        self._children[child.pid] = child
        folder = request.folder.relative_to(self._stage.root).as_posix()
        return _Job(folder=folder, pid=child.pid, started=time.time()).model_dump_json()

    def poll(self, job: str) -> bool:
        order = _Job.model_validate_json(job)
        folder = self._stage.root / order.folder
        wrapper = self._wrapper(order)
        if not (folder / "exit").exists():
            if wrapper is None:
                raise Lost("the script was interrupted")
            if time.time() - order.started < self._options.timeout_seconds:
                return False
            _stop(wrapper)
            raise Failed(
                f"the script was stopped after {self._options.timeout_seconds:g} s (timeout_seconds)", again=False
            )
        if child := self._children.pop(order.pid, None):
            child.wait()
        if (code := (folder / "exit").read_text(encoding="utf-8")) != "0":
            raise Failed(f"the script exited with code {code}{_last_words(folder)}", billed=code != _NOT_BILLED)
        if not (folder / "output.mp4").is_file():
            raise Failed(f"the script wrote no clip at `output`{_last_words(folder)}")
        return True

    def fetch(self, job: str, destination: Path) -> None:
        shutil.copyfile(self._stage.root / _Job.model_validate_json(job).folder / "output.mp4", destination)

    def _program(self) -> str | None:
        name = self._options.run[0]
        found = shutil.which(name) or shutil.which(str(self._stage.root / name))
        return os.path.abspath(found) if found else sys.executable if name in ("python", "python3") else None  # noqa: PTH100

    def _describe(self, request: Request) -> dict[str, Any]:
        stage = self._stage
        return {
            "shot_id": request.shot_id,
            "take": request.take,
            "take_type": request.take_type,
            "prompt": "\n".join((request.prompt, *request.notes)),
            "directed_prompt": direct(request),
            "dialogue": request.dialogue,
            "audio": request.audio,
            "notes": request.notes,
            "duration": request.duration,
            "width": stage.width,
            "height": stage.height,
            "fps": int(stage.fps) if stage.fps % 1 == 0 else stage.fps,
            "seed": request.seed,
            "start_frame": request.start_frame and str(request.start_frame),
            "portraits": {name: str(path) for name, path in request.portraits},
            "output": str(request.folder / "output.mp4"),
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


def _last_words(folder: Path) -> str:
    with (folder / "log.txt").open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 4096))
        lines = log.read().decode(errors="replace").strip().splitlines()
    words = lines[-1].strip() if lines else ""
    # Scripts often print the request that failed, key and all.
    for name, value in os.environ.items():
        if len(value) >= 8 and name.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")):
            words = words.replace(value, f"<{name}>")
    return f": {words[:300]}" if words else ""
