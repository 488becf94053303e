"""Every shot's start frame, as a panel of the storyboard."""

from dataclasses import dataclass

from orchestrator.graph.plan import State, Step
from orchestrator.review.reader import Snapshot
from orchestrator.review.state import app_state
from orchestrator.review.viewers import poster
from orchestrator.review.wording import shot_number
from orchestrator.store.records import Take


@dataclass(frozen=True)
class Panel:
    step: Step
    #: The addresses of its start frame and, where that was generated, of the portrait that it should resemble.
    picture: str | None
    portrait: str | None
    #: Why no video is being bought from it, or what the face check doubts.
    fault: str

    @property
    def still(self) -> Take | None:
        return self.step.still

    @property
    def replaceable(self) -> bool:
        return self.step.resolved.still_key is not None

    @property
    def undecided(self) -> bool:
        """Once video has been made from a still, it is the take that is judged."""
        history = self.step.history
        return self.still is not None and not history.still_approved and (history.accepted is None or self.step.previs)

    @property
    def to_make(self) -> bool:
        return self.step.wants_still

    @property
    def words(self) -> str:
        shot = self.step.shot
        return shot.title_card or self.step.resolved.still_prompt or shot.prompt

    @property
    def standing(self) -> tuple[str, str]:
        """A word or two, and their colour."""
        step = self.step
        if self.still:
            return (
                ("approved", "good") if step.history.still_approved else ("still", "warning" if self.fault else "busy")
            )
        if step.wants_still:
            return "to make", "info"
        if step.shot.is_ready_made:
            return "title" if step.shot.title_card is not None else "ready made", "info"
        return {"tail": "continues", "keyframe": "your picture", "none": "no picture"}.get(
            step.source, step.source
        ), "info"

    @property
    def absence(self) -> str:
        step = self.step
        if step.parent:
            return f"Starts where {shot_number(step.parent.id)} ends"
        if step.shot.is_ready_made:
            return step.reason
        return "Not made yet" if step.wants_still else "Starts from the prompt alone"

    @property
    def why_fixed(self) -> str:
        """What is said to someone who tries to decide on a panel that has no still."""
        step = self.step
        if step.parent:
            return f"It starts from the last frame of {shot_number(step.parent.id)}. Retake it as a cut to change that."
        if self.replaceable:
            return "It has no still yet. Drop a picture on it, or have one made with `orch render --stills`."
        return "The shot list names this picture. Change it there."


def panels_of(snapshot: Snapshot) -> list[Panel]:
    address, panels = app_state().files.address, []
    for step in snapshot.plan.steps:
        portrait = step.resolved.portrait.path if step.still and step.resolved.portrait else None
        doubts = [remark.message for remark in snapshot.remarks_on[step.id] if remark.kind in ("doubt", "safeguard")]
        if step.state is State.NEEDS_REVIEW:
            doubts.insert(0, step.reason)
        # A shot that has takes is judged by them, in the queue.
        fault = doubts[0] if doubts and (step.previs or not step.history.live) else ""
        start = address(step.start_frame)
        picture = poster(step) if step.shot.is_ready_made else start and f"{start}/small.jpg"
        panels.append(Panel(step, picture, address(portrait), fault))
    return panels
