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
from orchestrator.production.by_hand.watcher import Chooser, InboxWatcher
from orchestrator.production.driver import Crew, Driver
from orchestrator.production.episode_run import EpisodeRun
from orchestrator.production.film import make_film
from orchestrator.production.preflight import check_before_spending, make_room
from orchestrator.production.status import Status
from orchestrator.production.workers import open_workers
from orchestrator.project import Project
from orchestrator.show.ids import EPISODE, parse_id
from orchestrator.store.lock import driving
from orchestrator.store.records import Take

#: Runners only wait, on a service or on the workers, so there can be many.
_RUNNERS = 2048


@dataclass(frozen=True)
class RunOptions:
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

    def update(self, runs: Sequence[EpisodeRun]) -> None: ...

    def assembling(self, episode: str, done: int, total: int) -> None: ...


class Unwatched:
    choose: Chooser | None = None

    def begin(self, plan: Plan, rules: Rules) -> None:
        pass

    def update(self, runs: Sequence[EpisodeRun]) -> None:
        pass

    def assembling(self, episode: str, done: int, total: int) -> None:
        pass


@dataclass
class Outcome:
    runs: list[EpisodeRun]
    rules: Rules
    log: str
    #: By episode.
    drafts: dict[str, str] = field(default_factory=dict)
    #: Why the run stopped short, and what it left in the inbox.
    obstacles: list[str] = field(default_factory=list)

    def status(self, run: EpisodeRun) -> Status:
        plan = run.project.plan(run.ledger, self.rules, resolved_shots=[step.resolved for step in run.plan.steps])
        return Status(run.project, run.ledger, self.rules, plan)

    @property
    def approved(self) -> bool:
        return all(step.result for run in self.runs for step in run.steps)


def produce(
    project: Project,
    options: RunOptions,
    monitor: Monitor | None = None,
    prepare: Callable[[EpisodeRun], bool] | None = None,
) -> Outcome:
    """`prepare` may add takes to the records, and is called again after each round in which it says that it did."""
    monitor = monitor or Unwatched()
    stop = threading.Event()
    logs = project.root / project.layout.logs
    with driving(project.layout), log_file(logs) as log_path, _crew(project, options, monitor, stop) as crew:
        log.debug("Run: %s", options)
        runs = [EpisodeRun(project, name, options.budget, stop) for name in _episodes(project, options)]
        driver = Driver(runs, crew, options.jobs or project.settings.render.jobs)
        # Every episode is tidied before any download begins, since they share the videos folder.
        for run, jobs in [(run, run.jobs.recover()) for run in runs]:
            _resume(run, jobs, driver, options)
        try:
            rules = _set_up(project, options, runs, crew, monitor)
        except InputError:
            driver.finish_tasks()  # what is paid for comes home even when the show is broken
            raise
        try:
            while True:
                driver.run(rules, lambda: monitor.update(runs), buy=options.buy, watch=options.watch)
                if not (prepare and sum(map(prepare, runs))):
                    break
        finally:
            project.fingerprints.save()
        outcome = Outcome(
            runs,
            rules,
            f"{project.layout.logs}/{log_path.name}",
            obstacles=[*_obstacles(driver, runs), *crew.inbox.left.values()],
        )
        farm = crew.workers if options.cluster else None
        for run in runs:
            if options.draft:
                outcome.drafts[run.episode] = _film(run, monitor, farm)
            elif options.buy and run.plan.complete:
                _film(run, monitor, farm)
            log.debug("%s ends with $%.2f spent", run.episode, run.ledger.spent)
            for step in run.steps:
                if step.state is not State.APPROVED:
                    log.debug("%s is %s: %s", step.id, step.state, step.reason)
        return outcome


@contextmanager
def _crew(project: Project, options: RunOptions, monitor: Monitor, stop: threading.Event) -> Iterator[Crew]:
    runners = ThreadPoolExecutor(_RUNNERS, "runner")
    try:
        with open_workers(options.cluster, project) as workers:
            try:
                yield Crew(runners, workers, {}, InboxWatcher(project, monitor.choose, offers=options.offer))
            finally:
                stop.set()
    finally:
        runners.shutdown(cancel_futures=True)  # before the lock goes, since runners write records


def _episodes(project: Project, options: RunOptions) -> list[str]:
    """An episode whose shot list has gone may still have jobs to collect."""
    names = [name.strip().lower() for name in options.episodes]
    recorded = {n for n in names if EPISODE.fullmatch(n) and (project.root / project.layout.records(n)).is_dir()}
    return list(dict.fromkeys(name if name in recorded else project.episode_named(name) for name in names))


