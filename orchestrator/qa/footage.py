"""Edited footage as a list of shots: the work behind `orch shots`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Column, Table

from detectors import Scan, UnreadableMedia, scan, split_shots
from orchestrator.errors import InputError
from orchestrator.qa.results import finding_lines
from orchestrator.qa.standards import nearest_show
from orchestrator.qa.timecode import timecode


def survey(path: Path, project: Path | None, progress: Callable[[int, int], None]) -> Scan:
    _, show = nearest_show(project)
    try:
        return scan(path, show.critic.scan, progress)
    except UnreadableMedia as error:
        raise InputError(f"{error} Give a video file that plays.") from error


def shots_line(name: str, footage: Scan) -> dict[str, Any]:
    return {
        "file": name,
        "frames": footage.frames,
        "fps": footage.fps,
        "findings": finding_lines(footage.findings),
        "shots": [shot.model_dump(mode="json") for shot in split_shots(footage)],
    }


def shot_table(footage: Scan) -> Table:
    figures = (Column(heading, justify="right", no_wrap=True) for heading in ("Shot", "Starts", "Seconds", "Frames"))
    table = Table(*figures, "In", "Out", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, shot in enumerate(split_shots(footage), 1):
        table.add_row(
            str(number),
            timecode(shot.start_frame, footage.fps),
            f"{(shot.end_frame - shot.start_frame + 1) / footage.fps:.2f}",
            f"{shot.start_frame}-{shot.end_frame}",
            shot.transition_in or "",
            shot.transition_out or "",
        )
    return table
