"""A clip laid out for the eye: a filmstrip, two curves, and the frames that show each finding."""

import base64
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict

from critic.kinds import VISIBLE_KINDS
from detectors.finding import Finding
from detectors.frame import Pixels
from detectors.scan import Scan
from detectors.video import read_frames

#: Across the whole strip the cells are about this many times as wide as they are tall, whatever the clip's shape.
STRIP_SHAPE = 16
STILL_HEIGHT = 135
CURVE_POINTS = 600
#: Edited footage can have hundreds of cuts. Those past this number are listed without pictures.
MOST_ILLUSTRATED = 40
#: The motion curve's scale is at least this, so that grain in a still shot does not look like action.
LEAST_MOTION_SCALE = 4.0


class Strip(BaseModel):
    model_config = ConfigDict(frozen=True)

    frames: int
    #: The frames along the filmstrip.
    cells: tuple[int, ...]
    #: The frames that show a finding, by the finding's place in the list.
    evidence: dict[int, tuple[int, ...]]
    #: Base64 JPEGs, by frame.
    stills: dict[int, str]
    #: SVG points, with x in frames and y from 100 (nothing) up to 0 (the top of the scale).
    luma: str
    motion: str
    motion_scale: float


def draw_strip(path: Path, scan: Scan, findings: Sequence[Finding]) -> Strip:
    shape = scan.width / scan.height
    count = min(scan.frames, 32, max(4, round(STRIP_SHAPE / shape)))
    cells = tuple(int((cell + 0.5) * scan.frames / count) for cell in range(count))
    visible = [(place, finding) for place, finding in enumerate(findings) if finding.kind in VISIBLE_KINDS]
    evidence = {place: _evidence(finding, scan.frames) for place, finding in visible[:MOST_ILLUSTRATED]}
    wanted = sorted({*cells}.union(*evidence.values()))
    pictures = read_frames(path, wanted, width=min(scan.width, max(16, round(STILL_HEIGHT * shape))))
    motion_scale = round(max(LEAST_MOTION_SCALE, 1.5 * float(np.percentile(scan.motion, 95))), 1)
    return Strip(
        frames=scan.frames,
        cells=cells,
        evidence=evidence,
        stills={frame: _jpeg(picture) for frame, picture in sorted(pictures.items())},
        luma=_curve(scan.luma, 255),
        motion=_curve(scan.motion, motion_scale),
        motion_scale=motion_scale,
    )


def _evidence(finding: Finding, frames: int) -> tuple[int, ...]:
    start, end = finding.start_frame, finding.end_frame
    shown = {start - 1, start} if finding.kind == "cut" else {start - 1, start, (start + end) // 2, end, end + 1}
    return tuple(sorted(frame for frame in shown if 0 <= frame < frames))


def _jpeg(picture: Pixels) -> str:
    return base64.b64encode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 72])[1].tobytes()).decode()


def _curve(series: ArrayLike, scale: float) -> str:
    """A long series keeps the lowest and highest of each stretch, so that a one-frame spike survives."""
    values = np.asarray(series, float)
    stretches = np.array_split(np.arange(len(values)), min(len(values), CURVE_POINTS // 2))
    kept = sorted({int(s[pick(values[s])]) for s in stretches for pick in (np.argmin, np.argmax)})
    return " ".join(f"{frame + 0.5},{100 - 100 * min(1, values[frame] / scale):.1f}" for frame in kept)
