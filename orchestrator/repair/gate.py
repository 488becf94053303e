"""Brings a take from its arrival to its tail: gate, repair, gate again."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import detectors
from critic.checks import CHECKS
from critic.checks.protocol import CheckInput, CheckResult
from critic.checks.sound import is_heard
from critic.intent import allowed_kinds, excuse
from critic.joins import end_paces, in_words, is_jump, judge_carry, softening
from critic.kinds import COLOUR_KINDS
from critic.opening import hides_head, join_at, picture_at
from critic.policy import errors_in, forgive, why_held, why_unfit
from critic.shot_gate import Examined, examine, judge, unreadable
from critic.usable import UsablePart, usable_part
from critic.verdict import Action, VideoCriticVerdict
from critic.wording import describe
from detectors.finding import Finding, found
from detectors.join import Join, read_picture
from detectors.learned.models import downloads
from detectors.scan import Scan
from detectors.video import UnreadableMedia, read_frames
from detectors.words import Word
from orchestrator.repair.encode import repair, timetable
from orchestrator.repair.grade import ColourPlan, mean_colour, plan_chain, plan_cut
from orchestrator.repair.job import GateJob
from orchestrator.repair.tail import choose_tail, without_captions, write_tail
from orchestrator.store.results import GateResult, Handover, Look, Recipe, Tail

__all__ = ["gate_take"]


@dataclass(frozen=True, eq=False)
class _Version(Examined):
    """The untouched take or a repair of it, with what the gate found."""

    clip: str
    recipe: Recipe
    #: For each of its frames, the index in the untouched take.
    origins: Sequence[int]

    @property
    def scan(self) -> Scan:
        return self.take.scan

    @property
    def findings(self) -> list[Finding]:
        return list(self.take.findings)

    def with_findings(self, findings: Sequence[Finding]) -> Self:
        return replace(self, take=replace(self.take, findings=findings))


def gate_take(job: GateJob) -> GateResult:
    """A bad clip gets a rejected verdict. A failure of ffmpeg or of the disk is raised, as no retake would cure it."""
    if job.remake is not None:
        return _remake(job, job.remake)
    with downloads(job.may_download):
        return _gate(job.model_copy(update={"brief": job.brief.under(job.root)}))


def _gate(job: GateJob) -> GateResult:
    try:
        take = _examine(job, job.take, _scan(job, job.take))
    except UnreadableMedia as error:
        return GateResult(verdict=unreadable(error, job.brief, job.settings), clip=job.take)
    if job.whole:
        return _deliver(job, take, Look())
    kept = usable_part(take.scan, take.findings, job.brief, job.settings.gate, take.words)
    if kept is None:
        return _reject(job, take)

    plan = _plan_colour(job, take, kept)
    grade = tuple((kept.first + at, key) for at, key in plan.keys)
    recipe = Recipe(trim_head=kept.first, trim_tail=take.scan.frames - 1 - kept.last, crop=kept.crop, grade=grade)
    if recipe == Recipe():
        return _deliver(job, _forgiven(take), plan.look)
    repaired = _forgiven(_repair(job, take, recipe))
    if left := errors_in(repaired.findings):
        if errors_in(_forgiven(take).findings):
            return _reject(job, take, f"A repair was tried and failed the gate: {describe(left[0])}")
        return _deliver(job, _forgiven(take), Look())
    before = judge(_with_drift(take, plan))
    update = {"before_repair": before, "repairs": _names(recipe, take.findings)}
    return _deliver(job, repaired, plan.look).model_copy(update=update)


def _scan(job: GateJob, clip: str) -> Scan:
    return detectors.scan(job.root / clip, job.settings.scan, keep_thumbnails=True)


def _examine(job: GateJob, clip: str, scan: Scan, known: dict[str, CheckResult] | None = None) -> _Version:
    previous, heard = (job.previous.verdict, job.previous.handover.heard) if job.previous else (None, False)
    examined = examine(CheckInput(job.root / clip, scan, job.brief, job.settings, previous, heard), known)
    return _Version(examined.take, examined.results, clip, Recipe(), range(scan.frames))


def _join(job: GateJob, version: _Version, first: int) -> Join | None:
    """With the previous shot's tail, if the take carries on from it."""
    tail = read_picture(job.brief.start_frame) if job.brief.continuous and job.brief.start_frame else None
    join = None if tail is None else join_at(version.take, tail, first)
    return None if join is None or is_jump(join, job.settings.joins) else join


