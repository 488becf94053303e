"""What follows from a decision, read from the plan before it and the plan that it would lead to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from orchestrator.graph.plan import Plan, State, Step
from orchestrator.review.wording import dollars, plural, shot_number
from orchestrator.store.records import Decision


@dataclass(frozen=True)
class Effect:
    words: str
    #: A person must have read it before the decision is recorded.
    grave: bool = False
    #: One line for each shot that it concerns.
    shots: tuple[str, ...] = ()


def effects_of(drafts: Sequence[Decision], before: Plan, after: Plan) -> list[Effect]:
    decided = {draft.shot for draft in drafts}
    pairs = list(zip(before.steps, after.steps, strict=True))
    others = [(old, new) for old, new in pairs if old.id not in decided]
    return [*_on_other_shots(others), *_on_takes_in_flight(pairs)]


def _on_other_shots(pairs: Sequence[tuple[Step, Step]]) -> Iterator[Effect]:
    if stale := [new.id for old, new in pairs if old.state is State.APPROVED and new.state is not State.APPROVED]:
        yield Effect(f"{plural(len(stale), 'later shot')} will be stale, and be made again:", True, tuple(stale))
    switched = [
        f"{new.id}: take {take.number}"
        for old, new in pairs
        if (take := new.history.accepted) and take.uid != (old.history.accepted and old.history.accepted.uid)
    ]
    if switched:
        yield Effect(f"{plural(len(switched), 'later shot')} will go back to an earlier take:", True, tuple(switched))
    if freed := [new for old, new in pairs if old.state is State.BLOCKED and old.held and not new.held]:
        yield Effect(f"{plural(len(freed), 'blocked shot')} can go on.")


def _on_takes_in_flight(pairs: Sequence[tuple[Step, Step]]) -> Iterator[Effect]:
    for old, new in pairs:
        wanted = {take.uid for take in new.history.live}
        for take in old.history.live:
            if take.is_open and take.origin == "rendered" and take.uid not in wanted:
                paid = f", paid for at {dollars(take.price)}," if take.price else ""
                yield Effect(
                    f"Take {take.number} of {shot_number(old.id)}{paid} is on its way, and will be set aside.", True
                )
