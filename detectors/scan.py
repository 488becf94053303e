"""One decode that feeds every detector."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.audio import Audio, Meter
from detectors.finding import Finding
from detectors.frame import Pixels
from detectors.ramp_gate import find_ramps
from detectors.runs import runs
from detectors.settings import ScanSettings
from detectors.sound import find_sound_faults
from detectors.strip import Strip
from detectors.thumbnail import in_colour, shrink, thumbnail_size, to_full_range
from detectors.video import Source, open_clip


@dataclass(frozen=True, eq=False)
class Scan:
    frames: int
    fps: float
    seconds: float
    width: int
    height: int
    findings: tuple[Finding, ...]
    luma: NDArray[np.float64]
    motion: NDArray[np.float64]
    sharpness: NDArray[np.float64]
    times: NDArray[np.float64]
    audio: Audio | None
    thumbnails: Pixels | None


def scan(
    path: Source,
    settings: ScanSettings | None = None,
    progress: Callable[[int, int], None] | None = None,
    *,
    keep_thumbnails: bool = False,
) -> Scan:
    settings = settings or ScanSettings()
    lumas, colours, stamps = [], [], []
    with open_clip(path) as clip:
        meter = Meter() if clip.has_sound else None
        for frame in clip.frames(meter):
            small = shrink(frame, thumbnail_size(*frame.size))
            lumas.append(small.luma if frame.full_range else to_full_range(small.luma))
            stamps.append(frame.time)
            if keep_thumbnails:
                colours.append(in_colour(frame, small.luma))
        audio, missing, fps = meter and meter.finish(clip.start), clip.missing_seconds(), clip.fps
    strip, times = Strip(np.array(lumas), np.array(lumas), fps), np.array(stamps)
    luma, count = strip.luma.mean(axis=(1, 2)), len(strip)
    steps = np.abs(np.diff(strip.small, axis=0, prepend=strip.small[:1]))
    motion = steps.mean(axis=(1, 2), dtype=np.float64)
    black = (luma < settings.black.level) & (strip.luma.std(axis=(1, 2)) < settings.black.structure)
    spans = [("black", *run) for run in runs(black)]
    held = runs((steps.max(axis=(1, 2)) <= 2) & ~black)
    spans += [("frozen", max(0, a - 1), b) for a, b in held if b - a + 2 >= settings.freeze.min_seconds * fps]
    spans += [(fade.kind, fade.start_frame, fade.end_frame) for fade in find_ramps(luma, settings.ramp_gate)]
    unit = strip.detail / (np.linalg.norm(strip.detail, axis=1, keepdims=True) + 1e-6)
    jumps = (np.vecdot(unit[1:], unit[:-1]) < 0.35) & (motion[1:] > 3 * motion[:-1] + 5) & ~black[1:] & ~black[:-1]
    spans += [("cut", at + 1, at + 1) for at in np.flatnonzero(jumps).tolist()]
    spans += [("truncated", count - 1, count - 1)] if missing else []
    findings = [Finding(kind=k, start_frame=a, end_frame=b, severity="error", message=k) for k, a, b in spans]
    seconds = stamps[-1] + 1 / fps
    findings += find_sound_faults(audio, times, seconds, settings.sound) if audio else []
    sharpness = np.array([cv2.Laplacian(f, cv2.CV_32F).var() for f in lumas], np.float64)
    thumbnails = np.array(colours) if keep_thumbnails else None
    return Scan(count, fps, seconds, *frame.size, tuple(findings), luma, motion, sharpness, times, audio, thumbnails)
