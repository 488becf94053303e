"""The finding kinds that the gates know, gathered from the checks."""

from critic.checks import CHECKS
from detectors.finding import Finding

KINDS = {name: kind for check in CHECKS.values() for name, kind in check.kinds.items()}
#: What `allow` may name.
ALLOWABLE = tuple(name for name, kind in KINDS.items() if kind.allowable)
VISIBLE_KINDS = tuple(name for name, kind in KINDS.items() if kind.visible)
COLOUR_KINDS = ("colour_shift", "colour_drift")


def is_end_hold(finding: Finding, frames: int) -> bool:
    return finding.kind == "frozen" and (finding.start_frame == 0) != (finding.end_frame == frames - 1)


def is_blank_edge(finding: Finding) -> bool:
    """A cut to or from a blank picture, which is one fault with the blank itself."""
    return finding.kind == "cut" and bool(finding.measures.get("blank"))
