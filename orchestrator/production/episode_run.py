"""One episode in production: its records, and a plan that is kept current."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from orchestrator.errors import InputError
from orchestrator.graph.plan import ORDERS, Plan, State, Step, Work
from orchestrator.graph.planner import Planner
from orchestrator.graph.remarks import remarks_on
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.graph.rules import Facts, Rules
from orchestrator.graph.upgrade import brought_up_to_date
from orchestrator.log import log
from orchestrator.production.jobs import JobRunner
from orchestrator.production.throttle import Throttle
from orchestrator.project import Project
from orchestrator.show.shot import Shot
from orchestrator.store.lineage import Choice
from orchestrator.store.media import derived_files, missing_media
from orchestrator.store.records import Choices, Take, now


class EpisodeRun:
    def __init__(
        self, project: Project, episode: str, budget: float | None, stop: threading.Event, throttle: Throttle
    ) -> None:
        self.project = project
        self.episode = episode
        self.ledger = project.ledger(episode, budget)
        self.jobs = JobRunner(project, self.ledger, stop, throttle)
        self.plan = Plan(episode, [])
        #: Whether the records may have changed since the plan was made, and how many plans there have been.
        self.needs_plan = True
        self.plans_made = 0
        #: Which shots the run is for.
        self.wants: Callable[[Shot], bool] = lambda shot: True
        #: By id, the steps on which this run may have something to do. A long episode has few of them.
        self.open_steps: dict[str, Step] = {}
        self.shots: list[ResolvedShot] = []
        self._planner: Planner | None = None
        self._facts = Facts()
        self._missing: dict[str, str] = {}
        self._touched: list[Step] = []
        self._read_at: list[int] = []
        self._edited = False
        self._series_with_takes: set[str] = set()
        #: The series that an edit during the run has left unmade. They wait for the next run.
        self.deferred: set[str] = set()

    @property
    def steps(self) -> list[Step]:
        return [step for step in self.plan.steps if self.wants(step.shot)]

    @property
    def todo(self) -> list[Step]:
        """The open steps that the run is for."""
        return [step for step in self.open_steps.values() if self.wants(step.shot)]

    def read(self) -> None:
        """Raises InputError for a show that cannot be rendered."""
        self._read_at = self._written_at()
        self.shots = self.project.resolved_shots(self.project.episode_named(self.episode))
        self.plan_afresh()

    def plan_afresh(self) -> None:
        self._planner, self.needs_plan = None, True

    def look_again(self, step: Step) -> None:
        """For when something other than a take's record has changed its plan."""
        self._touched.append(step)
        self.needs_plan = True

    def notice_changes(self) -> bool:
        """Takes in decisions and edits made while the run goes on, and says whether there were any."""
        if self.ledger.reread_decisions():
            self.plan_afresh()
        if self._written_at() != self._read_at:
            try:
                self.read()
                self._edited = True
                log.info("%s has been edited, and the run goes on with the new list", self.episode)
            except InputError as error:
                log.warning("%s has been edited, but the run keeps to the old list: %s", self.episode, error)
        return self._planner is None

    def notice_damage(self, take: Take) -> bool:
        """Whether one of the take's files has gone or changed since the plan was made."""
        damaged = self._missing_of([take]).keys() - self._missing.keys()
        if damaged:
            self.plan_afresh()
        return bool(damaged)

    def replan(self, rules: Rules) -> Sequence[Step]:
        """Returns the steps that were planned again. After a take, those are of its chain alone."""
        self.needs_plan = False
        self.plans_made += 1
        changed = self._update() if self._planner else None
        if changed is None:
            changed = self._plan_everything(rules)
        for step in changed:
            self.open_steps.pop(step.id, None)
            if self._is_open(step):
                self.open_steps[step.id] = step
            if any(take.origin == "rendered" or take.digest for take in step.history.takes if take.kind == "video"):
                self._series_with_takes.add(step.match.series.id)
        return changed

    def plan_with_remarks(self, rules: Rules) -> Plan:
        remarks = [remark for step in self.plan.steps for remark in remarks_on(step, self._facts, rules)]
        return replace(self.plan, remarks=remarks + self.project.remarks_on_files(self.ledger, self.shots))

    def save_upgrade(self) -> None:
        """What format 1 records were made from can best be worked out now, before the show changes any further."""
        ledger = self.ledger
        upgrade = brought_up_to_date(self.shots, ledger.takes, ledger.decisions, ledger.upgrade)
        if upgrade and upgrade is not ledger.upgrade:
            ledger.save_upgrade(upgrade)

    def save_choices(self) -> None:
        saved = self._facts.choices if self.ledger.choices is None else self.ledger.choices
        before = {choice.series: choice for choice in saved.shots.values()} if saved else {}
        shots = {step.id: _choice(step, before.get(step.match.series.id)) for step in self.plan.steps}
        if self.ledger.choices is None or shots != self.ledger.choices.shots:
            self.ledger.save_choices(Choices(shots=shots))

    def _update(self) -> list[Step] | None:
        assert self._planner is not None
        takes, touched, self._touched = self.ledger.drain_changes(), self._touched, []
        saved = [current for take in takes if (current := self.ledger.current(take))]
        discarded = [take for take in takes if self.ledger.current(take) is None]
        for take in saved:
            for path in (take.file, *derived_files(take)):
                self._missing.pop(path, None)
        self._missing |= self._missing_of(saved)
        return self._planner.update(saved, discarded, touched)

    def _plan_everything(self, rules: Rules) -> list[Step]:
        self.ledger.drain_changes()
        facts, before = self.project.facts(self.ledger, self.shots, driven=True), self.plan
        self._missing = dict(facts.missing)
        self._facts = replace(facts, missing=self._missing)
        self._planner = Planner(self.episode, self.shots, self._facts, rules)
        self.plan, self.open_steps = self._planner.plan, {}
        if self._edited:
            self._defer_edited(before)
        return self.plan.steps

    def _defer_edited(self, before: Plan) -> None:
        """Editors save half-typed lines. So once an edit has cost a shot its takes, no new wording is bought."""
        self._edited = False
        known = {step.match.series.id for step in before.steps}
        approved = {step.match.series.id for step in before.steps if step.state is State.APPROVED}
        takes_were_lost = bool(self._series_with_takes - {step.match.series.id for step in self.plan.steps})
        # A shot that has moved to the id that --shot names is not the one that was asked for.
        asked = {step.resolved.words for step in before.steps if self.wants(step.shot)}
        not_asked = {step.resolved.words for step in before.steps} - asked
        for step in self.plan.steps:
            series = step.match.series.id
            must_wait = (
                series in approved or (takes_were_lost and series not in known) or step.resolved.words in not_asked
            )
            if must_wait and step.state is not State.APPROVED:
                self.deferred.add(series)

    def _is_open(self, step: Step) -> bool:
        if step.state is State.WAITING or step.work not in (None, *ORDERS, Work.CHECK_START):
            return True
        return self.wants(step.shot) and (step.refreshing or not step.done or step.work is not None)

    def _missing_of(self, takes: Iterable[Take]) -> dict[str, str]:
        return missing_media(self.project.fingerprints, takes, self.ledger.archives, self.episode)

    def _written_at(self) -> list[int]:
        layout = self.project.layout
        files = (layout.root / layout.shot_list(self.episode), layout.root / layout.keyframe_prompts(self.episode))
        return [file.stat().st_mtime_ns for file in files if file.is_file()]


def _choice(step: Step, before: Choice | None) -> Choice:
    take, since = (before.take, before.since) if before else (None, None)
    accepted = step.history.accepted
    if accepted and accepted.kind == "video" and accepted.uid != take:
        take, since = accepted.uid, now()
    match = step.match
    return Choice(shot_uid=match.shot_uid, series=match.series.id, chain=match.chain, take=take, since=since)
