"""What a person needs to see in order to judge a finding: pictures side by side, or a line against what was heard."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher

from critic.kinds import KINDS
from detectors.finding import Finding
from orchestrator.graph.plan import Step
from orchestrator.review.doubts import FACE_KINDS, SPEECH_KINDS
from orchestrator.review.previews import Box
from orchestrator.review.reader import Snapshot
from orchestrator.review.state import app_state
from orchestrator.review.viewers import Viewer, clip_of
from orchestrator.review.wording import shot_number

MOST_SHOWN = 4
_CHAIN_KINDS = ("burn", "decay", "colour_drift", "soft")
_OPENING_KINDS = ("start_mismatch", "jump", "colour_shift")

#: Each word, and whether the other side lacks it.
Words = list[tuple[str, bool]]


@dataclass(frozen=True)
class Figure:
    address: str
    caption: str


@dataclass(frozen=True)
class Evidence:
    finding: Finding
    figures: tuple[Figure, ...] = ()
    line: Words | None = None
    heard: Words | None = None


def evidence_for(viewer: Viewer, step: Step, snapshot: Snapshot) -> list[Evidence]:
    """Errors first. A finding that has nothing to show is left out."""
    faults = sorted((f for f in viewer.findings if f.severity != "info"), key=lambda f: f.severity != "error")
    found = (_evidence(finding, viewer, step, snapshot) for finding in faults)
    return [evidence for evidence in found if evidence.figures or evidence.line][:MOST_SHOWN]


def compare_words(line: str, heard: str) -> tuple[Words, Words]:
    """Whatever their case and punctuation."""
    written, said = line.split(), heard.split()
    blocks = SequenceMatcher(None, _plain(written), _plain(said), autojunk=False).get_matching_blocks()
    in_line = {block.a + offset for block in blocks for offset in range(block.size)}
    in_heard = {block.b + offset for block in blocks for offset in range(block.size)}
    return (
        [(word, place not in in_line) for place, word in enumerate(written)],
        [(word, place not in in_heard) for place, word in enumerate(said)],
    )


def _plain(words: list[str]) -> list[str]:
    return [re.sub(r"\W", "", unicodedata.normalize("NFC", word)).casefold() for word in words]


def _evidence(finding: Finding, viewer: Viewer, step: Step, snapshot: Snapshot) -> Evidence:
    if finding.kind in SPEECH_KINDS:
        line, heard = compare_words(step.shot.dialogue, finding.text or "")
        return Evidence(finding, line=line, heard=heard)
    if viewer.address is None:
        return Evidence(finding)
    return Evidence(finding, tuple(filter(None, _figures(finding, viewer, step, snapshot))))


def _figures(finding: Finding, viewer: Viewer, step: Step, snapshot: Snapshot) -> list[Figure | None]:
    def here(frame: int, caption: str = "This take", box: Box | None = None) -> Figure | None:
        frame = max(0, min(frame, viewer.frames - 1))
        return _frame(viewer.address, frame, f"{caption}, frame {frame}", box)

    start, end = finding.start_frame, finding.end_frame
    if finding in viewer.join_faults:
        return [_last_frame(snapshot.before(step)), here(0)]
    if finding.kind in FACE_KINDS:
        anchor = [_picture(portrait.path, f"{name}’s portrait") for name, portrait in step.resolved.portraits[:1]]
        return [*anchor, here((start + end) // 2, box=finding.box), _lookalike(finding, snapshot)]
    if finding.kind in _CHAIN_KINDS:
        return [_chain_opening(step) or here(0), here(end)]
    if finding.kind in _OPENING_KINDS:
        return [_picture(viewer.take.start_frame, "Its start frame"), here(start)]
    if finding.kind in KINDS and not KINDS[finding.kind].visible:
        return []
    if finding.box:
        return [here((start + end) // 2), here((start + end) // 2, "Enlarged", finding.box)]
    return [here(start - 1, "Before"), here((start + end) // 2, "During")] if start else [here(start), here(end)]


def _lookalike(finding: Finding, snapshot: Snapshot) -> Figure | None:
    cast = snapshot.project.cast
    key = cast.find(finding.text) if finding.text else None
    portraits = cast.characters[key].portraits if key and key in cast.characters else ()
    return _picture(portraits[0], f"{finding.text}’s portrait") if portraits else None


def _chain_opening(step: Step) -> Figure | None:
    first = step.parent
    while first and first.parent:
        first = first.parent
    clip = clip_of(first) if first else None
    return _frame(clip.address, 0, f"The chain’s first frame, in {shot_number(first.id)}") if first and clip else None


def _last_frame(step: Step | None) -> Figure | None:
    clip = clip_of(step) if step else None
    return _frame(clip.address, clip.frames - 1, f"The end of {shot_number(step.id)}") if step and clip else None


def _frame(clip: str | None, index: int, caption: str, box: Box | None = None) -> Figure | None:
    return Figure(f"{clip}/{index}/large.jpg{_query(box)}", caption) if clip else None


def _picture(path: str | None, caption: str, box: Box | None = None) -> Figure | None:
    address = app_state().files.address(path)
    return Figure(f"{address}/large.jpg{_query(box)}", caption) if address else None


def _query(box: Box | None) -> str:
    return f"?box={','.join(map(str, box))}" if box else ""
