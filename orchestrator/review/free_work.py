"""The page's own short runs. They are offline and order nothing, so they cost nothing."""

import threading
from collections.abc import Sequence

from orchestrator.errors import InputError
from orchestrator.graph.plan import Work
from orchestrator.production.run import RunOptions, produce
from orchestrator.project import Project
from orchestrator.review.reader import StatusReader
from orchestrator.store.lock import ShowBusy

#: Two of the page's runs wait for each other, where the show's own lock would turn the second away.
one_at_a_time = threading.RLock()


def run_for_free(reader: StatusReader, shots: Sequence[str] = ()) -> str | None:
    """Takes in what was handed in, gates it, and puts out the cards that are due. Says why if it cannot."""
    options = RunOptions([reader.episode], shots=shots, renderer=reader.renderer, offline=True, buy=False)
    try:
        with one_at_a_time:
            produce(Project(reader.root), options)
    except ShowBusy:
        return "The render that is running will take it."
    except InputError as error:
        return str(error)
    return None


def act_on_approvals(reader: StatusReader) -> None:
    """A take that was approved against the gate enters the edit only once a run has measured it."""
    if waiting := [step.id for step in reader.read().plan.steps if step.work is Work.USE_WHOLE]:
        run_for_free(reader, waiting)
