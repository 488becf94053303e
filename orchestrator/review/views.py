"""The pages."""

from flask import Blueprint, abort, render_template, request

from orchestrator.errors import InputError
from orchestrator.graph.plan import State, Step
from orchestrator.post.timeline import lay_out
from orchestrator.production.edit import build_edit
from orchestrator.review.cards import awaited, cards_of
from orchestrator.review.desk import desk
from orchestrator.review.doubts import find_doubts, unjudged
from orchestrator.review.lookout import Sight
from orchestrator.review.previews import loop_frames
from orchestrator.review.viewers import finished_of, viewers_of

views = Blueprint("views", __name__)

#: Few enough that nobody approves a face that they have not scrolled to.
FACES_A_PAGE = 12


@views.get("/")
def episode() -> bytes:
    return _page("episode.html", desk().lookout.look())


@views.get("/shots/<shot>")
def shot(shot: str) -> bytes:
    sight = desk().lookout.look()
    try:
        step = sight.plan.step(shot)
    except InputError as error:
        abort(404, str(error))
    steps = sight.plan.steps
    place = steps.index(step)
    before = steps[place - 1] if place else None
    return _page(
        "shot.html",
        sight,
        step=step,
        viewers=viewers_of(step),
        before=before,
        after=steps[place + 1] if place + 1 < len(steps) else None,
        join=_join(before, step),
        next_doubt=_next_doubt(sight, place),
    )


@views.get("/faces")
def faces() -> bytes:
    sight = desk().lookout.look()
    steps = unjudged(sight)
    last = max(0, len(steps) - 1) // FACES_A_PAGE + 1
    page = max(1, min(last, request.args.get("page", 1, type=int)))
    return _page("faces.html", sight, rows=steps[(page - 1) * FACES_A_PAGE :][:FACES_A_PAGE], page=page, last=last)


@views.get("/inbox")
def inbox() -> bytes:
    sight = desk().lookout.look()
    return _page("inbox.html", sight, cards=cards_of(sight))


@views.get("/film")
def film() -> bytes:
    sight = desk().lookout.look()
    timeline = lay_out(build_edit(sight.project, sight.plan, sight.ledger))
    placements = {placement.event.shot: placement for placement in timeline.placements}
    return _page("film.html", sight, timeline=timeline, placements=placements, fps=float(timeline.rate))


def _page(template: str, sight: Sight, **context: object) -> bytes:
    return render_template(
        template,
        sight=sight,
        doubts={doubt.step.id: doubt for doubt in find_doubts(sight)},
        faces=unjudged(sight),
        awaited=awaited(sight.plan),
        approved=sum(step.state is State.APPROVED for step in sight.plan.steps),
        **context,
    ).encode(errors="replace")


def _join(before: Step | None, step: Step) -> dict[str, object]:
    """For the page's script, which adds the address of the take that is selected."""
    result = finished_of(before) if before else None
    address = desk().library.address(result.clip) if result and result.frames else None
    if result is None or address is None:
        return {}
    return {
        "data-join": f"{address}/{'continuous' if step.parent else 'cut'}",
        "data-join-frames": min(result.frames, loop_frames(result.fps)),
        "data-join-fps": result.fps,
    }


def _next_doubt(sight: Sight, place: int) -> str:
    """Onwards through the film and round to its start; when none is left, the faces or the episode."""
    doubted = {doubt.step for doubt in find_doubts(sight)}
    steps = sight.plan.steps
    if step := next((step for step in (*steps[place + 1 :], *steps[:place]) if step in doubted), None):
        return f"/shots/{step.id}"
    return "/faces" if unjudged(sight) else "/"
