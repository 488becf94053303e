"""The run loop: plan, start whatever can start, wait for something to end, and plan again."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from functools import partial

from orchestrator.errors import InputError
from orchestrator.graph.next_work import start_signature
from orchestrator.graph.plan import ORDERS, State, Step, Work
from orchestrator.graph.rules import Rules
from orchestrator.log import log
from orchestrator.production.by_hand.watcher import InboxWatcher
from orchestrator.production.episode_run import EpisodeRun
from orchestrator.production.gating import Gate
from orchestrator.production.guard import Guard, Objection, maker_of
from orchestrator.production.jobs import OverBudget
from orchestrator.production.orders import new_take
from orchestrator.production.requests import request_for
from orchestrator.production.scenes import review_scene, scene_verdict
from orchestrator.production.throttle import Throttle
from orchestrator.renderers.protocol import RateLimited, Unavailable
from orchestrator.store.records import Take

#: Seconds between looks at the inbox, the decisions and the shot list.
_TICK = 0.5


@dataclass(frozen=True)
class Crew:
    """What the driver works with."""

    #: For waiting on services and on the workers.
    runners: Executor
    workers: Executor
    #: By episode.
    gates: dict[str, Gate]
    inbox: InboxWatcher
    guard: Guard
    throttle: Throttle


@dataclass(frozen=True)
class _Task:
    run: EpisodeRun
    #: A take's uid, a scene's id, or a start frame's signature.
    subject: str
    shot: str
    #: The step that it is judging work for.
    step: Step | None = None
    renders: bool = False


class Driver:
    def __init__(self, runs: Sequence[EpisodeRun], crew: Crew, jobs: int) -> None:
        #: By shot id, what the guard last said against its order.
        self.objections: dict[str, Objection] = {}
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
        for run in self._runs:
            self._review_scenes(run, run.plan.steps)
        while True:
            self._crew.guard.reread_budget(run.ledger for run in self._runs)
            for run in self._runs:
                if run.notice_changes() or run.needs_plan:
                    self._review_scenes(run, run.replan(rules))
                    self._start_judging(run, rules)
                    on_plan()
            for run in self._runs:
                self._crew.inbox.tend(run, self._busy)
            delay = None if self._needs_plan else self._place_orders(buy)
            if self._needs_plan:
                self._reap(0)
            elif self._tasks:
                self._reap(min(delay or _TICK, _TICK))
            elif delay is not None or self._crew.inbox.expects_more or (watch and self._awaits_a_person):
                time.sleep(min(delay or _TICK, _TICK))
            elif full := next((o for o in self.objections.values() if o.scope == "disk"), None):
                raise InputError(full.message)
            else:
                return

    @property
    def _needs_plan(self) -> bool:
        return any(run.needs_plan for run in self._runs)

    @property
    def _busy(self) -> set[str]:
        return {task.subject for task in self._tasks.values()}

    @property
    def _in_flight(self) -> int:
        return sum(task.renders for task in self._tasks.values())

    @property
    def _awaits_a_person(self) -> bool:
        waiting = (step.subject for run in self._runs for step in run.todo if step.state is State.WAITING)
        return any(take and take.origin == "by_hand" for take in waiting)

    def _start(self, task: _Task, work: Callable[[], None]) -> None:
        self._tasks[self._crew.runners.submit(work)] = task

    def _reap(self, timeout: float) -> None:
        for future in wait(self._tasks, timeout, FIRST_COMPLETED).done:
            task = self._tasks.pop(future)
            task.run.needs_plan = True
            try:
                future.result()
            except (OSError, InputError):
                raise  # the disk or the workers have failed, and so would all that follows
            except Exception as error:
                self._trouble(task.shot, error)
            if task.step:
                task.run.look_again(task.step)

    def _trouble(self, shot: str, error: Exception) -> None:
        self.troubles[shot] = str(error) or type(error).__name__
        log.warning("%s is left for the next run: %s", shot, self.troubles[shot])
        log.debug("The cause:", exc_info=error)

    def _once(self, *work: object) -> bool:
        """Work that changed nothing the first time is not tried again in the same run."""
        first = work not in self._done
        self._done.add(work)
        return first

    def _start_judging(self, run: EpisodeRun, rules: Rules) -> None:
        gate, busy = self._crew.gates[run.episode], self._busy
        due = [step for step in run.open_steps.values() if step.work and step.work not in ORDERS]
        for step in sorted(due, key=lambda step: -step.depth):
            if step.work is Work.CHECK_START:
                wanted = start_signature(step, rules) or ""
                if self._once(step.id, wanted):
                    self._start(_Task(run, wanted, step.id, step), partial(gate.check_start, step, wanted))
                continue
            take = step.subject
            if take is None or take.uid in busy or self._waits_for_opener(run, step):
                continue
            # One look by the models a run is enough, whether it comes with the gate or after it.
            work = Work.GATE if step.work is Work.ASK_MODEL else step.work
            if self._once(take.uid, work, step.gate_signature):
                opener = self._opener(run, step)
                judge = partial(gate.work_on, step, opener.result if opener else None)
                self._start(_Task(run, take.uid, step.id, step), judge)

    def _review_scenes(self, run: EpisodeRun, changed: Sequence[Step]) -> None:
        one_of_each = {step.shot.place.order[0]: step for step in changed}
        for scene in map(run.plan.scene_of, one_of_each.values()):
            signature = scene.signature
            if signature and self._once(scene.id, signature) and scene_verdict(run.ledger, scene) is None:
                review = partial(review_scene, run.project, run.ledger, scene, self._crew.workers)
                self._start(_Task(run, scene.id, scene.id), review)

    def _opener(self, run: EpisodeRun, step: Step) -> Step | None:
        """The first shot of the step's scene, if the show matches its cuts to that."""
        steps = run.plan.scene_of(step).steps if run.project.settings.critic.match_cuts else ()
        return steps[0] if steps and steps[0].id != step.id else None

    def _waits_for_opener(self, run: EpisodeRun, step: Step) -> bool:
        """A cut can be matched to its scene only once the scene's first shot is in."""
        opener = self._opener(run, step)
        if opener is None or opener.result or step.work is not Work.GATE or step.parent:
            return False
        coming = opener.work is not None or any(task.shot == opener.id for task in self._tasks.values())
        stuck = opener.id in self.objections or opener.id in self.troubles or not run.wants(opener.shot)
        return coming and not stuck and not self._crew.throttle.paused

    def _place_orders(self, buy: bool) -> float | None:
        """Returns the seconds until a rate limit lifts, if one is in the way."""
        due = [(step, run) for run in self._runs for step in run.todo if step.work in ORDERS]
        free, delay, throttle = self._free_slots(), None, self._crew.throttle
        stopped: set[str] = set()
        for step, run in sorted(due, key=lambda pair: _urgency(pair[0])):
            maker = maker_of(step)
            if step.id in self.troubles or (maker.may_cost and run.episode in stopped):
                continue
            if maker.terms.makes == "by_hand":
                self._crew.inbox.offer(run, step)
            elif not buy or free <= 0 or throttle.awaits_verdicts(maker.renderer, self._shots_at_gate(step)):
                continue
            elif seconds := throttle.wait_for(maker.renderer):
                delay = seconds
            elif self._catch_up(run, step):
                break
            elif objection := self._crew.guard.objection(run, step, self._in_flight):
                self._hold_back(run, step, objection)
                stopped |= {run.episode} if objection.scope in ("episode", "disk") else set()
            else:
                self.objections.pop(step.id, None)
                if self._order(run, step):
                    free -= 1
                if step.work is Work.ORDER_STILL:
                    break  # Other shots may share this still.
        return delay

    def _catch_up(self, run: EpisodeRun, step: Step) -> bool:
        """Returns whether the plan had fallen behind a person or the disk. An order cannot be called back."""
        self._crew.guard.reread_budget(run.ledger for run in self._runs)
        tail_of = step.parent.history.accepted if step.parent else None
        return run.notice_changes() or (tail_of is not None and run.notice_damage(tail_of))

    def _shots_at_gate(self, step: Step) -> set[str]:
        """Those whose takes come from the step's renderer, if that may cost money."""
        if not step.maker.may_cost:
            return set()
        gated = (task.step for task in self._tasks.values() if task.step and task.step.work is Work.GATE)
        return {other.id for other in gated if other.maker.renderer == step.maker.renderer}

    def _free_slots(self) -> int:
        steps = [step for run in self._runs for step in run.todo if step.estimate.max_orders]
        seconds_left = sum(step.shot.duration for step in steps if step.estimate.min_orders)
        share = max(seconds_left, 1) / self._jobs
        # A chain longer than one slot's share would delay the run. It keeps its slot while its take is gated.
        gated = [step for step in steps if step.work is Work.GATE and step.id not in self.troubles]
        reserved = len([step for step in gated if step.depth - step.shot.duration >= share])
        being_judged = len(self._tasks) - self._in_flight
        return self._jobs - self._in_flight - min(reserved, being_judged)

    def _hold_back(self, run: EpisodeRun, step: Step, objection: Objection) -> None:
        best = step.subject
        if objection.scope == "budget" and step.wants_extra and best:
            # The money is out, so the choice is made from the takes that there are.
            if self._once(best.uid, Work.CHOOSE):
                self._start(_Task(run, best.uid, step.id, step), partial(self._crew.gates[run.episode].choose, step))
        elif self.objections.get(step.id) != objection:
            self.objections[step.id] = objection
            run.needs_plan = True
            log.debug("%s is not ordered (%s) %s", step.id, objection.scope, objection.message)

    def _order(self, run: EpisodeRun, step: Step) -> bool:
        """Whether a job is now in flight."""
        project, maker, throttle = run.project, maker_of(step), self._crew.throttle
        take = new_take(project, run.ledger, step, maker, still=step.work is Work.ORDER_STILL)
        try:
            request = request_for(project, step, take, project.layout.job(run.episode, take.uid))
            take = run.jobs.submit(take, request)
        except OverBudget:  # A model critic has just taken the last of it.
            self._hold_back(run, step, Objection("budget"))
        except RateLimited as limit:
            throttle.limited(maker.renderer, limit)
        except Unavailable as error:
            throttle.pause(maker.renderer, str(error))
        except (ValueError, FileNotFoundError) as error:
            self._trouble(step.id, ValueError(f"a picture of its own has changed during the run: {error}"))
        else:
            throttle.answered(maker.renderer, uncertain=take.stage == "uncertain")
        run.needs_plan = True
        if take.stage == "submitted":
            self.collect(run, take)
        return take.stage == "submitted"


def _urgency(step: Step) -> tuple[bool, bool, float, int, tuple[int, int, str]]:
    """What the film lacks comes before extras and refreshes. Then the longest chain, and first takes before retakes."""
    return step.wants_extra, step.refreshing, -step.depth, len(step.attempts), step.shot.place.order