def _plan_colour(job: GateJob, take: _Version, kept: UsablePart) -> ColourPlan:
    assert take.scan.thumbnails is not None
    allowed, settings = allowed_kinds(job.brief), job.settings.joins
    if "colour_drift" in allowed or any(hides_head(f) and f.end_frame >= kept.first for f in take.findings):
        return ColourPlan()
    thumbnails = take.scan.thumbnails[kept.first : kept.last + 1]
    if job.scene_opener is not None and not job.brief.continuous and job.scene_opener.handover.mean_colour:
        return plan_cut(thumbnails, job.scene_opener.handover.mean_colour, settings)
    join = None if "colour_shift" in allowed else _join(job, take, kept.first)
    look = job.previous.handover.look if job.previous and join else Look()
    return plan_chain(thumbnails, take.scan.fps, join, look, job.brief, settings)


def _repair(job: GateJob, take: _Version, recipe: Recipe) -> _Version:
    clip, origins = f"{job.repair_folder}/{_stem(job, recipe)}.mp4", timetable(take.scan, recipe)
    # A file that an earlier gating left may be damaged in ways that no scan shows, so it is never trusted.
    repair(job.root / job.take, take.scan, recipe, job.root / clip)
    scan = _scan(job, clip)
    known = {name: _carried(result, take.scan, origins) for name, result in take.results.items() if CHECKS[name].once}
    repaired = replace(_examine(job, clip, scan, known), recipe=recipe, origins=origins)
    # Only a join needs the new head to match. A start frame was settled on the take.
    return repaired.with_findings([f for f in repaired.findings if f.kind != "start_mismatch"])


def _carried(result: CheckResult, scan: Scan, origins: Sequence[int]) -> CheckResult:
    """A check's result on the untouched take, as it falls on the frames that a repair keeps."""
    findings = []
    for finding in result.findings:
        first, last = bisect_left(origins, finding.start_frame), bisect_right(origins, finding.end_frame) - 1
        if finding.start_frame <= origins[-1] and finding.end_frame >= origins[0]:
            findings.append(finding.model_copy(update={"start_frame": min(first, last), "end_frame": last}))
    dropped = float(scan.times[origins[0]])
    words = [Word(text=w.text, start=max(0, w.start - dropped), end=max(0, w.end - dropped)) for w in result.words]
    return replace(result, findings=findings, words=tuple(words))


def _forgiven(version: _Version) -> _Version:
    return version.with_findings(forgive(version.findings, version.scan.frames, repaired=version.recipe != Recipe()))


def _with_drift(take: _Version, plan: ColourPlan) -> _Version:
    """Says why a take was graded when its join did not call for it."""
    if not plan.keys or any(finding.kind in COLOUR_KINDS for finding in take.findings):
        return take
    message = f"The colour strays from the look that it should have: {in_words(plan.worst)}"
    drift = found("colour_drift", (0, take.scan.frames - 1), message)
    return take.with_findings([*take.findings, drift])


def _reject(job: GateJob, take: _Version, *why: str) -> GateResult:
    verdict, before = judge(take), job.previous
    in_tail = _at_end(before.verdict.shot.findings, before.frames - 1) if before and before.verdict.shot else []
    update = {"action": Action.RETAKE_SHOT, "notes": (*verdict.notes, *why), "hold": why_held(take.findings, in_tail)}
    return _result(take, verdict.model_copy(update=update))


