"""A take's way through the gate: measured and repaired in the workers, then shown to a model by the driver."""

from concurrent.futures import Executor
from pathlib import Path, PurePosixPath

from critic.brief import Brief
from critic.kinds import VISIBLE_KINDS
from critic.panel import Panel
from critic.policy import awaits_model, earlier_verdict_stands
from critic.wording import repair_words
from orchestrator.graph.plan import Step, Work
from orchestrator.log import log
from orchestrator.production.requests import reference, start_picture
from orchestrator.project import Project
from orchestrator.repair.job import GateJob
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import Take
from orchestrator.store.results import GateResult


class Gate:
    def __init__(self, project: Project, ledger: Ledger, workers: Executor, panel: Panel) -> None:
        self._project = project
        self._ledger = ledger
        self._workers = workers
        self._panel = panel

    def work_on(self, step: Step, scene_opener: GateResult | None) -> None:
        from orchestrator.repair.gate import gate_take

        take = step.subject
        assert take is not None
        job = self._job(step, take, scene_opener)
        asked_again = take.result if step.work is Work.ASK_MODEL else None
        result = asked_again or self._workers.submit(gate_take, job).result()
        if step.work is Work.REMAKE:
            log.info("%s: made its deleted repair or tail again", take.name)
        elif step.work is Work.USE_WHOLE:
            self._ledger.save(take.changed(whole=result))
        else:
            _report(self._ledger.save(self._judged(take, result, job.brief).changed(gated_under=step.gate_signature)))

    def _judged(self, take: Take, result: GateResult, brief: Brief) -> Take:
        if take.kind == "previs" or not result.verdict.approved:
            return take.changed(result=result, awaits_model=False)
        root = self._project.root
        verdict = self._panel.review(root / result.clip, brief.under(root), result.verdict)
        if take.result and earlier_verdict_stands(take.result.verdict, verdict):
            return take
        held = awaits_model(verdict, self._project.settings.critic.require_model)
        return take.changed(result=result.model_copy(update={"verdict": verdict}), awaits_model=held)

    def _job(self, step: Step, take: Take, scene_opener: GateResult | None) -> GateJob:
        project, approval = self._project, step.history.approval
        whole = take.kind == "previs" or bool(approval and approval.whole and step.work is not Work.GATE)
        chained = step.parent is not None and take.kind != "previs"
        return GateJob(
            root=project.root,
            take=take.file,
            digest=take.digest or "",
            brief=self._brief(step, take),
            settings=project.settings.critic,
            previous=step.parent.result if step.parent and chained else None,
            scene_opener=None if whole else scene_opener,
            whole=whole,
            remake=(take.whole if approval and approval.whole else take.result) if step.work is Work.REMAKE else None,
            repair_folder=project.layout.repaired(self._ledger.episode),
            repair_stem=PurePosixPath(take.file).stem,
            tail_folder=project.layout.frames(take.shot),
        )

    def _brief(self, step: Step, take: Take) -> Brief:
        project, shot = self._project, step.shot
        size = project.settings.show.width, project.settings.show.height
        if take.kind == "previs":
            # Whatever the picture shows comes from the still, and another animatic would show the same.
            return Brief(shot_id=shot.id, duration=take.duration, size=size, allow=(*VISIBLE_KINDS, *step.allow))
        # Many tools take a portrait only as a likeness. Nobody knows what an adopted clip started from, so it is
        # matched to the tail if it carries on from it, and not rejected if it does not.
        adopted = take.origin == "adopted"
        prepared = step.parent or (not adopted and (step.still or step.resolved.source == "keyframe"))
        start = start_picture(project, step) if prepared else None
        return Brief(
            shot_id=shot.id,
            prompt=shot.prompt,
            dialogue=shot.dialogue,
            speech_language=project.settings.show.speech_language or "",
            duration=take.duration,
            size=size,
            allow=(*step.allow, "jump") if adopted and start else step.allow,
            audio=shot.audio,
            expected_text=shot.expected_text,
            start_frame=Path(start) if start else None,
            continuous=bool(start and step.parent),
            portraits={name: Path(reference(project, picture)) for name, picture in step.resolved.portraits},
        )


def _report(take: Take) -> None:
    assert take.result is not None
    verdict, repairs = take.result.verdict, repair_words(take.result.repairs)
    name = f"{take.shot} animatic" if take.kind == "previs" else f"{take.shot} take {take.number}"
    if take.passed:
        log.info("%s approved%s", name, f", {repairs}" if repairs else "")
    elif take.awaits_model:
        log.warning("%s is held until a model has judged it", name)
    else:
        log.warning("%s rejected: %s", name, verdict.notes[0] if verdict.notes else verdict.action)
    log.debug(
        "%s scored %.2f on %s: %s %s",
        take.name,
        verdict.overall_score,
        verdict.tier,
        verdict.notes,
        verdict.passed_over,
    )
