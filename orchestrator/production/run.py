"""A run from start to end: the lock, open jobs, the checks before spending, the loop, the film."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from orchestrator.errors import InputError
from orchestrator.graph.plan import Plan, State, Step
from orchestrator.graph.planner import Rules
from orchestrator.log import log, log_file
from orchestrator.production import decide
from orchestrator.production.by_hand.watcher import Chooser, Desk
from orchestrator.production.driver import Crew, Driver
from orchestrator.production.episode_run import Unit
from orchestrator.production.film import make_film
from orchestrator.production.preflight import check_before_spending, make_room
from orchestrator.production.status import Status
from orchestrator.production.workers import open_workshop
from orchestrator.project import Project
from orchestrator.show.ids import EPISODE, parse_id
from orchestrator.store.lock import driving
from orchestrator.store.records import Take

#: Runners only wait, on a service or on the workshop, so there can be many.
_RUNNERS = 2048


@dataclass(frozen=True)
class Call:
    """What a run is asked to do."""

    episodes: Sequence[str]
    shots: Sequence[str] = ()
    scenes: Sequence[str] = ()
    renderer: str | None = None
    jobs: int | None = None
    budget: float | None = None
    offline: bool = False
    cluster: str | None = None
    refresh: bool = False
    start_over: bool = False
    watch: bool = False
    draft: bool = False
    #: Off, the run only takes in and gates what is already there: it orders nothing and makes no film.
    buy: bool = True
    #: Whether a person is given cards, which cost nothing.
    offer: bool = True


class Monitor(Protocol):
    #: None where nobody can be asked.
    choose: Chooser | None

    def begin(self, plan: Plan, rules: Rules) -> None: ...

    def update(self, units: Sequence[Unit]) -> None: ...

    def assembling(self, episode: str, done: int, total: int) -> None: ...


class Unwatched:
    choose: Chooser | None = None

    def begin(self, plan: Plan, rules: Rules) -> None:
        pass

    def update(self, units: Sequence[Unit]) -> None:
        pass

    def assembling(self, episode: str, done: int, total: int) -> None:
        pass


@dataclass
class Outcome:
    units: list[Unit]
    rules: Rules
    log: str
    #: By episode.
    drafts: dict[str, str] = field(default_factory=dict)
    #: Why the run stopped short, and what it left in the inbox.
    obstacles: list[str] = field(default_factory=list)

    def status(self, unit: Unit) -> Status:
        plan = unit.project.plan(unit.ledger, self.rules, setups=[step.setup for step in unit.plan.steps])
        return Status(unit.project, unit.ledger, self.rules, plan)

    @property
    def approved(self) -> bool:
        return all(step.finished for unit in self.units for step in unit.steps)


def run(
    project: Project, call: Call, monitor: Monitor | None = None, prepare: Callable[[Unit], bool] | None = None
) -> Outcome:
    """`prepare` may add takes to the records, and is called again after each round in which it says that it did."""
    monitor = monitor or Unwatched()
    stop = threading.Event()
    logs = project.root / project.layout.logs
    with driving(project.layout), log_file(logs) as log_path, _crew(project, call, monitor, stop) as crew:
        log.debug("Run: %s", call)
        units = [Unit(project, name, call.budget, stop) for name in _episodes(project, call)]
        driver = Driver(units, crew, call.jobs or project.settings.render.jobs)
        # Every episode is tidied before any download begins, since they share the videos folder.
        for unit, jobs in [(unit, unit.courier.recover()) for unit in units]:
            _resume(unit, jobs, driver, call)
        try:
            rules = _set_up(project, call, units, crew, monitor)
        except InputError:
            driver.finish_tasks()  # what is paid for comes home even when the show is broken
            raise
        try:
            while True:
                driver.run(rules, lambda: monitor.update(units), buy=call.buy, watch=call.watch)
                if not (prepare and sum(map(prepare, units))):
                    break
        finally:
            project.fingerprints.save()
        outcome = Outcome(
            units,
            rules,
            f"{project.layout.logs}/{log_path.name}",
            obstacles=[*_obstacles(driver, units), *crew.desk.left.values()],
        )
        farm = crew.workshop if call.cluster else None
        for unit in units:
            if call.draft:
                outcome.drafts[unit.episode] = _film(unit, monitor, farm)
            elif call.buy and unit.plan.complete:
                _film(unit, monitor, farm)
            log.debug("%s ends with $%.2f spent", unit.episode, unit.ledger.spent)
            for step in unit.steps:
                if step.state is not State.APPROVED:
                    log.debug("%s is %s: %s", step.id, step.state, step.reason)
        return outcome


@contextmanager
def _crew(project: Project, call: Call, monitor: Monitor, stop: threading.Event) -> Iterator[Crew]:
    runners = ThreadPoolExecutor(_RUNNERS, "runner")
    try:
        with open_workshop(call.cluster, project) as workshop:
            try:
                yield Crew(runners, workshop, {}, Desk(project, monitor.choose, offers=call.offer))
            finally:
                stop.set()
    finally:
        runners.shutdown(cancel_futures=True)  # before the lock goes, since runners write records


def _episodes(project: Project, call: Call) -> list[str]:
    """An episode whose shot list has gone may still have jobs to collect."""
    names = [name.strip().lower() for name in call.episodes]
    recorded = {n for n in names if EPISODE.fullmatch(n) and (project.root / project.layout.records(n)).is_dir()}
    return list(dict.fromkeys(name if name in recorded else project.episode_named(name) for name in names))


def _resume(unit: Unit, jobs: list[Take], driver: Driver, call: Call) -> None:
    for take in jobs:
        try:
            renderer = unit.project.renderer(take.renderer)
            obstacles = ["--offline is set"] if call.offline else renderer.problems()
        except InputError as error:
            log.warning("%s cannot be collected: %s", take.name, error)
            continue
        if renderer.terms.hosted and obstacles:
            log.warning("%s stays with %s: %s", take.name, take.renderer, obstacles[0])
        elif call.buy:
            log.info("%s: collecting it from %s", take.name, take.renderer)
            driver.collect(unit, take, resumed=True)


def _set_up(project: Project, call: Call, units: list[Unit], crew: Crew, monitor: Monitor) -> Rules:
    problems: list[str] = []
    for unit in units:
        try:
            unit.read()
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    rules = project.rules(call.renderer, offline=call.offline)
    for unit in units:
        crew.panels[unit.episode] = project.panel(
            unit.ledger if unit.ledger.budget is not None else None, offline=call.offline
        )
        unit.replan(rules)
    _select(call, units)
    for unit in units:
        _look_again(unit, call, rules)
    for unit in units:
        if call.buy:
            make_room(project, rules)
        plan = project.plan(unit.ledger, rules, setups=[step.setup for step in unit.plan.steps])
        for remark in plan.remarks:
            log.debug("%s: %s", remark.shot, remark.message)
        monitor.begin(plan, rules)
        unit.outdated = True
    return rules


def _select(call: Call, units: list[Unit]) -> None:
    if not (call.shots or call.scenes):
        return
    plans = {unit.episode: unit.plan for unit in units}
    wanted = {plans.get(getattr(parse_id(shot), "episode", ""), units[0].plan).step(shot).id for shot in call.shots}
    for typed in call.scenes:
        steps = [step for plan in plans.values() for step in plan.steps if _in_scene(step, typed)]
        if not steps:
            known = ", ".join(scene.id for scene in units[0].plan.scenes[:20])
            raise InputError(f"--scene {typed}: there is no such scene. Give its number or id: {known}.")
        wanted |= {step.id for step in steps}
    for unit in units:
        unit.wants = lambda step: step.id in wanted


def _in_scene(step: Step, typed: str) -> bool:
    place = step.setup.shot.place
    spellings = (typed, f"{place.episode}_{typed}", f"{place.episode}_scene{typed}")
    named = next(filter(None, map(parse_id, spellings)), None)
    return named is not None and named.is_scene and (named.episode, named.order[0]) == (place.episode, place.order[0])


def _look_again(unit: Unit, call: Call, rules: Rules) -> None:
    """Carries out --start-over and --refresh, but only for a run that passes the checks."""
    project, ledger = unit.project, unit.ledger
    archives = [archive for archive in ledger.archives if not archive.started_over]
    if archives and not call.start_over:
        raise InputError(
            f"{unit.episode} is archived in {archives[0].folder}. "
            f"`orch episode restore {unit.episode}` brings it back; "
            f"`orch render {unit.episode} --start-over` makes it afresh, and pays again."
        )
    maker = rules.renderer, rules.terms.model
    others = [s for s in unit.steps if (t := s.slate.best) and t.kind == "video" and (t.renderer, t.model) != maker]
    retakes = (
        [decide.retake(project, unit.plan, s) for s in others] if call.refresh and rules.terms.makes != "previs" else []
    )
    if call.buy:
        check_before_spending(unit, rules, offline=call.offline, afresh=bool(archives or retakes))
    for archive in archives:
        ledger.save_archive(archive.but(started_over=True))
    for retake in retakes:
        ledger.decide(retake)


def _film(unit: Unit, monitor: Monitor, farm: Executor | None) -> str:
    return make_film(unit.project, unit.plan, unit.ledger, partial(monitor.assembling, unit.episode), farm)


def _obstacles(driver: Driver, units: list[Unit]) -> Iterator[str]:
    for renderer, reason in driver.throttle.paused.items():
        yield f"{renderer} is paused: {reason}. Render again once that has passed."
    for shot, reason in driver.troubles.items():
        yield f"{shot}: {reason}"
    for unit in units:
        if any(step.id in driver.unaffordable and step.orders[0] for step in unit.steps):
            needed = unit.ledger.spent + sum(step.least for step in unit.steps)
            yield (
                f"{unit.episode} has reached its budget of ${unit.ledger.budget or 0:.2f}. "
                f"To finish it, raise the budget "
                f"to at least {needed:.2f}, in orch.toml or with --budget."
            )
