"""From a step of the plan to a take's record."""

from typing import Literal

from orchestrator.graph.keys import signature
from orchestrator.graph.plan import Step
from orchestrator.project import Project
from orchestrator.store.ledger import Ledger
from orchestrator.store.media import stray_clips, take_number
from orchestrator.store.records import Take


def new_take(project: Project, ledger: Ledger, step: Step, renderer: str, *, still: bool = False) -> Take:
    """The intent, not yet on record."""
    resolved, layout, terms = step.resolved, project.layout, project.renderer(renderer).terms
    key = resolved.still_key if still else step.key
    assert key is not None
    kind: Literal["video", "still", "previs"] = "still" if still else "previs" if terms.makes == "previs" else "video"
    seconds = 0.0 if still else terms.length_for(resolved.shot.duration)
    number = 0 if kind == "previs" else next_number(ledger, step, kind)
    files = {
        "video": layout.take(step.id, seconds, number),
        "still": layout.still(step.id, number),
        "previs": layout.animatic(ledger.episode, step.id, key),
    }
    return Take(
        shot=step.id,
        kind=kind,
        number=number,
        key=key,
        shot_key=resolved.shot_key,
        origin="by_hand" if terms.makes == "by_hand" else "rendered",
        renderer=renderer,
        model=terms.model,
        price=terms.price_for(seconds),
        prompt=resolved.still_prompt if still else resolved.shot.prompt,
        duration=seconds,
        seed=int(signature(step.id, key, number), 16) % 2**31,
        notes=step.history.notes,
        start_frame=None if still else step.start_frame,
        still=step.still.digest if step.still and not still else None,
        answers=step.history.retake.uid if step.history.retake else None,
        inherits=next((take.shot for take in step.history.takes if take.shot != step.id), None),
        file=files[kind],
    )


def next_number(ledger: Ledger, step: Step, kind: str) -> int:
    """Past every take on record, and past any stray file that bears a take's name."""
    takes = ledger.takes
    numbers = [take.number for take in takes if take.shot == step.id and take.kind == kind]
    if kind == "video":
        strays = stray_clips(ledger.layout, takes, ledger.episode).get(step.shot.place.order, [])
        numbers += map(take_number, strays)
    return max(numbers, default=0) + 1
