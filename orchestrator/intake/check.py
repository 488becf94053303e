"""An episode's preflight: everything that can be found for nothing, at once. It writes nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from orchestrator.errors import InputError
from orchestrator.graph.resolve import ResolvedShot, resolve
from orchestrator.intake import problems
from orchestrator.intake.problems import Problem
from orchestrator.intake.sync import sync_to_master
from orchestrator.production.edit_checks import edit_problems
from orchestrator.production.preflight import refusals
from orchestrator.production.preview import omissions
from orchestrator.production.voices.plan import VoicePlan
from orchestrator.project import Project
from orchestrator.show.document import entries, read_json
from orchestrator.show.ids import ShotId, parse_id
from orchestrator.show.paths import locate
from orchestrator.show.shot_list import ShotList, parse_shot_list
from orchestrator.store.media import missing_media

_SHOTS_NAMED = 3


@dataclass
class Report:
    episode: str
    shots: int = 0
    found: list[Problem] = field(default_factory=list)
    #: The shot list or the keyframe prompt file could not be read at all.
    unreadable: bool = False

    @property
    def problems(self) -> list[Problem]:
        return [problem for problem in self.found if problem.severity != "advice"]


def check_episode(project: Project, name: str) -> Report:
    layout, show = project.layout, project.settings.show
    listed, report = project.shot_list(name), Report(name)
    episode = project.episode(name, listed)
    resolved_shots = resolve(episode)
    written, framed = (
        ids_in(project, name, layout.shot_list(name)),
        ids_in(project, name, layout.keyframe_prompts(name)),
    )
    report.unreadable = written is None or framed is None
    ids = [named for named in written or () if not named.is_scene]
    report.shots = len(ids)

    found = report.found
    found += map(_input_error, episode.problems)
    found += _orphans(layout.keyframe_prompts(name), framed or [], ids) if ids else ()
    found += problems.misfits(episode.rows)
    found += problems.unread_keys(listed, project.spelling)
    found += problems.gaps(ids)
    found += problems.cast_problems(episode, resolved_shots)
    found += problems.face_problems(project, episode)
    found += problems.wrong_shapes(resolved_shots, show.width, show.height)
    found += problems.long_chains(resolved_shots)
    for more in (_planned(project, name, resolved_shots, ids), _drift(project, name, listed)):
        try:
            found += more
        except InputError as error:
            found += map(_input_error, error.problems)
    ranks = {named.text: named.order for named in ids}
    found.sort(key=lambda c: (("error", "warning", "advice").index(c.severity), ranks.get(c.shot or "", ())))
    return report


def ids_in(project: Project, episode: str, label: str) -> list[ShotId] | None:
    """Those of faulty entries too. None if the file is there but cannot be read."""
    if not (project.root / label).is_file():
        return []
    try:
        document = read_json(project.root / label, label)
        parse_shot_list(
            document, label, episode, project.spelling, keyframes=label != project.layout.shot_list(episode)
        )
    except InputError:
        return None
    ids = []
    for entry in entries(document):
        with suppress(ValueError):
            ids.append(parse_id(project.spelling.id_in(entry.fields)))
    return [named for named in ids if named and named.episode == episode]


def _input_error(problem: str) -> Problem:
    named = next(filter(None, map(parse_id, problem.split(": ")[:2])), None)
    return Problem("error", "input", named.text if named else None, problem)


def _orphans(label: str, framed: list[ShotId], ids: list[ShotId]) -> Iterator[Problem]:
    known = {order for named in ids for order in (named.order, (named.order[0], -1, ""))}
    for named in framed:
        if named.order not in known:
            message = f"{label} has an entry for it, but the shot list has none. Correct the id or remove the entry."
            yield Problem("warning", "disagreement", named.text, message)


def _planned(project: Project, name: str, resolved_shots: list[ResolvedShot], ids: list[ShotId]) -> Iterator[Problem]:
    for remark in (remark for resolved in resolved_shots for remark in resolved.remarks):
        yield Problem("error" if remark.kind == "held" else "warning", remark.kind, remark.shot, remark.message)
    if not resolved_shots:
        return
    ledger, rules = project.ledger(name), project.rules()
    plan = project.plan(ledger, rules, resolved_shots=resolved_shots)
    yield from (Problem("warning", r.kind, r.shot, r.message) for r in plan.remarks if r.kind == "length")
    for step in plan.steps:
        yield from (Problem("warning", r.kind, r.shot, r.message) for r in omissions(project, step))
    yield from problems.strays(project, ledger, plan, ids)
    yield from (Problem("error", "record", None, why) for why in ledger.unreadable.values())
    if archive := ledger.archive:
        yield Problem("advice", "archived", None, f"{name} is archived in {archive.folder}.")
        return
    missing = missing_media(project.fingerprints, ledger.takes, ledger.archives, name)
    for step in plan.steps:
        if step.history.accepted and step.held and step.history.accepted.file in missing:
            yield Problem("error", "missing", step.id, step.reason)
    voices = VoicePlan(project, plan, ledger)
    yield from (Problem("warning", r.kind, r.shot, r.message) for r in voices.remarks())
    for refusal in dict.fromkeys(
        [*edit_problems(project, plan), *refusals(project, ledger, plan.steps), *voices.refusals()]
    ):
        yield Problem("error", "setup", None, refusal)


def _drift(project: Project, name: str, listed: ShotList) -> Iterator[Problem]:
    """A show that keeps no master registry has none to drift."""
    label = locate(project.root, project.settings.paths.master)
    if listed.problems or not (project.root / label).exists():
        return
    (drift,) = sync_to_master(project, [name], check=True).drifts
    if drift:
        changes = {"lacks": drift.added, "differs on": drift.changed, "still has": drift.dropped}
        said = "; it ".join(f"{verb} {_some(shots)}" for verb, shots in changes.items() if shots)
        message = f"the master registry, {label}, has drifted: it {said}. Run `orch episode sync-to-master {name}`."
        yield Problem("warning", "master", None, message)


def _some(shots: tuple[str, ...]) -> str:
    more = len(shots) - _SHOTS_NAMED
    return ", ".join(shots[:_SHOTS_NAMED]) + (f" and {more} more" if more > 0 else "")
