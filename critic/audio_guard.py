"""Judges a take's sound by the shot's `audio` policy."""

from critic.brief import AudioPolicy
from critic.intent import rated
from critic.kinds import SOUND_KINDS
from detectors.finding import Finding
from detectors.scan import Scan

#: A track that lacks more than this share of the picture's length is broken, whatever the policy.
_MOST_MISSING = 0.25


def guard_audio(scan: Scan, policy: AudioPolicy, *, neighbours_heard: bool = False) -> list[Finding]:
    """The scan's findings about sound, each as grave as the policy makes it."""
    findings = [finding for finding in scan.findings if finding.kind in SOUND_KINDS]
    if policy == "silent":
        return [rated(finding, "info", "The shot is silent in the film.") for finding in findings]
    if scan.audio is None:
        message = "The clip has no sound track"
        findings.append(
            Finding(kind="no_audio", start_frame=0, end_frame=scan.frames - 1, severity="info", message=message)
        )
    return [_judged(finding, scan, policy == "required", neighbours_heard) for finding in findings]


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
