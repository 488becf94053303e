"""What a check of an episode can find, beyond what the reader and the planner report themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from detectors.learned.catalogue import SFACE, YUNET
from orchestrator.graph.anchor import Ownership
from orchestrator.graph.plan import Plan
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.production.adopt import predates
from orchestrator.project import Project
from orchestrator.show.episode import Episode
from orchestrator.show.ids import ShotId
from orchestrator.show.pictures import CROP_TOLERANCE, Picture
from orchestrator.show.settings import FILE
from orchestrator.show.shot import Shot
from orchestrator.show.shot_list import ShotList, Spelling
from orchestrator.store.ledger import Ledger
from orchestrator.store.media import stray_clips

LONG_CHAIN = 8
#: Editors often number in tens, to leave room.
_ROOMY_STEP = 10


@dataclass(frozen=True)
class Problem:
    #: An error stops a render; a warning is probably a slip; advice leaves the episode in order.
    severity: Literal["error", "warning", "advice"]
    kind: str
    shot: str | None
    message: str


def gaps(ids: Iterable[ShotId]) -> Iterator[Problem]:
    """Shots may be numbered within each scene or straight through the episode."""
    ordered = sorted(ids, key=lambda named: named.order)
    scenes = [list(shots) for _, shots in groupby(ordered, lambda named: named.order[0])]
    step, last = _step(named.order[1] for named in ordered), 0
    for shots in scenes:
        before = last if shots[0].order[1] > last else 0
        for named in shots:
            if (last := named.order[1]) - before > step:
                lost = _span("shot", before + step, last - step)
                message = f"{lost} of {named.scene} is not in the list. Add it, or renumber to close the gap."
                yield Problem("warning", "gap", named.text, message)
            before = last
    step = _step(shots[0].order[0] for shots in scenes)
    for earlier, later in pairwise(shots[0] for shots in scenes):
        if later.order[0] - earlier.order[0] > step:
            lost = _span("scene", earlier.order[0] + step, later.order[0] - step)
            yield Problem("advice", "gap", later.scene, f"there is a gap in the numbering before it: no {lost}.")


def _step(numbers: Iterable[int]) -> int:
    roomy = Counter(number % _ROOMY_STEP == 0 for number in numbers)
    return _ROOMY_STEP if roomy[True] > roomy[False] else 1


def _span(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first >= last else f"{noun} {first} to {noun} {last}"


def misfits(rows: Sequence[Shot]) -> Iterator[Problem]:
    """One problem for each message, however many shots it is about."""
    shots: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for message in row.misfits:
            shots[message].append(row.id)
    for message, (first, *others) in shots.items():
        more = f" The same goes for {len(others)} more." if others else ""
        yield Problem("warning", "field", first, message + more)


def unread_keys(listed: ShotList, spelling: Spelling) -> Iterator[Problem]:
    keys = dict.fromkeys(key for written in listed.written.values() for key in written)
    if unread := [f"'{key[:40]}'" for key in keys if spelling.field(key) is None]:
        yield Problem("advice", "field", None, f"these keys are kept, but not read: {', '.join(unread[:40])}.")


def cast_problems(episode: Episode, resolved_shots: Sequence[ResolvedShot]) -> Iterator[Problem]:
    ownership = Ownership(episode)
    for picture in {p.digest: p for own in ownership.portraits.values() for p in own}.values():
        if len(owners := ownership.owners(picture)) > 1:
            message = f"{picture.path} is a portrait of {' and '.join(owners)} in {FILE}, so either may start from it."
            yield Problem("advice", "cast", None, message)
    faceless = {
        s.anchor.people[0]: s
        for s in reversed(resolved_shots)
        if s.anchor.key and s.source == "none" and s.anchor.people
    }
    for key, resolved in faceless.items():
        message = f"{episode.cast.name(key)} has no portrait in {FILE}, so nothing holds their face from cut to cut."
        yield Problem("advice", "cast", resolved.shot.id, message)


def face_problems(project: Project, episode: Episode) -> Iterator[Problem]:
    """What will weaken the identity check. It downloads no model."""
    portraits = {key: own for key, own in Ownership(episode).portraits.items() if own}
    if not portraits:
        return
    if problem := YUNET.problem() or SFACE.problem():
        yield Problem("advice", "portrait", None, f"The faces in the portraits were not examined. {problem}")
        return
    from critic.identity.cast import person_from
    from critic.identity.portraits import lookalikes, unusable_portraits

    cast = [person_from(episode.cast.name(key), (project.root / p.path for p in own)) for key, own in portraits.items()]
    yield from (Problem("warning", "portrait", None, message) for message in lookalikes(cast))
    for person in cast:
        yield from (Problem("advice", "portrait", None, message) for message in unusable_portraits(person))


def wrong_shapes(resolved_shots: Sequence[ResolvedShot], width: int, height: int) -> Iterator[Problem]:
    """A portrait is seldom the film's shape. A frame prepared for a shot should be."""
    users: dict[Picture, ResolvedShot] = {
        resolved.picture: resolved for resolved in reversed(resolved_shots) if resolved.picture
    }
    for picture, resolved in users.items():
        if abs(picture.width * height / (picture.height * width) - 1) > CROP_TOLERANCE:
            message = (
                f"{picture.path} is {picture.width}x{picture.height}, another shape than the show's {width}x{height}. "
                "It will be shown whole between blurred margins; crop it to avoid them."
            )
            yield Problem("warning" if resolved.source == "keyframe" else "advice", "shape", resolved.shot.id, message)


def long_chains(resolved_shots: Sequence[ResolvedShot]) -> Iterator[Problem]:
    cuts = [index for index, resolved in enumerate(resolved_shots) if not resolved.continuous]
    for start, end in pairwise([*cuts, len(resolved_shots)]):
        if end - start > LONG_CHAIN:
            message = (
                f"opens a long chain, of {end - start} shots. Faces drift along it, and a retake redoes all that "
                f"follows. take_type CINEMATIC_CUT on {resolved_shots[(start + end) // 2].shot.id} would halve it."
            )
            yield Problem("advice", "chain", resolved_shots[start].shot.id, message)


def strays(project: Project, ledger: Ledger, plan: Plan, ids: Sequence[ShotId]) -> Iterator[Problem]:
    """A clip is premature when it was made before the take that it should continue."""
    clips = stray_clips(project.layout, ledger.takes, plan.episode)
    steps = {step.shot.place.order: step for step in plan.steps}
    names, adoptable = {named.order: named.text for named in ids}, set[str]()
    for order, paths in clips.items():
        step = steps.get(order)
        kind, why = "stray", f"is no take on record. `orch episode adopt {plan.episode}` takes it on"
        if order not in names:
            why = "bears the name of no shot in the list. Rename it or move it away"
        elif step and step.history.accepted and not step.previs:
            why = "is no take on record, and the shot has one. Move it away, or hand it in with `orch add`"
        elif step and step.parent and not (step.parent.history.accepted or step.parent.id in adoptable):
            kind = "premature"
            why = f"is premature: it should continue {step.parent.id}, which has no take yet. Move it away"
        elif step and step.parent and predates(project, paths, step.parent):
            kind = "premature"
            why = f"is premature: it is older than the take of {step.parent.id}, which it should continue. Move it away"
        elif step:
            adoptable.add(step.id)
        yield from (Problem("warning", kind, names.get(order), f"{path} {why}.") for path in paths)
