"""The last word on whether an order may go out, just before it does. In doubt, nothing is bought."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from orchestrator.errors import InputError
from orchestrator.graph.plan import Step, Work
from orchestrator.graph.rules import Maker
from orchestrator.production.episode_run import EpisodeRun
from orchestrator.production.throttle import Throttle
from orchestrator.project import Project
from orchestrator.show.settings import FILE, load_settings
from orchestrator.store.ledger import Ledger
from orchestrator.store.lock import ShowLock
from orchestrator.store.unexplained import unrecorded_takes, why_unrecorded

#: A generous size for a clip, in bytes for each pixel and second. A ten-second 720p take comes to 14 MB.
_BYTES_A_PIXEL_SECOND = 1.5
#: A take needs room for its download, a script's own copy and a repair.
_COPIES = 3
_ROOM_FOR_RECORDS = 2**21


@dataclass(frozen=True)
class Objection:
    #: `budget` and `shot` hold back that shot; `episode`, every shot that costs money; `disk` ends the run.
    scope: Literal["budget", "shot", "episode", "disk"]
    message: str = ""


def maker_of(step: Step) -> Maker:
    """Of the step's next order."""
    return step.maker.stills if step.work is Work.ORDER_STILL and step.maker.stills else step.maker


def missing_price(maker: Maker, budget: float | None) -> str | None:
    """With no budget, a renderer of one's own may go unpriced. A budget cannot be kept without a price."""
    if maker.terms.priced or (budget is None and not maker.terms.hosted):
        return None
    table = f"profiles.{maker.profile}" if maker.profile else f"renderers.{maker.renderer}"
    key = "price_per_call" if maker.terms.makes == "still" else "price_per_second"
    what = f"{maker.renderer}'s model {maker.terms.model}" if maker.terms.model else maker.renderer
    return f"orch knows no price for {what}. Set {key} under [{table}] in {FILE}; 0 says that it is free."


class Guard:
    def __init__(
        self, project: Project, lock: ShowLock, throttle: Throttle, budget: float | None, *, offline: bool
    ) -> None:
        """`budget` is from the command line."""
        self._project = project
        self._lock = lock
        self._throttle = throttle
        self._given = budget
        self._offline = offline
        self._at_start = project.settings.render.budget
        self._settings_state: tuple[int, int] | None = None
        self._settings_fault = ""

    def objection(self, run: EpisodeRun, step: Step, in_flight: int) -> Objection | None:
        maker = maker_of(step)
        if lost := self._lost_lock():
            return Objection("episode", lost)
        if maker.renderer in self._throttle.paused:
            return Objection("shot")  # The throttle has said why.
        if self._offline and maker.terms.hosted:
            return Objection(
                "shot", f"{maker.renderer} is an outside service, which --offline forbids. Render without it."
            )
        if maker.terms.makes != "previs" and step.match.series.id in run.deferred:
            return Objection("shot", f"{step.id} was edited during the run, so it waits for the next.")
        unknown = maker.may_cost and (self._unknown_spending(run.ledger) or missing_price(maker, run.ledger.budget))
        if unknown:
            return Objection("episode", f"Nothing more is bought: {unknown}")
        if not run.ledger.affords(self._needed(run, step)):
            return Objection("budget")
        return self._lack_of_room(step, in_flight)

    def objection_to_voice(self, ledger: Ledger, price: float) -> Objection | None:
        if lost := self._lost_lock():
            return Objection("episode", lost)
        if price and (unknown := self._unknown_spending(ledger)):
            return Objection("episode", f"Nothing more is bought: {unknown}")
        return None if ledger.affords(price) else Objection("budget")

    def reread_budget(self, ledgers: Iterable[Ledger]) -> None:
        """An edit of the cap holds from the next order on. It can lower a --budget too."""
        try:
            status = (self._project.root / FILE).stat()
            if self._settings_state == (status.st_mtime_ns, status.st_size):
                return
            written = load_settings(self._project.root).render.budget
        except (OSError, InputError) as error:
            self._settings_state, self._settings_fault = None, f"the budget cannot be read. {error}"
            return
        self._settings_state, self._settings_fault = (status.st_mtime_ns, status.st_size), ""
        budget = written if self._given is None else self._given
        if budget is not None and written is not None and written != self._at_start:
            budget = min(budget, written)
        for ledger in ledgers:
            ledger.budget = budget

    def _lost_lock(self) -> str | None:
        if self._lock.is_held():
            return None
        return f"{self._project.layout.lock} was deleted during the run. Render again."

    def _unknown_spending(self, ledger: Ledger) -> str | None:
        if self._settings_fault:
            return self._settings_fault
        if ledger.unreadable:
            return f"what has been spent or decided is unknown. {next(iter(ledger.unreadable.values()))}"
        if unrecorded := unrecorded_takes(self._project.fingerprints, ledger):
            return why_unrecorded(next(iter(unrecorded.values()))[0], ledger.episode)
        return None

    def _needed(self, run: EpisodeRun, step: Step) -> float:
        """A still is of no use without the take that follows it. An extra must leave room for every first take."""
        terms = maker_of(step).terms
        price = terms.price_for(0 if step.work is Work.ORDER_STILL else terms.length_for(step.shot.duration))
        if step.wants_extra and price:
            return price + sum(other.estimate.min_cost - other.estimate.extras_cost for other in run.todo)
        return max(price, step.estimate.min_cost - step.estimate.extras_cost)

    def _lack_of_room(self, step: Step, in_flight: int) -> Objection | None:
        show, videos = self._project.settings.show, self._project.root / self._project.settings.paths.videos
        size = show.width * show.height * step.shot.duration * _BYTES_A_PIXEL_SECOND
        if self._throttle.largest_take > size:
            size = self._throttle.largest_take
        needed = size * _COPIES * (in_flight + 1) + _ROOM_FOR_RECORDS
        for folder in (videos, self._project.root):
            with suppress(FileNotFoundError):
                if (free := shutil.disk_usage(folder).free) < needed:
                    message = (
                        f"The disk is full: it has {free / 2**20:.0f} MB free, and the next take needs about "
                        f"{needed / 2**20:.0f}. Free some space and run the command again; nothing paid for is lost."
                    )
                    return Objection("disk", message)
        return None
