"""What a render would send and cost if an import were written."""

from dataclasses import dataclass, field

from orchestrator.errors import InputError
from orchestrator.graph.plan import Step
from orchestrator.graph.resolve import resolve_rows
from orchestrator.intake.importing.importer import Draft
from orchestrator.production.preview import Preview, previews
from orchestrator.project import Project
from orchestrator.show.episode import gather
from orchestrator.show.shot_list import ShotList, parse_shot_list, read_shot_list

_SHOTS_SHOWN = 3


@dataclass
class Forecast:
    #: The shots for which something would be ordered.
    to_make: list[Step] = field(default_factory=list)
    #: Of the first of those.
    examples: list[tuple[Step, list[Preview]]] = field(default_factory=list)
    #: The shots that keep their approved take.
    made: int = 0
    min_cost: float = 0.0
    max_cost: float = 0.0
    #: What would stop a render, or hold a shot.
    problems: list[str] = field(default_factory=list)


def forecast(project: Project, draft: Draft) -> Forecast:
    keyframes, cast, settings = _keyframes(project, draft), project.cast, project.settings
    episode = gather(draft.episode, project.root, cast, draft.listed, keyframes, project.fingerprints.picture, settings)
    found, rows = Forecast(problems=list(episode.problems)), resolve_rows(episode)
    try:
        plan = project.plan(project.ledger(draft.episode), resolved_shots=rows) if rows else None
    except InputError as error:
        found.problems += error.problems
        return found
    if plan is None:
        return found
    found.to_make = [step for step in plan.steps if step.estimate.min_orders]
    found.examples = [(step, list(previews(project, step))) for step in found.to_make[:_SHOTS_SHOWN]]
    found.made = sum(step.result is not None and not step.previs for step in plan.steps)
    found.min_cost, found.max_cost = plan.min_cost, plan.max_cost
    found.problems += [f"{step.id} is held: {step.reason}" for step in plan.steps if step.held and not step.parent]
    if any(step.resolved.still_prompt and not step.maker.stills for step in found.to_make):
        found.problems.append("The first-frame prompts are used only once orch.toml names a maker: [render] stills.")
    return found


def _keyframes(project: Project, draft: Draft) -> ShotList:
    label = project.layout.keyframe_prompts(draft.episode)
    if label in draft.documents:
        return parse_shot_list(draft.documents[label], label, draft.episode, project.spelling, keyframes=True)
    if (project.root / label).is_file():
        return read_shot_list(project.root, label, draft.episode, project.spelling, keyframes=True)
    return ShotList(label)
