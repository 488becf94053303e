"""Holds a take against what was asked for: its length, its shape and the picture that it opens on."""

from pathlib import Path

import numpy as np

from critic.brief import Brief
from critic.intent import rated
from critic.joins import at_head, is_jump, judge_join, measures_of
from critic.salvage import clear_run
from critic.settings import CriticSettings, GateSettings
from detectors.finding import Finding, Severity
from detectors.frame import Pixels
from detectors.join import Join, measure_join, read_picture
from detectors.scan import Scan
from detectors.video import read_frames

#: A take that opens wrongly is searched this far for the start frame, in case its head is only a flash.
_FLASH_SECONDS = 0.3
#: Bars are no brighter than this.
_BAR_LEVEL = 24


def check_length(scan: Scan, brief: Brief, settings: GateSettings) -> list[Finding]:
    if (
        not brief.duration
        or abs(scan.seconds - brief.duration) <= settings.length_tolerance * brief.duration + 1 / scan.fps
    ):
        return []
    share = scan.seconds / brief.duration
    severity: Severity = "error" if share < settings.least_length else "warning"
    message = f"The clip lasts {scan.seconds:.1f} s, and {brief.duration:g} s was asked for"
    return [_throughout(scan, "length", severity, message, {"missing": round(1 - share, 3)})]


def check_shape(scan: Scan, brief: Brief, settings: GateSettings) -> list[Finding]:
    if brief.size is None:
        return []
    off = _misfit((scan.width, scan.height), brief.size)
    if off <= settings.shape_tolerance:
        return []
    message = f"The clip is {scan.width}x{scan.height}, which is not the shape of {brief.size[0]}x{brief.size[1]}"
    return [_throughout(scan, "shape", "error" if off > settings.shape_limit else "warning", message, {})]


def excuse_fitted_bars(finding: Finding, scan: Scan, brief: Brief) -> Finding:
    """Bars that were in the picture that the renderer was given are not its fault, and a retake would have them too."""
    if finding.kind != "letterbox" or finding.box is None:
        return finding
    x, y, width, height = finding.box
    given = [brief.start_frame] if brief.start_frame else list(brief.portraits.values())[:1]
    for picture in map(read_picture, given):
        if picture is None:
            continue
        down, across = picture.shape[:2]
        fitted = _misfit((across, down), (width, height)) < min(
            0.03, _misfit((across, down), (scan.width, scan.height))
        )
        outside = np.ones((down, across), bool)
        rows = slice(y * down // scan.height, (y + height) * down // scan.height)
        outside[rows, x * across // scan.width : (x + width) * across // scan.width] = False
        if fitted or (
            outside.any() and np.percentile(picture[outside], 80) < _BAR_LEVEL and picture.max() > _BAR_LEVEL
        ):
            return rated(finding, "info", "They come from the picture that the shot starts on.")
    return finding


def check_opening(
    path: Path, scan: Scan, findings: list[Finding], brief: Brief, settings: CriticSettings
) -> list[Finding]:
    """The first sound frame against the start frame. `findings` are the scan's, and tell which frame that is."""
    if brief.start_frame is None:
        return []
    wanted = read_picture(brief.start_frame)
    if wanted is None:
        return [at_head("start_mismatch", "warning", f"Not checked, as {brief.start_frame.name} cannot be read")]
    first, last = clear_run([f for f in findings if f.severity == "error" or hides_head(f)], scan.frames)
    fade = next((f for f in findings if f.kind == "fade_in" and f.end_frame < first), None)
    # No trim would leave so little, so the fault is in the middle and the real head is the one to look at.
    scrap = (last + 1 - first) / scan.fps < settings.gate.least_length * (brief.duration or scan.seconds)
    if last < first or first > scan.frames / 2 or (scrap and not any(map(hides_head, findings))):
        first = 0
    # Through a fade the colours are meant to differ, and the camera may be well on its way by the end of it.
    strict = brief.continuous and (fade is None or fade.severity == "error")
    if fade is not None and not strict:
        first = (2 * fade.start_frame + fade.end_frame) // 3

    def matches(join: Join) -> bool:
        return (
            not is_jump(join, settings.joins)
            if strict
            else join.blank or join.similarity >= settings.joins.least_similarity
        )

    kind = "jump" if brief.continuous else "start_mismatch"
    join = opening_join(wanted, picture_at(path, scan, first), findings)
    if matches(join):
        return judge_join(join, settings.joins) if strict else []
    later = read_frames(path, range(first + 1, first + 1 + round(_FLASH_SECONDS * scan.fps)))
    for index, picture in later.items():
        if matches(opening_join(wanted, picture, findings)):
            flash = at_head(kind, "error", "The clip flashes before it settles on its start frame")
            return [flash.model_copy(update={"end_frame": index - 1})]
    message = judge_join(join, settings.joins)[0].message if strict else "The clip does not open on its start frame"
    return [_throughout(scan, kind, "error", message, measures_of(join))]


def opening_join(wanted: Pixels, head: Pixels, findings: list[Finding]) -> Join:
    """Bars that will be cropped off take no part."""
    joins = [measure_join(wanted, head)]
    for x, y, width, height in [f.box for f in findings if f.kind == "letterbox" and f.box and f.severity == "error"]:
        joins.append(measure_join(wanted, head[y : y + height, x : x + width]))
    return max(joins, key=lambda join: join.similarity)


def picture_at(path: Path, scan: Scan, index: int) -> Pixels:
    """The scan has kept the two frames that are nearly always the ones wanted."""
    if scan.ends is not None and index in (0, scan.frames - 1):
        return scan.ends[bool(index)].bgr()
    return read_frames(path, [index])[index]


def hides_head(finding: Finding) -> bool:
    """The first steps of a fade are too dark to measure, so it may seem to start a little way in."""
    return finding.kind in ("black", "fade_in") and finding.start_frame <= 4


def _misfit(size: tuple[int, int], wanted: tuple[int, int]) -> float:
    ratio = size[0] * wanted[1] / (size[1] * wanted[0])
    return 1 - min(ratio, 1 / ratio)


def _throughout(scan: Scan, kind: str, severity: Severity, message: str, measures: dict[str, float]) -> Finding:
    last = scan.frames - 1
    return Finding(kind=kind, start_frame=0, end_frame=last, severity=severity, message=message, measures=measures)
