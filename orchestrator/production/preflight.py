"""What is checked before anything is spent."""

import math
from collections.abc import Iterator, Sequence

from orchestrator.errors import InputError
from orchestrator.files import write_bytes
from orchestrator.graph.plan import Step
from orchestrator.graph.planner import Rules
from orchestrator.production.edit import music_of
from orchestrator.production.episode_run import EpisodeRun
from orchestrator.project import Project
from orchestrator.store.ledger import Ledger

_ASPECT_TOLERANCE = 0.03
_BALLAST_BYTES = 2**18


def refusals(
    project: Project, ledger: Ledger, steps: Sequence[Step], rules: Rules, *, afresh: bool = False
) -> Iterator[str]:
    """Why `render` would refuse these shots, each with its cure. `afresh` means that approved ones are to be remade."""
    if (music := music_of(project)) and not project.fingerprints.exists(music):
        yield f"orch.toml: film.music: {music} is missing. Put the file there or correct the path."
    if not (afresh or any(step.estimate.max_orders for step in steps)):
        return
    show, terms = project.settings.show, rules.terms
    if terms.shapes and all(abs(show.width * h / (show.height * w) - 1) > _ASPECT_TOLERANCE for w, h in terms.shapes):
        shapes = " or ".join(f"{w}:{h}" for w, h in terms.shapes)
        yield f"orch.toml: show.size is {show.size}, but {rules.renderer} makes only {shapes}. Change one of the two."
    makers = _makers(steps, rules)
    if ledger.budget is None and (paid := [name for name in makers if project.renderer(name).terms.paid]):
        least, most = sum(step.estimate.min_cost for step in steps), sum(step.estimate.max_cost for step in steps)
        if afresh:
            least = sum(terms.price_for(terms.length_for(step.shot.duration)) for step in steps)
            most = least * rules.max_takes
        yield (
            f"{paid[0]} is paid for, and no budget is set. What there is to make costs ${least:.2f} to "
            f"${most:.2f}. Set budget = {math.ceil((ledger.spent + most) * 100 - 1e-6) / 100:.2f} under [render] in "
            "orch.toml, or pass --budget."
        )
    for name in makers:
        yield from project.renderer(name).problems()


def check_before_spending(run: EpisodeRun, rules: Rules, *, offline: bool, afresh: bool) -> None:
    project = run.project
    hosted = [name for name in _makers(run.steps, rules) if project.renderer(name).terms.hosted]
    if offline and hosted:
        raise InputError(
            f"{hosted[0]} is an outside service, which --offline forbids. Drop it, or add --renderer animatic."
        )
    if problems := list(dict.fromkeys(refusals(project, run.ledger, run.steps, rules, afresh=afresh))):
        raise InputError(*problems)


def make_room(project: Project, rules: Rules) -> None:
    """Finds a folder that cannot be written to before the money goes, and sets room aside for a job id."""
    if not (rules.terms.paid or (rules.still_terms and rules.still_terms.paid)):
        return
    for folder in (project.settings.paths.videos, project.settings.paths.keyframes):
        trial = project.root / folder / ".writable"
        write_bytes(trial, b"orch")
        trial.unlink()
    if not project.fingerprints.exists(project.layout.ballast):
        write_bytes(project.root / project.layout.ballast, bytes(_BALLAST_BYTES))


def _makers(steps: Sequence[Step], rules: Rules) -> list[str]:
    return [rules.renderer, *([rules.stills] if rules.stills and any(step.wants_still for step in steps) else [])]
