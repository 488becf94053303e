"""Judges a take's sound by the shot's `audio` policy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from critic.checks.protocol import Check, CheckInput, CheckResult, Kind, rated
from detectors.finding import Finding, found

if TYPE_CHECKING:
    from detectors.scan import Scan

_BROKEN = Kind(retake_note="Give the shot clear, unbroken sound from start to end.")
KINDS = {
    **dict.fromkeys(("no_audio", "silence", "dropout", "audio_length", "audio_broken"), _BROKEN),
    "clipping": Kind(retake_note="Keep the sound at a moderate level, with no distortion."),
    "loudness": Kind(),
}
#: A track that lacks more than this share of the picture's length is broken, whatever the policy.
_MOST_MISSING = 0.25


def run(take: CheckInput) -> CheckResult:
    scan, policy = take.scan, take.brief.audio
    findings = [finding for finding in scan.findings if finding.kind in KINDS]
    if policy == "silent":
        return CheckResult([rated(finding, "info", "The shot is silent in the film.") for finding in findings])
    if scan.audio is None:
        findings.append(found("no_audio", (0, scan.frames - 1), "The clip has no sound track", "info"))
    return CheckResult([_judged(f, scan, policy == "required", take.previous_has_sound) for f in findings])


def is_heard(scan: Scan) -> bool:
    return scan.audio is not None and not any(_is_mute(finding, scan) for finding in scan.findings)


def _judged(finding: Finding, scan: Scan, required: bool, neighbours_heard: bool) -> Finding:
    if _is_mute(finding, scan):
        if required:
            return rated(finding, "error", "The shot requires sound.")
        return (
            rated(finding, "warning", "The shot beside it has sound.") if neighbours_heard else rated(finding, "info")
        )
    if finding.kind == "audio_broken":
        return rated(finding, "error")
    if finding.kind == "audio_length" and scan.audio is not None:
        missing = 1 - scan.audio.seconds / scan.seconds
        # Sound that runs on is simply cut in the film.
        return rated(finding, "error" if missing > (0 if required else _MOST_MISSING) else "warning")
    if finding.kind in ("clipping", "dropout"):
        return rated(finding, "error" if required and finding.kind == "clipping" else "warning")
    return finding


def _is_mute(finding: Finding, scan: Scan) -> bool:
    span = finding.end_frame - finding.start_frame + 1
    return finding.kind == "no_audio" or (finding.kind == "silence" and span >= 0.9 * scan.frames)


CHECK = Check("sound", KINDS, run)
