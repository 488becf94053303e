"""An episode's standing, as `plan`, `status` and `render` give it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from critic.checks.protocol import Kind
from critic.kinds import KINDS
from critic.verdict import VideoCriticVerdict
from critic.wording import describe, unchecked_line
from detectors.finding import Finding
from orchestrator.graph.anchor import Remark
from orchestrator.graph.history import standing
from orchestrator.graph.plan import Plan, State, Step, Work
from orchestrator.graph.rules import Rules
from orchestrator.production.edit_checks import edit_problems, edit_remarks
from orchestrator.production.film import current_film
from orchestrator.production.preflight import makers_needed, refusals
from orchestrator.production.preview import omissions
from orchestrator.production.scenes import scene_verdict
from orchestrator.production.voices.plan import VoicePlan
from orchestrator.project import Project
from orchestrator.renderers.protocol import Terms
from orchestrator.store.ledger import Ledger

_CRITIC_HOSTS = {"antigravity": "Google's Gemini", "genai": "Google's Gemini", "local": "the server in [critic.local]"}


@dataclass
class Status:
    project: Project
    ledger: Ledger
    rules: Rules
    plan: Plan

    @classmethod
    def of(cls, project: Project, episode: str, renderer: str | None = None, budget: float | None = None) -> "Status":
        ledger, rules = project.ledger(project.episode_named(episode), budget), project.rules(renderer)
        return cls(project, ledger, rules, project.plan(ledger, rules))

    @cached_property
    def film(self) -> str | None:
        return current_film(self.project, self.plan, self.ledger)

    @cached_property
    def refusals(self) -> list[str]:
        """What would stop a render before it began."""
        of_takes = refusals(self.project, self.ledger, self.plan.steps)
        return list(dict.fromkeys([*edit_problems(self.project, self.plan), *of_takes, *self.voices.refusals()]))

    @cached_property
    def voices(self) -> VoicePlan:
        return VoicePlan(self.project, self.plan, self.ledger)

    @property
    def min_cost(self) -> float:
        """Of the takes and the voices that are still to be made."""
        return round(self.plan.min_cost + self.voices.min_cost, 6)

    @property
    def max_cost(self) -> float:
        return round(self.plan.max_cost + self.voices.max_cost, 6)

    @cached_property
    def scenes(self) -> dict[str, VideoCriticVerdict | None]:
        return {scene.id: scene_verdict(self.ledger, scene) for scene in self.plan.scenes}

    @cached_property
    def remarks(self) -> list[Remark]:
        """With what the orders would leave out, the joins that the scene gate doubts, and those on voices."""
        doubted = {scene: verdict for scene, verdict in self.scenes.items() if verdict and not verdict.approved}
        joins = (Remark(scene, "join", note) for scene, verdict in doubted.items() for note in verdict.notes)
        return [
            *self.plan.remarks,
            *self.omissions,
            *joins,
            *self.voices.remarks(),
            *edit_remarks(self.project, self.plan),
        ]

    @cached_property
    def omissions(self) -> list[Remark]:
        return [remark for step in self.plan.steps for remark in omissions(self.project, step)]

    @property
    def doubts(self) -> list[Step]:
        """The shots that only a person can move on."""
        return [step for step in self.plan.steps if step.state in (State.NEEDS_REVIEW, State.UNCERTAIN)]

    @cached_property
    def warnings(self) -> list[tuple[Step, Finding]]:
        """On the takes in the film that no person has approved, worst first."""
        found = []
        # With fit = "fill", another shape has been provided for.
        expected = ("shape",) if self.project.settings.film.fit == "fill" else ()
        for step in self.plan.steps:
            evaluation = step.result.verdict.shot if step.result and not step.history.approval else None
            findings = evaluation.findings if evaluation and not (step.previs or step.skipped) else ()
            found += [(step, f) for f in findings if f.severity == "warning" and f.kind not in (*step.allow, *expected)]
        return sorted(found, key=lambda pair: -KINDS.get(pair[1].kind, Kind()).cost[1])

    def services(self, steps: Sequence[Step]) -> list[str]:
        """A sentence for each outside service that a render of these shots would use, with its price."""
        lines = []
        for maker in makers_needed(steps):
            terms = maker.terms
            if terms.hosted or terms.service:
                name = f"{maker.renderer} ({terms.model})" if terms.model else maker.renderer
                what = "start frames" if terms.makes == "still" else "takes"
                seer = terms.service or "it"
                lines.append(f"{name} makes {what}, so {seer} sees the prompts and pictures: {_price(terms)}.")
        judged = [step for step in steps if step.estimate.max_orders or step.work in (Work.GATE, Work.ASK_MODEL)]
        if seconds := [step.shot.duration for step in judged if step.maker.terms.makes != "previs"]:
            prices = self.project.panel().prices(max(seconds)) if self.rules.critics else {}
            for tier, price in prices.items():
                if not price or self.ledger.budget is not None:
                    cost = f"up to ${price:.4f} a take, from the budget" if price else "no charge"
                    lines.append(
                        f"The model critic {tier} ({_CRITIC_HOSTS[tier]}) sees the takes and portraits: {cost}. "
                        'To keep them here, set tiers = ["heuristic"] under [critic].'
                    )
        return list(dict.fromkeys(lines))

    @property
    def previs(self) -> bool:
        return any(step.previs and step.result for step in self.plan.steps)

    @property
    def generations(self) -> int:
        """Clips and stills that were made or charged for. Animatics and adopted clips are neither."""
        made = (take for take in self.ledger.takes if take.kind != "previs" and take.origin != "adopted")
        return sum(take.stage == "delivered" or take.price > 0 for take in made)

    @property
    def refused_by_site(self) -> int:
        return sum(decision.action == "refuse" for decision in standing(self.ledger.decisions))

    @property
    def judged_by(self) -> Counter[str]:
        return Counter(take.result.verdict.tier for take in self.ledger.takes if take.result and take.kind == "video")

    @property
    def _gates_verdicts(self) -> list[VideoCriticVerdict]:
        """Of the takes in the film that no person has approved."""
        steps = (step for step in self.plan.steps if not step.previs and not step.history.approval)
        return [step.result.verdict for step in steps if step.result]

    @property
    def unseen(self) -> list[VideoCriticVerdict]:
        """The verdicts of approved takes that neither a model nor a person has looked at."""
        return [verdict for verdict in self._gates_verdicts if verdict.tier == "heuristic"]

    @property
    def unchecked(self) -> str:
        """One line on what went unchecked in the approved takes, and how to turn it on."""
        return unchecked_line(self._gates_verdicts)

    @property
    def passed_over(self) -> dict[str, list[str]]:
        """The model tiers that gave no verdict on those, by reason."""
        latest = {tier: why for verdict in self.unseen for tier, why in verdict.passed_over.items()}
        return {why: [tier for tier in latest if latest[tier] == why] for why in latest.values()}

    def edit_cost(self, step: Step) -> float:
        """The least that an edit of the shot would cost, the rest of its chain included."""
        return self._edit_costs[step.id]

    def as_json(self) -> dict[str, Any]:
        problems = [
            {"shot": remark.shot or None, "kind": remark.kind, "message": remark.message} for remark in self.remarks
        ]
        return {
            "episode": self.plan.episode,
            "renderer": self.rules.maker.renderer,
            "film": self.film,
            "previsualisation": self.previs,
            "spent": self.ledger.spent,
            "budget": self.ledger.budget,
            "estimated_cost": self.min_cost,
            "most_cost": self.max_cost,
            "generations": self.generations,
            "judged_by": self.judged_by,
            "services": self.services(self.plan.steps),
            "warnings": [
                {"shot": step.id, "kind": finding.kind, "message": describe(finding)} for step, finding in self.warnings
            ],
            "problems": [
                *problems,
                *({"shot": None, "kind": "setup", "message": message} for message in self.refusals),
            ],
            "scenes": [{"id": scene, "verdict": _dump(verdict)} for scene, verdict in self.scenes.items()],
            "shots": [self._shot_json(step) for step in self.plan.steps],
        }

    def _shot_json(self, step: Step) -> dict[str, Any]:
        best, approved = step.history.best, step.state is State.APPROVED
        result = step.result or (best.result if best else None)
        card = (
            step.subject.job
            if step.state is State.WAITING and step.subject and step.subject.origin == "by_hand"
            else None
        )
        return {
            "id": step.id,
            "character": step.resolved.anchor.key,
            "take_type": step.resolved.take_type,
            "start_frame": {"source": step.source, "path": step.start_frame},
            "state": step.state,
            "reason": step.reason,
            "takes": sum(
                take.kind == "video" and (take.origin != "by_hand" or not take.is_open) for take in step.history.takes
            ),
            "clip": step.result.clip if step.result else best.file if best and approved else None,
            "repairs": step.result.repairs if step.result else (),
            "verdict": _dump(result.verdict if result else None),
            "previsualisation": step.previs,
            "skipped": step.skipped,
            "renderer": None if step.shot.is_ready_made else step.maker.renderer,
            "card": card,
            "estimated_cost": round(step.estimate.min_cost, 6),
            "edit_cost": self.edit_cost(step),
        }

    @cached_property
    def _edit_costs(self) -> dict[str, float]:
        costs: dict[str, float] = {}
        for step in reversed(self.plan.steps):
            terms = step.maker.terms
            price = 0 if step.shot.is_ready_made else terms.price_for(terms.length_for(step.shot.duration))
            costs[step.id] = round(costs.get(step.id, 0) + price * step.maker.best_of, 6)
            if step.parent:
                costs[step.parent.id] = costs[step.id]
        return costs


def _price(terms: Terms) -> str:
    if not terms.priced:
        return "its price is not known"
    parts = [
        f"${price:g} {unit}"
        for price, unit in ((terms.price_per_second, "a second"), (terms.price_per_call, "a call"))
        if price
    ]
    return " and ".join(parts) or "no charge"


def _dump(verdict: VideoCriticVerdict | None) -> dict[str, Any] | None:
    return verdict.model_dump(mode="json") if verdict else None
