"""The shot gate: one take against its brief."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

import detectors
from critic.audio_guard import guard_audio
from critic.brief import Brief
from critic.intent import excuse
from critic.joins import at_head
from critic.kinds import SOUND_KINDS
from critic.light import as_light
from critic.panel import Panel
from critic.request import check_length, check_opening, check_shape, excuse_fitted_bars
from critic.salvage import COLOUR_KINDS, is_end_hold, salvage, spare_spoken_holds
from critic.scoring import errors_in, shot_verdict
from critic.settings import CriticSettings, GateSettings
from critic.verdict import Action, VideoCriticVerdict
from detectors.finding import Finding
from detectors.scan import Scan
from detectors.text import check_words, read_findings
from detectors.video import UnreadableMedia

#: A blur is sudden when it comes within this many seconds.
_BLUR_ONSET = 0.17
#: One that lasts longer than this many seconds is a change of focus.
_BLUR_SECONDS = 1.0


def evaluate_shot_gate(
    video_path: str | PathLike[str],
    brief: Brief | None = None,
    *,
    settings: CriticSettings | None = None,
    scan: Scan | None = None,
    panel: Panel | None = None,
) -> VideoCriticVerdict:
    """Judges a clip by measurement, and then by the panel's models if it has passed.

    A missing or corrupt clip gets a verdict too. `scan` saves the decode when the caller already has one.
    """
    path, brief, settings = Path(video_path), brief or Brief(), settings or CriticSettings()
    try:
        scan = scan or detectors.scan(path, settings.scan)
        verdict = judge(scan, examine(path, scan, brief, settings), brief, settings)
    except UnreadableMedia as error:
        return unreadable(error, brief, settings)
    return panel.review(path, brief, verdict) if panel else verdict


def examine(
    path: Path, scan: Scan, brief: Brief, settings: CriticSettings, *, neighbours_heard: bool = False
) -> list[Finding]:
    """Every finding, each as grave as the brief makes it."""
    seen = (finding for finding in scan.findings if finding.kind not in SOUND_KINDS)
    findings = [as_light(excuse_fitted_bars(finding, scan, brief), scan, brief) for finding in seen]
    language = settings.scan.text.language
    if settings.read_text:
        findings = list(read_findings(path, findings, language))
    if brief.expected_text and (wrong := check_words(path, brief.expected_text, language)):
        findings.append(wrong)
    findings += _blurred_tail(scan, findings, settings.gate)
    findings += check_opening(path, scan, excuse(findings, brief), brief, settings)
    findings += check_length(scan, brief, settings.gate) + check_shape(scan, brief, settings.gate)
    findings += guard_audio(scan, brief.audio, neighbours_heard=neighbours_heard)
    findings = spare_spoken_holds(scan, excuse(findings, brief), brief, settings.gate)
    return sorted(findings, key=lambda finding: finding.start_frame)


def judge(scan: Scan, findings: Sequence[Finding], brief: Brief, settings: CriticSettings) -> VideoCriticVerdict:
    errors = errors_in(findings)
    faults = [error for error in errors if error.kind not in COLOUR_KINDS]
    kept = salvage(scan, findings, brief, settings.gate) if faults else None
    advice = []
    if not faults:
        action = Action.APPLY_COLOR_MATCH if errors else Action.APPROVE
    elif kept is not None and all(is_end_hold(fault, scan.frames) for fault in faults):
        action = Action.TRIM_STATIC
    else:
        action = Action.RETAKE_SHOT
    if kept is not None:
        steps = [f"keeping frames {kept.first}-{kept.last}"] if kept.last - kept.first + 1 < scan.frames else []
        steps += ["cropping the bars"] if kept.crop else []
        advice = [f"It can be mended by {' and '.join(steps)}."] if steps else []
    return shot_verdict(
        findings,
        scan.frames,
        action,
        threshold=settings.threshold,
        shot_id=brief.shot_id,
        audio_ok=not any(error.kind in SOUND_KINDS for error in errors),
        advice=advice,
    )


def unreadable(error: UnreadableMedia, brief: Brief, settings: CriticSettings) -> VideoCriticVerdict:
    findings = [at_head("unreadable", "error", str(error))]
    return shot_verdict(
        findings, 0, Action.RETAKE_SHOT, threshold=settings.threshold, shot_id=brief.shot_id, audio_ok=False
    )


def _blurred_tail(scan: Scan, findings: Sequence[Finding], settings: GateSettings) -> list[Finding]:
    """The last frames lose their detail all at once. A slow softening never falls that far within the onset."""
    onset, last = max(1, round(_BLUR_ONSET * scan.fps)), scan.frames - 1
    sharpness = scan.sharpness
    for blurred in range(max(2 * onset, scan.frames - round(_BLUR_SECONDS * scan.fps)), scan.frames):
        before = float(np.median(sharpness[blurred - 2 * onset : blurred - onset + 1]))
        if sharpness[blurred:].max() >= settings.blurred_tail * before:
            continue
        start = blurred
        while start > onset and sharpness[start - 1] < before * (1 + settings.blurred_tail) / 2:
            start -= 1
        # These take detail away as well, and have their own findings.
        if any(f.kind in ("black", "fade_out", "cut", "dissolve") and f.end_frame >= start - 1 for f in findings):
            return []
        message = "The last frames are suddenly blurred"
        return [Finding(kind="blurred_tail", start_frame=start, end_frame=last, severity="warning", message=message)]
    return []
