"""`orch plan`"""

from dataclasses import replace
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
    refresh: Annotated[bool, typer.Option("--refresh", help="As `render --refresh` would.")] = False,
    stills: Annotated[bool, typer.Option("--stills", help="As `render --stills` would.")] = False,
    as_json: Json = False,
    project: ProjectDir = None,
) -> None:
    """Show what a render would do, why, and at what price. Changes nothing."""
    from orchestrator.cli.board import print_preview, print_remarks, print_shots
    from orchestrator.graph.plan import Work
    from orchestrator.production.preview import previews
    from orchestrator.production.status import Status

    show = open_project(project)
    ledger = show.ledger(show.episode_named(episode), budget)
    rules = replace(show.rules(renderer), refresh=(lambda shot, take: True) if refresh else None, stills_only=stills)
    status = Status(show, ledger, rules, show.plan(ledger, rules))
    edited = status.plan.step(shot) if shot else None
    orders = list(previews(status.project, edited)) if edited else []
    if as_json:
        return print_json(status.as_json() | ({"orders": [order.as_json() for order in orders]} if edited else {}))
    steps = status.plan.steps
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
    makers = [step.maker for step in to_make]
    if stills:
        makers = [step.maker.stills for step in steps if step.work is Work.ORDER_STILL and step.maker.stills]
    renderers = dict.fromkeys(maker.renderer for maker in makers) or [rules.maker.renderer]
    free = "no charge" if all(maker.terms.priced for maker in makers) else "orch knows no price"
    price = f"${status.plan.min_cost:.2f} if every first take passes, and ${status.plan.max_cost:.2f} at most"
    say(
        f"\n{counted(len(makers), 'start frame' if stills else 'shot')} to render with {' and '.join(renderers)}: "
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
