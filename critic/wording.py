"""Findings, repairs and verdicts in a filmmaker's words. JSON keeps the constants."""

from collections.abc import Iterable

from critic.brief import AREAS
from critic.verdict import Action, VideoCriticVerdict
from detectors.finding import Finding

_REPAIRS = {
    "TRIM_STATIC": "held frames trimmed",
    "TRIM_ENDS": "spoilt end trimmed",
    "CROP_BARS": "bars cropped",
    "APPLY_COLOR_MATCH": "colour matched",
}
ACTION_WORDS = {
    Action.APPROVE: "approved",
    Action.RETAKE_SHOT: "needs a retake",
    Action.TRIM_STATIC: "needs a trim",
    Action.APPLY_COLOR_MATCH: "needs a colour match",
}


def describe(finding: Finding) -> str:
    first, last = finding.start_frame, finding.end_frame
    place = f"frame {first}" if first == last else f"frames {first}-{last}"
    return f"{finding.kind}, {place}: {finding.message}"


def repair_words(repairs: Iterable[str]) -> str:
    return ", ".join(_REPAIRS.get(repair, repair) for repair in repairs)


def unchecked_line(verdicts: Iterable[VideoCriticVerdict]) -> str:
    """What went unchecked in these takes, each area with its commonest reason. Empty if nothing did."""
    reasons = [verdict.why_unchecked for verdict in verdicts]
    parts = []
    for area in AREAS:
        if whys := [why[area] for why in reasons if area in why]:
            count = "" if len(whys) == len(reasons) else f" in {len(whys)} of {len(reasons)}"
            parts.append(f"{area}{count} ({max(dict.fromkeys(whys), key=whys.count).rstrip('.')})")
    return f"Not checked: {'; '.join(parts)}." if parts else ""
