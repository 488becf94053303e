"""The run loop: plan, start whatever can start, wait for something to end, and plan again."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from functools import partial

from critic.panel import Panel
from orchestrator.errors import InputError
from orchestrator.graph.plan import Scene, State, Step, Work
from orchestrator.graph.planner import Rules
from orchestrator.log import log
from orchestrator.production.by_hand.watcher import InboxWatcher
from orchestrator.production.episode_run import EpisodeRun
from orchestrator.production.gating import Gate
from orchestrator.production.jobs import OverBudget
from orchestrator.production.orders import new_take
from orchestrator.production.requests import request_for
from orchestrator.production.scenes import review_scene, scene_verdict
from orchestrator.production.throttle import Throttle
from orchestrator.renderers.protocol import RateLimited, Unavailable
from orchestrator.store.records import Take

#: Seconds between looks at the inbox, the decisions and the shot list.
_TICK = 0.5
_ORDERS = (Work.ORDER_TAKE, Work.ORDER_STILL)


@dataclass(frozen=True)
class Crew:
    """What the driver works with."""

    #: For waiting on services and on the workers.
    runners: Executor
    workers: Executor
    panels: dict[str, Panel]
    inbox: InboxWatcher


@dataclass(frozen=True)
class _Task:
    run: EpisodeRun
    #: A take's uid, or a scene's id.
    subject: str
    shot: str
    renders: bool = False


class Driver:
    def __init__(self, runs: Sequence[EpisodeRun], crew: Crew, jobs: int) -> None:
        self.throttle = Throttle()
        #: Shots that the budget had no room for.
        self.unaffordable: set[str] = set()
        #: Shots that this run could not work on, each with the reason.
        self.troubles: dict[str, str] = {}
        self._runs = runs
        self._crew = crew
        self._jobs = jobs
        self._tasks: dict[Future[None], _Task] = {}
        self._done: set[tuple[object, ...]] = set()

    def collect(self, run: EpisodeRun, take: Take, *, resumed: bool = False) -> None:
        work = partial(run.jobs.collect, take, resumed=resumed)
        self._start(_Task(run, take.uid, take.shot, renders=True), work)

    def finish_tasks(self) -> None:
        while self._tasks:
            self._reap(_TICK)

    def run(self, rules: Rules, on_plan: Callable[[], None], *, buy: bool = True, watch: bool = False) -> None:
        """Returns when nothing more can be done. With `buy` off, only a person is asked for anything."""
        while True:
            for run in self._runs:
                if run.notice_changes():
                    run.replan(rules)
                    self._start_judging(run)
                    on_plan()
            busy = {task.subject for task in self._tasks.values()}
            for run in self._runs:
                self._crew.inbox.tend(run, busy)
            delay = None if self._outdated else self._place_orders(rules, buy)
            if self._outdated:
                self._reap(0)
            elif self._tasks:
                self._reap(min(delay or _TICK, _TICK))
            elif delay is not None or self._crew.inbox.expects_more or (watch and self._awaited):
                time.sleep(min(delay or _TICK, _TICK))
            else:
                return

    @property
    def _outdated(self) -> bool:
        return any(run.outdated for run in self._runs)

    @property
    def _awaited(self) -> bool:
        waiting = (step.subject for run in self._runs for step in run.steps if step.state is State.WAITING)
        return any(take and take.origin == "by_hand" for take in waiting)

    def _start(self, task: _Task, work: Callable[[], None]) -> None:
        self._tasks[self._crew.runners.submit(work)] = task

    def _reap(self, timeout: float) -> None:
        for future in wait(self._tasks, timeout, FIRST_COMPLETED).done:
            task = self._tasks.pop(future)
            task.run.outdated = True
            try:
                future.result()
            except (OSError, InputError):
                raise  # the disk or the workers have failed, and so would all that follows
            except Exception as error:
                self._trouble(task.shot, error)
            if task.renders and (take := next((t for t in task.run.ledger.takes if t.uid == task.subject), None)):
                self.throttle.ended(take)

    def _trouble(self, shot: str, error: Exception) -> None:
        self.troubles[shot] = str(error) or type(error).__name__
        log.warning("%s is left for the next run: %s", shot, self.troubles[shot])
        log.debug("The cause:", exc_info=error)

    def _once(self, *work: object) -> bool:
        """Work that changed nothing the first time is not tried again in the same run."""
        first = work not in self._done
        self._done.add(work)
        return first

    def _start_judging(self, run: EpisodeRun) -> None:
        gate = Gate(run.project, run.ledger, self._crew.workers, self._crew.panels[run.episode])
        busy = {task.subject for task in self._tasks.values()}
        steps = [(step, scene) for scene in run.plan.scenes for step in scene.steps if step.work and step.subject]
        for step, scene in sorted(steps, key=lambda pair: -pair[0].depth):
            take = step.subject
            if take is None or take.uid in busy or self._waits_for_opener(run, step, scene):
                continue
            # One look by the models a run is enough, whether it comes with the gate or after it.
            work = Work.GATE if step.work is Work.ASK_MODEL else step.work
            if self._once(take.uid, work, step.gate_signature):
                opener = None if step is scene.steps[0] else scene.steps[0].result
                matched = opener if run.project.settings.critic.match_cuts else None
                self._start(_Task(run, take.uid, step.id), partial(gate.work_on, step, matched))
        for scene in run.plan.scenes:
            due = scene.id not in busy and scene.signature and self._once(scene.id, scene.signature)
            if due and scene_verdict(run.ledger, scene) is None:
                work_on_scene = partial(review_scene, run.project, run.ledger, scene, self._crew.workers)
                self._start(_Task(run, scene.id, scene.id), work_on_scene)

    def _waits_for_opener(self, run: EpisodeRun, step: Step, scene: Scene) -> bool:
        """A cut can be matched to its scene only once the scene's first shot is in."""
        opener = scene.steps[0]
        if not run.project.settings.critic.match_cuts or step.work is not Work.GATE or step.parent or step is opener:
            return False
        coming = any(task.shot == opener.id for task in self._tasks.values()) or opener.work in (Work.GATE, *_ORDERS)
        stuck = (
            opener.id in self.unaffordable
            or opener.id in self.troubles
            or self.throttle.paused
            or not run.wants(opener)
        )
        return coming and not stuck and opener.result is None

    def _place_orders(self, rules: Rules, buy: bool) -> float | None:
        """Longest chain first. Returns the seconds until a rate limit lifts, if one is in the way."""
        steps = [(step, run) for run in self._runs for step in run.steps if step.work in _ORDERS]
        free, delay = self._free_slots(), None
        for step, run in sorted(steps, key=lambda pair: -pair[0].depth):
            renderer = (rules.stills if step.work is Work.ORDER_STILL else None) or rules.renderer
            if step.id in self.troubles or renderer in self.throttle.paused:
                continue
            if run.project.renderer(renderer).terms.makes == "by_hand":
                self._crew.inbox.offer(run, step)
            elif not buy or free <= 0:
                continue
            elif seconds := self.throttle.wait_for(renderer):
                delay = seconds
            else:
                # The planner may be a step behind a person, and an order cannot be called back.
                behind, run.outdated = run.outdated, False
                if run.notice_changes():
                    break
                run.outdated = behind
                free -= self._order(run, step, renderer)
        return delay

    def _free_slots(self) -> int:
        """A chain that sets the length of the whole run keeps its slot while its take is gated."""
        steps = [step for run in self._runs for step in run.steps if step.estimate.max_orders and not step.held]
        left = sum(step.shot.duration for step in steps if step.estimate.min_orders)
        gated = (step for step in steps if step.work is Work.GATE and step.id not in self.troubles)
        kept = sum((step.depth - step.shot.duration) * self._jobs >= max(left, 1) for step in gated)
        rendering = sum(task.renders for task in self._tasks.values())
        return self._jobs - rendering - min(kept, len(self._tasks) - rendering)

    def _order(self, run: EpisodeRun, step: Step, renderer: str) -> bool:
        """Whether a job is now in flight."""
        project, still = run.project, step.work is Work.ORDER_STILL
        # A still is of no use without the take that follows it.
        if not run.ledger.affords(step.estimate.min_cost):
            return self._cannot_afford(run, step)
        take = new_take(project, run.ledger, step, renderer, still=still)
        try:
            request = request_for(project, step, take, project.layout.job(run.episode, take.uid))
            take = run.jobs.submit(take, request)
        except OverBudget:
            return self._cannot_afford(run, step)
        except RateLimited as limit:
            self.throttle.limited(renderer, limit)
        except Unavailable as error:
            self.throttle.pause(renderer, str(error))
        except (ValueError, FileNotFoundError) as error:
            self._trouble(step.id, ValueError(f"a picture of its own has changed during the run: {error}"))
        else:
            self.unaffordable.discard(step.id)
            self.throttle.answered(renderer, uncertain=take.stage == "uncertain")
            self.throttle.ended(take)
        run.outdated = True
        if take.stage == "submitted":
            self.collect(run, take)
        return take.stage == "submitted"

    def _cannot_afford(self, run: EpisodeRun, step: Step) -> bool:
        if step.id not in self.unaffordable:
            self.unaffordable.add(step.id)
            run.outdated = True
            log.debug("%s does not fit the budget", step.id)
        return False
