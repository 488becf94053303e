"""Turns findings into a score, an action, and words for the filmmaker and for the video model."""

from collections.abc import Iterable, Sequence
from math import prod

from critic.intent import is_blank_edge
from critic.panel import UNCHECKED
from critic.verdict import Action, ShotEvaluation, VideoCriticVerdict
from detectors.finding import Finding

#: The most that a take with an error can score, and the least that warnings alone can leave it.
_BEST_REJECTED, _WORST_ACCEPTED = 0.75, 0.85
_WARNING_COST = 0.04

#: What an error costs when it spoils one frame, and when it spoils them all. A take that an editor could still
#: use ranks above one that nobody could, since the best rejected take is the one offered for review.
_COSTS = {
    "unreadable": (1.0, 1.0),
    "black": (0.25, 0.98),
    "frozen": (0.1, 0.9),
    "fade_in": (0.15, 0.9),
    "fade_out": (0.15, 0.9),
    "cut": (0.45, 0.45),
    "dissolve": (0.4, 0.8),
    "flicker": (0.2, 0.6),
    "burned_text": (0.25, 0.5),
    "letterbox": (0.2, 0.2),
    "jump": (0.2, 0.55),
    "start_mismatch": (0.2, 0.55),
    "colour_shift": (0.05, 0.05),
    "colour_drift": (0.05, 0.05),
    "length": (0.3, 0.9),
    "truncated": (0.5, 0.9),
    "damaged": (0.4, 0.9),
}
_OTHER_COST = (0.3, 0.3)

_ONE_SHOT = "Film one continuous shot from one camera, with no cut, dissolve or change of scene."
_EVEN_LIGHT = "Keep the picture fully lit from the first frame to the last, with no fade and no black frames."
_OPEN_ON_IT = "Open exactly on the given start frame, with the same framing, people and place, and carry on from it."
_HEARD = "Give the shot clear, unbroken sound from start to end."
_RETAKE_NOTES = {
    "cut": _ONE_SHOT,
    "dissolve": _ONE_SHOT,
    "fade_in": _EVEN_LIGHT,
    "fade_out": _EVEN_LIGHT,
    "black": _EVEN_LIGHT,
    "frozen": "Keep natural movement going from the first frame to the last; the picture must never freeze.",
    "flicker": "Keep the light steady, with no flicker.",
    "letterbox": "Fill the whole frame, with no black bars.",
    "burned_text": "The last take had captions printed on the picture. Show no subtitles, captions or other text.",
    "wrong_text": "Spell the words on screen exactly as they are given.",
    "jump": _OPEN_ON_IT,
    "start_mismatch": _OPEN_ON_IT,
    "colour_shift": "Keep the colours and the light of the start frame.",
    "length": "Run for the whole length asked for.",
    "shape": "Use the aspect ratio asked for.",
    "clipping": "Keep the sound at a moderate level, with no distortion.",
    **dict.fromkeys(("no_audio", "silence", "dropout", "audio_length", "audio_broken"), _HEARD),
}


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def score_of(findings: Sequence[Finding], frames: int) -> float:
    warnings = len({finding.kind for finding in findings if finding.severity == "warning"})
    score = max(_WORST_ACCEPTED, 1 - _WARNING_COST * warnings)
    if errors := errors_in(findings):
        score *= _BEST_REJECTED * prod(1 - _cost(error, frames) for error in errors)
    return round(score, 3)


def describe(finding: Finding) -> str:
    first, last = finding.start_frame, finding.end_frame
    place = f"frame {first}" if first == last else f"frames {first}-{last}"
    return f"{finding.kind}, {place}: {finding.message}"


def retake_notes(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_RETAKE_NOTES[e.kind] for e in errors_in(findings) if e.kind in _RETAKE_NOTES))


def shot_verdict(
    findings: Sequence[Finding],
    frames: int,
    action: Action,
    *,
    threshold: float,
    shot_id: str,
    audio_ok: bool,
    advice: Sequence[str] = (),
) -> VideoCriticVerdict:
    score = score_of(findings, frames)
    # The first note is given as the reason for a rejection, so the gravest fault leads.
    ranked = sorted(findings, key=lambda finding: -_cost(finding, frames) if finding.severity == "error" else 1)
    notes = [describe(finding) for finding in ranked if finding.severity != "info"]
    if action is Action.APPROVE and score < threshold:
        action = Action.RETAKE_SHOT
        notes.append(f"The score of {score:g} is under the threshold of {threshold:g}.")
    return VideoCriticVerdict(
        overall_score=score,
        approved=action is Action.APPROVE,
        action=action,
        threshold=threshold,
        notes=(*notes, *advice, UNCHECKED),
        retake_notes=retake_notes(findings),
        shot=ShotEvaluation(shot_id=shot_id, score=score, findings=tuple(findings), audio_ok=audio_ok),
    )


def _cost(error: Finding, frames: int) -> float:
    if is_blank_edge(error):
        return 0.0
    least, most = _COSTS.get(error.kind, _OTHER_COST)
    spoiled = error.measures.get("missing", (error.end_frame - error.start_frame + 1) / max(1, frames))
    return least + (most - least) * min(1.0, max(0.0, spoiled))
