"""`orch plan`"""

from typing import Annotated

import typer

from orchestrator.cli.options import Budget, Episode, Json, ProjectDir, RendererName, open_project
from orchestrator.cli.terminal import counted, print_json, say


def plan(
    episode: Episode,
    shot: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="Show the words and pictures that this shot would send, and what an edit of it would re-render.",
        ),
    ] = None,
    renderer: RendererName = None,
    budget: Budget = None,
    as_json: Json = False,
    project: ProjectDir = None,
) -> None:
    """Show what a render would do, why, and at what price. Changes nothing."""
    from orchestrator.cli.board import print_preview, print_remarks, print_shots
    from orchestrator.production.preview import previews
    from orchestrator.production.status import Status

    status = Status.of(open_project(project), episode, renderer, budget)
    edited = status.plan.step(shot) if shot else None
    orders = list(previews(status.project, edited)) if edited else []
    if as_json:
        return print_json(status.as_json() | ({"orders": [order.as_json() for order in orders]} if edited else {}))
    steps, ledger = status.plan.steps, status.ledger
    paid = any(step.maker.terms.paid for step in steps)
    if edited:
        chain = [edited, *status.plan.following(edited)]
        print_shots(status, chain, prices=paid)
        print_remarks(remark for remark in status.plan.remarks if remark.shot == edited.id)
        for order in orders:
            print_preview(order)
        return say(
            f"\nAn edit of {edited.id} re-renders {counted(len(chain), 'shot')}, "
            f"for at least ${status.edit_cost(edited):.2f}."
        )
    print_shots(status, steps, prices=paid)
    print_remarks(status.remarks)
    to_make = [step for step in steps if step.estimate.min_orders]
    wanted = len(to_make)
    renderers = dict.fromkeys(step.maker.renderer for step in to_make) or [status.rules.maker.renderer]
    free = "no charge" if all(step.maker.terms.priced for step in to_make) else "orch knows no price"
    price = f"${status.plan.min_cost:.2f} if every first take passes, and ${status.plan.max_cost:.2f} at most"
    say(
        f"\n{counted(wanted, 'shot')} to render with {' and '.join(renderers)}: "
        f"{price if status.plan.max_cost else free}.",
        "bold",
    )
    if voices := status.voices.summary():
        say(voices, "bold")
    if ledger.budget is not None and (status.max_cost or ledger.spent):
        short = "" if ledger.affords(status.min_cost) else " That is not enough to finish: orch will render what fits."
        say(f"Spent so far: ${ledger.spent:.2f} of a budget of ${ledger.budget:.2f}.{short}")
    for service in status.services(steps):
        say(service)
    for refusal in status.refusals:
        say(refusal, "red")
    return None
