"""`orch plan`"""

from typing import Annotated

import typer

from orchestrator.cli.options import Budget, Episode, Json, ProjectDir, RendererName, open_project
from orchestrator.cli.terminal import counted, print_json, say


def plan(
    episode: Episode,
    shot: Annotated[
        str | None, typer.Option(metavar="ID", help="Show what an edit of this shot would re-render.")
    ] = None,
    renderer: RendererName = None,
    budget: Budget = None,
    as_json: Json = False,
    project: ProjectDir = None,
) -> None:
    """Show what a render would do, why, and at what price. Changes nothing."""
    from orchestrator.cli.board import print_remarks, print_shots
    from orchestrator.production.status import Status

    status = Status.of(open_project(project), episode, renderer, budget)
    edited = status.plan.step(shot) if shot else None
    if as_json:
        return print_json(status.as_json())
    steps, ledger = status.plan.steps, status.ledger
    if edited:
        chain = [edited, *status.plan.following(edited)]
        print_shots(status, chain, prices=status.rules.terms.paid)
        return say(
            f"\nAn edit of {edited.id} re-renders {counted(len(chain), 'shot')}, "
            f"for at least ${status.edit_cost(edited):.2f}."
        )
    print_shots(status, steps, prices=status.rules.terms.paid)
    print_remarks(status.remarks)
    wanted = sum(step.estimate.min_orders for step in steps)
    price = f"${status.plan.min_cost:.2f} if every first take passes, and ${status.plan.max_cost:.2f} at most"
    say(
        f"\n{counted(wanted, 'shot')} to render with {status.rules.renderer}: "
        f"{price if status.plan.max_cost else 'no charge'}.",
        "bold",
    )
    if ledger.budget is not None and (status.plan.max_cost or ledger.spent):
        short = (
            "" if ledger.affords(status.plan.min_cost) else " That is not enough to finish: orch will render what fits."
        )
        say(f"Spent so far: ${ledger.spent:.2f} of a budget of ${ledger.budget:.2f}.{short}")
    for refusal in status.refusals:
        say(refusal, "red")
    return None
