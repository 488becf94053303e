"""Sets aside the findings that the shot intends, and whatever goes with them."""

from collections.abc import Sequence

from critic.brief import Brief
from critic.checks.protocol import rated
from critic.kinds import ALLOWABLE, KINDS, is_blank_edge
from detectors.finding import Finding

#: Spans this many frames apart still touch: the last steps of a fade are too dark to measure.
_TOUCHING = 4


def allowed_kinds(brief: Brief) -> set[str]:
    kinds = set(brief.allow) & set(ALLOWABLE)
    if brief.expected_text:
        kinds.add("burned_text")
    if "burned_text" in kinds:
        kinds.add("watermark")
    if "colour_drift" in kinds:
        kinds.add("colour_shift")
    if kinds & {"jump", "start_mismatch"}:
        kinds |= {"jump", "start_mismatch"}
    return kinds


def excuse(findings: Sequence[Finding], brief: Brief) -> list[Finding]:
    """The same findings, with the intended ones as `info`."""
    kinds = allowed_kinds(brief)
    intended = [finding for finding in findings if finding.kind in kinds]
    for cover in intended:  # the list grows: a fade covers its black, and that black its stillness
        intended += [f for f in findings if f not in intended and _covers(cover, f)]
    return [rated(f, "info", "The shot allows it.") if f in intended else f for f in findings]


def _covers(cover: Finding, other: Finding) -> bool:
    if is_blank_edge(other) and cover.kind in ("black", "fade_in", "fade_out"):
        return cover.start_frame - _TOUCHING <= other.start_frame <= cover.end_frame + _TOUCHING
    if other.kind not in KINDS[cover.kind].covers:
        return False
    if cover.kind == "fade_out":
        return cover.start_frame <= other.start_frame <= cover.end_frame + _TOUCHING
    if cover.kind == "fade_in":
        return cover.start_frame - _TOUCHING <= other.end_frame <= cover.end_frame
    return cover.start_frame - 1 <= other.start_frame and other.end_frame <= cover.end_frame + 1
