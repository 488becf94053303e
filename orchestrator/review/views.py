"""The pages."""

from flask import Blueprint, abort, render_template, request

from orchestrator.errors import InputError
from orchestrator.graph.plan import State, Step
from orchestrator.post.timeline import lay_out
from orchestrator.production.edit import build_edit
from orchestrator.review.cards import awaited, cards_of
from orchestrator.review.doubts import find_doubts, unjudged
from orchestrator.review.previews import loop_frames
from orchestrator.review.reader import Snapshot
from orchestrator.review.state import app_state
from orchestrator.review.viewers import result_of, viewers_of

views = Blueprint("views", __name__)

#: Few enough that nobody approves a face that they have not scrolled to.
FACES_A_PAGE = 12


@views.get("/")
def episode() -> bytes:
    return _page("episode.html", app_state().reader.read())


@views.get("/shots/<shot>")
def shot(shot: str) -> bytes:
    snapshot = app_state().reader.read()
    try:
        step = snapshot.plan.step(shot)
    except InputError as error:
        abort(404, str(error))
    steps = snapshot.plan.steps
    place = steps.index(step)
    before = steps[place - 1] if place else None
    return _page(
        "shot.html",
        snapshot,
        step=step,
        viewers=viewers_of(step),
        before=before,
        after=steps[place + 1] if place + 1 < len(steps) else None,
        join=_join(before, step),
        next_doubt=_next_doubt(snapshot, place),
    )


@views.get("/faces")
def faces() -> bytes:
    snapshot = app_state().reader.read()
    steps = unjudged(snapshot)
    last = max(0, len(steps) - 1) // FACES_A_PAGE + 1
    page = max(1, min(last, request.args.get("page", 1, type=int)))
    return _page("faces.html", snapshot, rows=steps[(page - 1) * FACES_A_PAGE :][:FACES_A_PAGE], page=page, last=last)


@views.get("/inbox")
def inbox() -> bytes:
    snapshot = app_state().reader.read()
    return _page("inbox.html", snapshot, cards=cards_of(snapshot))


@views.get("/film")
def film() -> bytes:
    snapshot = app_state().reader.read()
    timeline = lay_out(build_edit(snapshot.project, snapshot.plan, snapshot.ledger))
    placements = {placement.event.shot: placement for placement in timeline.placements}
    return _page("film.html", snapshot, timeline=timeline, placements=placements, fps=float(timeline.rate))


def _page(template: str, snapshot: Snapshot, **context: object) -> bytes:
    return render_template(
        template,
        snapshot=snapshot,
        doubts={doubt.step.id: doubt for doubt in find_doubts(snapshot)},
        faces=unjudged(snapshot),
        awaited=awaited(snapshot.plan),
        approved=sum(step.state is State.APPROVED for step in snapshot.plan.steps),
        **context,
    ).encode(errors="replace")


def _join(before: Step | None, step: Step) -> dict[str, object]:
    """For the page's script, which adds the address of the take that is selected."""
    result = result_of(before) if before else None
    address = app_state().files.address(result.clip) if result and result.frames else None
    if result is None or address is None:
        return {}
    return {
        "data-join": f"{address}/{'continuous' if step.parent else 'cut'}",
        "data-join-frames": min(result.frames, loop_frames(result.fps)),
        "data-join-fps": result.fps,
    }


def _next_doubt(snapshot: Snapshot, place: int) -> str:
    """Onwards through the film and round to its start; when none is left, the faces or the episode."""
    doubted = {doubt.step for doubt in find_doubts(snapshot)}
    steps = snapshot.plan.steps
    if step := next((step for step in (*steps[place + 1 :], *steps[:place]) if step in doubted), None):
        return f"/shots/{step.id}"
    return "/faces" if unjudged(snapshot) else "/"