def _at_end(findings: Sequence[Finding], frame: int) -> list[Finding]:
    return [finding for finding in findings if finding.start_frame <= frame <= finding.end_frame]


def _deliver(job: GateJob, version: _Version, look: Look) -> GateResult:
    path, scan, settings = job.root / version.clip, version.scan, job.settings.joins
    assert scan.thumbnails is not None
    (opening, closing), sharpness = end_paces(scan), 1.0
    if job.previous is not None and (join := _join(job, version, 0)):
        within = softening(picture_at(path, scan, 0), picture_at(path, scan, scan.frames - 1))
        sharpness = min(1.0, job.previous.handover.sharpness * join.sharpness * within)
        carried = judge_carry(job.previous.handover.pace, opening, sharpness, settings)
        version = version.with_findings(version.findings + excuse(carried, job.brief))
        if version.recipe.grade:  # what the grade and its encode fell short by must not add up either
            look = look.model_copy(update={"owed": join.grade})
    verdict = judge(version)
    if not (verdict.approved or job.whole):
        return _reject(job, version)
    frame, picture = choose_tail(path, scan, version.findings, settings)
    index = version.origins[frame]
    tail = Tail(index=index, path=f"{job.tail_folder}/{_stem(job, version.recipe)}/clean_frame_{index}.jpg")
    write_tail(job.root / tail.path, picture)
    handover = Handover(
        look=look,
        sharpness=round(sharpness, 3),
        pace=round(closing, 3),
        mean_colour=mean_colour(scan.thumbnails),
        heard=job.brief.audio != "silent" and is_heard(scan),
    )
    unfit = "" if job.whole else why_unfit(_at_end(version.findings, frame))
    return _result(version, verdict).model_copy(update={"tail": tail, "unfit_tail": unfit, "handover": handover})


def _result(version: _Version, verdict: VideoCriticVerdict) -> GateResult:
    scan = version.scan
    return GateResult(
        verdict=verdict,
        recipe=version.recipe,
        clip=version.clip,
        frames=scan.frames,
        fps=scan.fps,
        seconds=scan.seconds,
        width=scan.width,
        height=scan.height,
        has_sound=scan.audio is not None,
    )


def _remake(job: GateJob, result: GateResult) -> GateResult:
    """Writes whichever of its files is missing or damaged."""
    clip, origins = job.root / result.clip, list(range(result.frames))
    if result.recipe != Recipe():
        scan = detectors.scan(job.root / job.take, job.settings.scan)
        origins = timetable(scan, result.recipe)
        if result.clip in job.damaged or not clip.exists():
            repair(job.root / job.take, scan, result.recipe, clip)
    if result.tail is not None and (result.tail.path in job.damaged or not (job.root / result.tail.path).exists()):
        frame = max(at for at, origin in enumerate(origins) if origin == result.tail.index)
        findings = result.verdict.shot.findings if result.verdict.shot else ()
        write_tail(job.root / result.tail.path, without_captions(read_frames(clip, [frame])[frame], frame, findings))
    return result


def _stem(job: GateJob, recipe: Recipe) -> str:
    mark = hashlib.sha256(f"{job.digest} {recipe.model_dump_json(exclude_defaults=True)}".encode()).hexdigest()
    return f"{job.repair_stem}_{mark[:8]}"


def _names(recipe: Recipe, findings: list[Finding]) -> tuple[str, ...]:
    trimmed = bool(recipe.trim_head or recipe.trim_tail)
    faults = {f.kind for f in findings if f.severity == "error" or f.kind == "blurred_tail"}
    made = {
        Action.TRIM_STATIC.value: trimmed and "frozen" in faults,
        "TRIM_ENDS": trimmed and bool(faults - {"frozen", "letterbox", *COLOUR_KINDS}),
        "CROP_BARS": recipe.crop is not None,
        Action.APPLY_COLOR_MATCH.value: bool(recipe.grade),
    }
    return tuple(name for name, done in made.items() if done)
