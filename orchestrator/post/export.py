"""The edit in the formats that video editors and players read."""

from pathlib import Path
from typing import Literal

from orchestrator.errors import InputError
from orchestrator.files import write_text
from orchestrator.post.edit import Edit
from orchestrator.post.interchange import to_edl, to_otio
from orchestrator.post.subtitles import to_srt

__all__ = ["export"]

_WRITERS = {"otio": to_otio, "edl": to_edl, "srt": to_srt}


def export(edit: Edit, format: Literal["otio", "edl", "srt"], output: Path) -> None:
    if not edit.events:
        raise InputError(f"{edit.episode} has no shots to export. Add some to its shot list.")
    text = _WRITERS[format](edit)
    try:
        write_text(output, text)
    except OSError as error:
        raise InputError(f"{output} could not be written: {error.strerror}. Name another file.") from error
