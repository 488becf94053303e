"""From a step of the plan to a take's record and the renderer's request."""

from typing import Literal

from orchestrator.graph.keys import signature
from orchestrator.graph.plan import Step
from orchestrator.project import Project
from orchestrator.renderers.protocol import Request
from orchestrator.show import pictures
from orchestrator.show.pictures import Picture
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


def request_for(project: Project, step: Step, take: Take, folder: str) -> Request:
    shot, root = step.shot, project.root
    opener = step
    while opener.parent:
        opener = opener.parent
    start = None if take.kind == "still" else start_picture(project, step)
    opening = start_picture(project, opener) if step.parent and take.kind == "previs" else None
    return Request(
        shot_id=shot.id,
        take=take.number,
        take_type=step.resolved.take_type.value,
        prompt=take.prompt,
        duration=take.duration,
        seed=take.seed,
        start_frame=root / start if start else None,
        opening_frame=root / opening if opening else None,
        folder=root / folder,
        portraits=tuple((name, root / reference(project, picture)) for name, picture in step.resolved.portraits),
        dialogue=shot.dialogue,
        audio=shot.audio,
        allow=step.allow,
        expected_text=shot.expected_text,
        notes=take.notes,
    )


def start_picture(project: Project, step: Step) -> str | None:
    """The tail as it is, or the start frame fitted to the show."""
    if step.parent:
        return step.start_frame
    picture = project.fingerprints.picture(step.still.file) if step.still else step.resolved.picture
    if picture is None:
        return None
    show = project.settings.show
    path = project.layout.fitted(picture.digest, show.size)
    if not project.fingerprints.exists(path):
        pictures.fit(project.root / picture.path, project.root / path, show.width, show.height)
    return path


def reference(project: Project, portrait: Picture) -> str:
    path = project.layout.fitted(portrait.digest, "reference")
    if not project.fingerprints.exists(path):
        pictures.copy_for_reference(project.root / portrait.path, project.root / path)
    return path
