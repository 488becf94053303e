"""One episode in production: its records, and a plan that is kept current."""

import threading
from collections.abc import Callable

from orchestrator.errors import InputError
from orchestrator.graph.plan import Plan, Step
from orchestrator.graph.planner import Rules, make_plan
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.log import log
from orchestrator.production.jobs import JobRunner
from orchestrator.project import Project


class EpisodeRun:
    def __init__(self, project: Project, episode: str, budget: float | None, stop: threading.Event) -> None:
        self.project = project
        self.episode = episode
        self.ledger = project.ledger(episode, budget)
        self.jobs = JobRunner(project, self.ledger, stop)
        self.plan = Plan(episode, [], [])
        #: Whether the records have changed since the plan was made.
        self.outdated = True
        #: Whether a person makes its takes.
        self.by_hand = False
        #: Which shots the run is for.
        self.wants: Callable[[Step], bool] = lambda step: True
        self._setups: list[ResolvedShot] = []
        self._read_at: list[int] = []

    @property
    def steps(self) -> list[Step]:
        return [step for step in self.plan.steps if self.wants(step)]

    def read(self) -> None:
        """Raises InputError for a show that cannot be rendered."""
        self._read_at = self._written_at()
        self._setups = self.project.resolved_shots(self.project.episode_named(self.episode))
        self.outdated = True

    def notice_changes(self) -> bool:
        """Takes in decisions and edits made while the run goes on, and says whether the plan has fallen behind."""
        if self.ledger.reread_decisions():
            self.outdated = True
        if self._written_at() != self._read_at:
            try:
                self.read()
                log.info("%s has been edited, and the run goes on with the new list", self.episode)
            except InputError as error:
                log.warning(
                    "%s has been edited, but the run keeps to the old list until this is mended: %s",
                    self.episode,
                    error,
                )
        return self.outdated

    def replan(self, rules: Rules) -> None:
        self.outdated, self.by_hand = False, rules.terms.makes == "by_hand"
        self.plan = make_plan(self.episode, self._setups, self.project.facts(self.ledger, driven=True), rules)

    def _written_at(self) -> list[int]:
        layout = self.project.layout
        files = (
            self.project.root / path for path in (layout.shot_list(self.episode), layout.keyframe_prompts(self.episode))
        )
        return [file.stat().st_mtime_ns for file in files if file.is_file()]
