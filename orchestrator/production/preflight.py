"""What is checked before anything is spent."""

import math
from collections.abc import Iterator, Sequence

from orchestrator.errors import InputError
from orchestrator.files import write_bytes
from orchestrator.graph.plan import Step
from orchestrator.graph.rules import Maker
from orchestrator.production.guard import missing_price
from orchestrator.project import Project
from orchestrator.store.ledger import Ledger

_ASPECT_TOLERANCE = 0.03
_BALLAST_BYTES = 2**18


def refusals(project: Project, ledger: Ledger, steps: Sequence[Step]) -> Iterator[str]:
    """Why `render` would refuse these shots, each with its cure."""
    makers, show = makers_needed(steps), project.settings.show
    for maker in makers:
        shapes = maker.terms.shapes if maker.terms.makes != "still" else ()
        if shapes and all(abs(show.width * h / (show.height * w) - 1) > _ASPECT_TOLERANCE for w, h in shapes):
            made = " or ".join(f"{w}:{h}" for w, h in shapes)
            yield f"orch.toml: show.size is {show.size}, but {maker.renderer} makes only {made}. Change one of the two."
    if ledger.budget is None and (paid := [maker.renderer for maker in makers if maker.terms.paid]):
        least, most = sum(step.estimate.min_cost for step in steps), sum(step.estimate.max_cost for step in steps)
        yield (
            f"{paid[0]} is paid for, and no budget is set. What there is to make costs ${least:.2f} to "
            f"${most:.2f}. Set budget = {math.ceil((ledger.spent + most) * 100 - 1e-6) / 100:.2f} under [render] in "
            "orch.toml, or pass --budget."
        )
    for maker in makers:
        problems = project.renderer(maker.renderer, maker.profile).problems()
        if not any("price" in problem for problem in problems):
            yield from filter(None, [missing_price(maker, ledger.budget)])
        yield from problems


def check_before_spending(project: Project, ledger: Ledger, steps: Sequence[Step], *, offline: bool) -> None:
    if offline and (hosted := [maker.renderer for maker in makers_needed(steps) if maker.terms.hosted]):
        raise InputError(
            f"{hosted[0]} is an outside service, which --offline forbids. Drop it, or add --renderer animatic."
        )
    if problems := list(dict.fromkeys(refusals(project, ledger, steps))):
        raise InputError(*problems)


def make_room(project: Project, steps: Sequence[Step]) -> None:
    """Finds a folder that cannot be written to before the money goes, and sets room aside for a job id."""
    if not any(maker.terms.paid for maker in makers_needed(steps)):
        return
    for folder in (project.settings.paths.videos, project.settings.paths.keyframes):
        trial = project.root / folder / ".writable"
        write_bytes(trial, b"orch")
        trial.unlink()
    if not project.fingerprints.exists(project.layout.ballast):
        write_bytes(project.root / project.layout.ballast, bytes(_BALLAST_BYTES))


def makers_needed(steps: Sequence[Step]) -> list[Maker]:
    """Those that may get an order, each once."""
    video = [step.maker for step in steps if step.estimate.max_orders]
    stills = [step.maker.stills for step in steps if step.wants_still and step.maker.stills and not step.held]
    return list({(maker.renderer, maker.profile): maker for maker in (*video, *stills)}.values())
