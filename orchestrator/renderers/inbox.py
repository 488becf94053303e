"""A person as the renderer: they make each clip in a web tool and hand it in."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from orchestrator.files import staged, write_text
from orchestrator.renderers.direction import direct, direct_still
from orchestrator.renderers.protocol import Options, Request, Stage, Terms

PROMPT = "prompt.txt"
_NOTE = "retake_note.txt"


class InboxOptions(Options):
    model: str = ""
    """The web tool's name, for the records."""
    lengths: tuple[float, ...] = ()
    """The lengths in seconds that the tool makes; empty for any."""
    settle_seconds: float = Field(1.0, ge=0)
    """How long a file must stay unchanged before it counts as downloaded."""


class Inbox:
    """A job is a card: a folder with all that the person needs. It is done when a file is assigned to it."""

    options: ClassVar[type[Options]] = InboxOptions

    def __init__(self, options: InboxOptions, stage: Stage) -> None:
        self.terms = Terms(model=options.model, lengths=options.lengths, makes="by_hand", stills="inbox")
        self.settle_seconds = options.settle_seconds
        self._root = stage.root
        self._assigned: dict[str, Path] = {}

    def problems(self) -> list[str]:
        return []

    def submit(self, request: Request) -> str:
        card = request.folder
        write_text(card / PROMPT, (direct(request) if request.duration else direct_still(request)) + "\n")
        if request.notes:
            write_text(card / _NOTE, "\n".join(request.notes) + "\n")
        pictures = {f"portrait_{number}": path for number, (_, path) in enumerate(request.portraits, 1)}
        if request.start_frame:
            pictures[f"start_{request.shot_id}"] = request.start_frame
        for name, path in pictures.items():
            with staged(card / f"{name}{path.suffix}") as draft:
                shutil.copyfile(path, draft)
        return card.relative_to(self._root).as_posix()

    def is_offered(self, job: str) -> bool:
        return (self._root / job / PROMPT).is_file()

    def withdraw(self, job: str) -> None:
        """Removes only what `submit` wrote: a person may have saved a download beside it."""
        card = self._root / job
        with suppress(OSError):
            for pattern in (
                PROMPT,
                _NOTE,
                "portrait_[0-9].png",
                "start_*_scene*_shot*.png",
                "start_*_scene*_shot*.jpg",
            ):
                for file in card.glob(pattern):
                    file.unlink()
            card.rmdir()
        self._assigned.pop(job, None)

    def assign(self, job: str, file: Path) -> None:
        self._assigned[job] = file

    def poll(self, job: str) -> bool:
        return job in self._assigned

    def fetch(self, job: str, destination: Path) -> None:
        shutil.copyfile(self._assigned[job], destination)
