"""From a step of the plan to a take's record."""

import os
from typing import Literal

from orchestrator.graph.choice import wanted_takes
from orchestrator.graph.keys import signature
from orchestrator.graph.plan import Step
from orchestrator.graph.rules import Maker
from orchestrator.project import Project
from orchestrator.store.ledger import Ledger
from orchestrator.store.media import take_number
from orchestrator.store.records import Take


def new_take(project: Project, ledger: Ledger, step: Step, maker: Maker, *, still: bool = False) -> Take:
    """The intent, not yet on record."""
    resolved, layout, terms = step.resolved, project.layout, maker.terms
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
    replaced = step.history.accepted if step.refreshing and not still else None
    aimed = step.aim_at if step.end_frame and terms.takes_end_frame and not still else None
    return Take(
        shot=step.id,
        kind=kind,
        number=number,
        key=key,
        shot_key=resolved.shot_key,
        lineage=None if kind == "previs" else step.lineage,
        origin="by_hand" if terms.makes == "by_hand" else "rendered",
        renderer=maker.renderer,
        profile=maker.profile,
        model=terms.model,
        price=terms.price_for(seconds),
        prompt=(resolved.still_prompt if still else "") or resolved.shot.prompt,
        duration=seconds,
        seed=int(signature(step.id, key, number), 16) % 2**31,
        notes=step.history.notes,
        start_frame=None if still else step.start_frame,
        still=step.still.digest if step.still and not still else None,
        answers=step.history.retake.uid if step.history.retake else None,
        refreshes=replaced.uid if replaced else None,
        aimed_at=aimed.uid if aimed else None,
        best_of=wanted_takes(step.attempts, maker.best_of),
        file=files[kind],
    )


def next_number(ledger: Ledger, step: Step, kind: str) -> int:
    """Past the takes that were made under its id, those that it has brought from another, and any stray file's."""
    own = (take for series in step.match.everything for take in series.takes)
    shot = step.id
    takes = [*own, *(take for take in ledger.takes if take.shot == shot)]
    numbers = [take.number for take in takes if take.kind == kind]
    videos = ledger.layout.root / ledger.layout.paths.videos
    if kind == "video" and videos.is_dir():
        names = os.listdir(videos)  # noqa: PTH208  names alone are much quicker
        numbers += [take_number(name) for name in names if name.lower().startswith(shot + "_")]
    return max(numbers, default=0) + 1