def _resume(run: EpisodeRun, jobs: list[Take], driver: Driver, options: RunOptions) -> None:
    for take in jobs:
        try:
            renderer = run.project.renderer(take.renderer)
            obstacles = ["--offline is set"] if options.offline else renderer.problems()
        except InputError as error:
            log.warning("%s cannot be collected: %s", take.name, error)
            continue
        if renderer.terms.hosted and obstacles:
            log.warning("%s stays with %s: %s", take.name, take.renderer, obstacles[0])
        elif options.buy:
            log.info("%s: collecting it from %s", take.name, take.renderer)
            driver.collect(run, take, resumed=True)


def _set_up(project: Project, options: RunOptions, runs: list[EpisodeRun], crew: Crew, monitor: Monitor) -> Rules:
    problems: list[str] = []
    for run in runs:
        try:
            run.read()
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    rules = project.rules(options.renderer, offline=options.offline)
    for run in runs:
        crew.panels[run.episode] = project.panel(
            run.ledger if run.ledger.budget is not None else None, offline=options.offline
        )
        run.replan(rules)
    _select(options, runs)
    for run in runs:
        _look_again(run, options, rules)
    for run in runs:
        if options.buy:
            make_room(project, rules)
        plan = project.plan(run.ledger, rules, resolved_shots=[step.resolved for step in run.plan.steps])
        for remark in plan.remarks:
            log.debug("%s: %s", remark.shot, remark.message)
        monitor.begin(plan, rules)
        run.outdated = True
    return rules


def _select(options: RunOptions, runs: list[EpisodeRun]) -> None:
    if not (options.shots or options.scenes):
        return
    plans = {run.episode: run.plan for run in runs}
    wanted = {plans.get(getattr(parse_id(shot), "episode", ""), runs[0].plan).step(shot).id for shot in options.shots}
    for typed in options.scenes:
        steps = [step for plan in plans.values() for step in plan.steps if _in_scene(step, typed)]
        if not steps:
            known = ", ".join(scene.id for scene in runs[0].plan.scenes[:20])
            raise InputError(f"--scene {typed}: there is no such scene. Give its number or id: {known}.")
        wanted |= {step.id for step in steps}
    for run in runs:
        run.wants = lambda step: step.id in wanted


def _in_scene(step: Step, typed: str) -> bool:
    place = step.shot.place
    spellings = (typed, f"{place.episode}_{typed}", f"{place.episode}_scene{typed}")
    named = next(filter(None, map(parse_id, spellings)), None)
    return named is not None and named.is_scene and (named.episode, named.order[0]) == (place.episode, place.order[0])


def _look_again(run: EpisodeRun, options: RunOptions, rules: Rules) -> None:
    """Carries out --start-over and --refresh, but only for a run that passes the checks."""
    project, ledger = run.project, run.ledger
    archives = [archive for archive in ledger.archives if not archive.started_over]
    if archives and not options.start_over:
        raise InputError(
            f"{run.episode} is archived in {archives[0].folder}. "
            f"`orch episode restore {run.episode}` brings it back; "
            f"`orch render {run.episode} --start-over` makes it afresh, and pays again."
        )
    maker = rules.renderer, rules.terms.model
    others = [s for s in run.steps if (t := s.history.best) and t.kind == "video" and (t.renderer, t.model) != maker]
    retakes = (
        [decide.retake(project, run.plan, s) for s in others]
        if options.refresh and rules.terms.makes != "previs"
        else []
    )
    if options.buy:
        check_before_spending(run, rules, offline=options.offline, afresh=bool(archives or retakes))
    for archive in archives:
        ledger.save_archive(archive.changed(started_over=True))
    for retake in retakes:
        ledger.decide(retake)


def _film(run: EpisodeRun, monitor: Monitor, farm: Executor | None) -> str:
    return make_film(run.project, run.plan, run.ledger, partial(monitor.assembling, run.episode), farm)


def _obstacles(driver: Driver, runs: list[EpisodeRun]) -> Iterator[str]:
    for renderer, reason in driver.throttle.paused.items():
        yield f"{renderer} is paused: {reason}. Render again once that has passed."
    for shot, reason in driver.troubles.items():
        yield f"{shot}: {reason}"
    for run in runs:
        if any(step.id in driver.unaffordable and step.estimate.min_orders for step in run.steps):
            needed = run.ledger.spent + sum(step.estimate.min_cost for step in run.steps)
            yield (
                f"{run.episode} has reached its budget of ${run.ledger.budget or 0:.2f}. "
                f"To finish it, raise the budget "
                f"to at least {needed:.2f}, in orch.toml or with --budget."
            )
