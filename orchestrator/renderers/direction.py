"""The full prompt: the author's words first, then what every model has to be told.

None of this is in the render key, so the wording can improve without making a take stale.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from orchestrator.renderers.protocol import Request

#: What the gate rejects, as a model is told it. A shot that allows one of the kinds is not told.
_FAULTS = {
    "cuts": ("cut",),
    "dissolves": ("dissolve",),
    "fades": ("fade_in", "fade_out"),
    "black bars": ("letterbox",),
    "watermarks": ("watermark",),
}
_LETTERING = ("captions", "subtitles", "on-screen text")


def direct(request: Request) -> str:
    """The prompt for a take."""
    return _paragraphs(
        request.prompt,
        _opening(request),
        _sound(request),
        _words(request),
        "" if {"cut", "dissolve"} & set(request.allow) else "Film it as one continuous shot, from a single camera.",
        _forbid(exclusions(request)),
        _notes(request),
    )


def direct_still(request: Request) -> str:
    """The prompt for a start frame, which follows the portraits in their order."""
    lettering = () if _wants_lettering(request) else _LETTERING
    return _paragraphs(
        request.prompt,
        name_portraits(request.portraits),
        "Make a single film still that fills the frame: the first frame of this shot.",
        _words(request),
        _forbid(("panels", "borders", "watermarks", *lettering)),
        _notes(request),
    )


def exclusions(request: Request) -> tuple[str, ...]:
    """What must not appear, for models that take a negative prompt."""
    faults = tuple(fault for fault, kinds in _FAULTS.items() if not set(kinds) & set(request.allow))
    return faults if _wants_lettering(request) else (*faults, *_LETTERING)


def name_portraits(portraits: Sequence[tuple[str, Path]]) -> str:
    """Says who is in each picture, for a call that sends the portraits in their order."""
    if not portraits:
        return ""
    names = " ".join(f"Reference picture {n} shows {name}." for n, (name, _) in enumerate(portraits, 1))
    return f"{names} Keep each face, hairstyle and costume as in its reference."


def _opening(request: Request) -> str:
    if request.start_frame is None:
        return ""
    if request.take_type == "CONTINUOUS_TAKE":
        return (
            "The picture is the first frame. Carry on from it without a pause, with the same people, place and light."
        )
    return "The picture is the first frame. Keep the look of anyone in it."


def _sound(request: Request) -> str:
    line = request.dialogue.strip()
    if request.audio == "silent":
        mouthed = f"This line is mouthed, neither heard nor written: {line}\n" if line else ""
        return f"{mouthed}The shot is silent: no speech, music or effects."
    if line:
        return f"This line is spoken aloud in its own language, and never written on screen: {line}"
    return "The natural sound of the scene is heard throughout." if request.audio == "required" else ""


def _words(request: Request) -> str:
    return f"Show exactly these words, and no others: {request.expected_text}" if request.expected_text else ""


def _wants_lettering(request: Request) -> bool:
    return bool(request.expected_text) or "burned_text" in request.allow


def _forbid(things: Iterable[str]) -> str:
    return " ".join(f"No {thing}." for thing in things)


def _notes(request: Request) -> str:
    notes = "".join(f"\n- {note}" for note in dict.fromkeys(request.notes))
    return f"Notes for this take:{notes}" if notes else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())
