"""Where each shot stands, what is to be done about it, and why."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property
from itertools import groupby, takewhile

from orchestrator.errors import InputError, suggest
from orchestrator.graph.anchor import Remark
from orchestrator.graph.history import ShotHistory
from orchestrator.graph.keys import signature
from orchestrator.graph.resolve import ResolvedShot, Source
from orchestrator.show.ids import parse_id
from orchestrator.show.shot import Shot
from orchestrator.store.records import Take
from orchestrator.store.results import GateResult


class State(StrEnum):
    PENDING = "pending"
    STALE = "stale"
    WAITING = "waiting"
    APPROVED = "approved"
    NEEDS_REVIEW = "needs_review"
    BLOCKED = "blocked"
    UNCERTAIN = "uncertain"


class Work(Enum):
    ORDER_STILL = auto()
    ORDER_TAKE = auto()
    GATE = auto()
    #: Ask again for the model's verdict that the show requires.
    ASK_MODEL = auto()
    #: Take the tail of a take that a person approved as it is.
    USE_WHOLE = auto()
    #: A repaired clip or a tail has been deleted: make the same again.
    REMAKE = auto()


@dataclass(frozen=True)
class Estimate:
    """What a render will order for a shot, at least and at most, and what that costs in US dollars."""

    min_orders: int = 0
    max_orders: int = 0
    min_cost: float = 0.0
    max_cost: float = 0.0


@dataclass(eq=False)
class Step:
    resolved: ResolvedShot
    #: The shot that this one continues.
    parent: Step | None = field(repr=False)
    #: None until the shot before is settled.
    key: str | None
    history: ShotHistory
    #: Finding kinds that the show, the shot or a person has allowed.
    allow: tuple[str, ...] = ()
    state: State = State.PENDING
    reason: str = ""
    #: What can be done now, and the take that it concerns.
    work: Work | None = None
    subject: Take | None = None
    #: The accepted take as it goes into the film, once its files are all there.
    result: GateResult | None = None
    #: The attempts at a start frame from the keyframe prompt, and the one in use.
    stills: tuple[Take, ...] = ()
    still: Take | None = None
    wants_still: bool = False
    #: The shot's takes from before an edit.
    outdated: tuple[Take, ...] = ()
    #: One of its records cannot be read.
    stopped: bool = False
    #: Only a person can move it on.
    held: bool = False
    estimate: Estimate = field(default_factory=Estimate)
    #: Seconds of film that wait on it, its own included.
    depth: float = 0.0
    gate_signature: str = ""

    @property
    def id(self) -> str:
        return self.resolved.shot.id

    @property
    def shot(self) -> Shot:
        return self.resolved.shot

    @property
    def previs(self) -> bool:
        return any(take.kind == "previs" for take in self.history.takes)

    @property
    def source(self) -> Source:
        return "keyframe" if self.still or self.wants_still else self.resolved.source

    @property
    def start_frame(self) -> str | None:
        """None until that file exists."""
        if self.parent:
            result = self.parent.result
            return result.tail.path if result and result.tail else None
        if self.still or self.wants_still:
            return self.still.file if self.still else None
        return self.resolved.picture.path if self.resolved.picture else None

    @property
    def clip_signature(self) -> str:
        take, result = self.history.accepted, self.result
        return signature(take.digest, result.recipe.model_dump_json(exclude_defaults=True)) if take and result else ""


@dataclass(frozen=True)
class Scene:
    id: str
    steps: tuple[Step, ...]

    @property
    def signature(self) -> str | None:
        """Of what the scene gate would judge. None until every shot is approved."""
        if not all(step.result for step in self.steps):
            return None
        return signature([(step.id, step.clip_signature, step.gate_signature) for step in self.steps])


@dataclass(eq=False)
class Plan:
    episode: str
    steps: list[Step]
    remarks: list[Remark]

    @property
    def min_cost(self) -> float:
        return round(sum(step.estimate.min_cost for step in self.steps), 6)

    @property
    def max_cost(self) -> float:
        return round(sum(step.estimate.max_cost for step in self.steps), 6)

    @property
    def complete(self) -> bool:
        return all(step.result for step in self.steps)

    @cached_property
    def scenes(self) -> list[Scene]:
        groups = (tuple(steps) for _, steps in groupby(self.steps, lambda step: step.shot.place.order[0]))
        return [Scene(steps[0].shot.place.scene, steps) for steps in groups]

    def step(self, shot: str) -> Step:
        """By id, in any case and with or without leading zeros."""
        named = parse_id(shot)
        if named is None or named.episode != self.episode or named.order not in self._index:
            raise InputError(f"{self.episode} has no shot '{shot}'. {suggest(shot, (step.id for step in self.steps))}")
        return self.steps[self._index[named.order]]

    def following(self, step: Step) -> list[Step]:
        """The rest of its chain, which a new take of it makes stale."""
        later = (self.steps[i] for i in range(self._index[step.shot.place.order] + 1, len(self.steps)))
        return list(takewhile(lambda other: other.parent is not None, later))

    @cached_property
    def _index(self) -> dict[tuple[int, int, str], int]:
        return {step.shot.place.order: index for index, step in enumerate(self.steps)}
