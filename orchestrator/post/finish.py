"""Brings a take from its arrival to its tail: gate, repair, gate again."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import detectors
from critic.audio_guard import is_heard
from critic.brief import Brief
from critic.intent import allowed_kinds, excuse, rated
from critic.joins import at_head, end_paces, in_words, is_jump, judge_carry, softening
from critic.request import opening_join, picture_at
from critic.salvage import COLOUR_KINDS, Salvage, salvage, spare_spoken_holds
from critic.shot_gate import examine, judge, unreadable
from critic.verdict import Action, VideoCriticVerdict
from detectors.finding import Finding
from detectors.grade import Grade
from detectors.join import Join, read_picture
from detectors.scan import Scan
from detectors.video import UnreadableMedia, read_frames
from orchestrator.post.finished import Finished, Finishing, Handover, Recipe, Tail
from orchestrator.post.grade import ColourPlan, mean_colour, plan_chain, plan_cut
from orchestrator.post.repair import repair
from orchestrator.post.tail import choose_tail, without_captions, write_tail

__all__ = ["finish_take"]


@dataclass(frozen=True, eq=False)
class _Version:
    """The untouched take or a repair of it, with what the gate found."""

    clip: str
    recipe: Recipe
    scan: Scan
    findings: list[Finding]


def finish_take(job: Finishing) -> Finished:
    """A bad clip gets a rejected verdict. A failure of ffmpeg or of the disk is raised, as no retake would cure it."""
    if job.remake is not None:
        return _remake(job, job.remake)
    brief = _rooted(job.brief, job.root)
    try:
        take = _view(job, job.take, Recipe(), brief)
    except UnreadableMedia as error:
        return Finished(verdict=unreadable(error, brief, job.settings), clip=job.take)
    if job.whole:
        return _deliver(job, take, brief, Grade())
    kept = salvage(take.scan, take.findings, brief, job.settings.gate)
    if kept is None:
        return _reject(job, take, brief)

    plan = _plan_colour(job, take, kept, brief)
    recipe = Recipe(
        trim_head=kept.first,
        trim_tail=take.scan.frames - 1 - kept.last,
        crop=kept.crop,
        grade=tuple((kept.first + at, grade) for at, grade in plan.keys),
    )
    if recipe == Recipe():
        return _deliver(job, _lenient(take), brief, plan.owed)
    repaired = _repair(job, take, recipe, brief)
    verdict = judge(repaired.scan, repaired.findings, brief, job.settings)
    if not verdict.approved:
        return _without_repair(job, take, brief, verdict)
    if plan.keys and not any(finding.kind in COLOUR_KINDS for finding in take.findings):
        drift = at_head("colour_drift", "error", f"The colour is off its look: {in_words(plan.worst)}")
        take = replace(take, findings=[*take.findings, drift.model_copy(update={"end_frame": take.scan.frames - 1})])
    before = judge(take.scan, take.findings, brief, job.settings)
    return _deliver(job, repaired, brief, plan.owed).model_copy(
        update={"before_repair": before, "repairs": _names(recipe, take.findings)}
    )


def _rooted(brief: Brief, root: Path) -> Brief:
    portraits = {name: root / path for name, path in brief.portraits.items()}
    return brief.model_copy(
        update={"start_frame": brief.start_frame and root / brief.start_frame, "portraits": portraits}
    )


def _view(job: Finishing, clip: str, recipe: Recipe, brief: Brief) -> _Version:
    scan = detectors.scan(job.root / clip, job.settings.scan, keep_thumbnails=True)
    heard = job.previous is not None and job.previous.handover.heard
    return _Version(clip, recipe, scan, examine(job.root / clip, scan, brief, job.settings, neighbours_heard=heard))


def _join(job: Finishing, version: _Version, first: int, brief: Brief) -> Join | None:
    """With the previous shot's tail, if the take carries on from it."""
    tail = read_picture(brief.start_frame) if brief.continuous and brief.start_frame else None
    if tail is None:
        return None
    join = opening_join(tail, picture_at(job.root / version.clip, version.scan, first), version.findings)
    return None if is_jump(join, job.settings.joins) else join


def _plan_colour(job: Finishing, take: _Version, kept: Salvage, brief: Brief) -> ColourPlan:
    assert take.scan.thumbnails is not None
    allowed, settings = allowed_kinds(brief), job.settings.joins
    # A fade that stays in the clip is a change of light, and would be graded flat.
    fades = [f.kind for f in take.findings if f.kind in ("fade_in", "black") and f.severity == "info"]
    if "colour_drift" in allowed or fades:
        return ColourPlan()
    thumbnails = take.scan.thumbnails[kept.first : kept.last + 1]
    if job.scene_opener is not None and not brief.continuous and job.scene_opener.handover.mean_colour:
        return plan_cut(thumbnails, job.scene_opener.handover.mean_colour, settings)
    join = None if "colour_shift" in allowed else _join(job, take, kept.first, brief)
    owed = job.previous.handover.owed if job.previous and join else Grade()
    return plan_chain(thumbnails, take.scan.fps, join, owed, brief, settings)


def _repair(job: Finishing, take: _Version, recipe: Recipe, brief: Brief) -> _Version:
    clip = f"{job.repair_folder}/{_stem(job, recipe)}.mp4"
    if not (job.root / clip).exists():
        repair(job.root / job.take, take.scan, recipe, job.root / clip)
    # The trim has been held to the length already, and only a join needs the trimmed head to match.
    again = brief.model_copy(update={"duration": None})
    repaired = _view(job, clip, recipe, again)
    settled = ("length", "start_mismatch")
    findings = [f for f in repaired.findings if f.kind not in settled]
    findings += [f for f in take.findings if f.kind == "length"]
    return _lenient(replace(repaired, findings=findings))


def _lenient(version: _Version) -> _Version:
    """What a repair has had to leave, and a retake would hardly better, is a doubt and no more."""
    findings = [
        rated(f, "warning") if f.kind in COLOUR_KINDS and f.severity == "error" else f
        for f in spare_spoken_holds(version.findings, version.scan.frames)
    ]
    return replace(version, findings=findings)


def _without_repair(job: Finishing, take: _Version, brief: Brief, failed: VideoCriticVerdict) -> Finished:
    if all(f.kind in COLOUR_KINDS for f in take.findings if f.severity == "error"):
        return _deliver(job, _lenient(take), brief, Grade())
    return _reject(job, take, brief, f"A repair was tried, and did not pass the gate: {failed.notes[0]}")


def _reject(job: Finishing, take: _Version, brief: Brief, *why: str) -> Finished:
    verdict = judge(take.scan, take.findings, brief, job.settings)
    return _finished(take, verdict.model_copy(update={"action": Action.RETAKE_SHOT, "notes": (*verdict.notes, *why)}))


def _deliver(job: Finishing, version: _Version, brief: Brief, owed: Grade) -> Finished:
    scan, findings = version.scan, version.findings
    assert scan.thumbnails is not None
    (opening, closing), sharpness = end_paces(scan), 1.0
    if job.previous is not None and (join := _join(job, version, 0, brief)):
        ends = (picture_at(job.root / version.clip, scan, index) for index in (0, scan.frames - 1))
        sharpness = min(1.0, job.previous.handover.sharpness * join.sharpness * softening(*ends))
        findings = findings + excuse(
            judge_carry(job.previous.handover.pace, opening, sharpness, job.settings.joins), brief
        )
    verdict = judge(scan, findings, brief, job.settings)
    if not (verdict.approved or job.whole):
        return _finished(version, verdict)
    index, picture = choose_tail(job.root / version.clip, scan, findings, job.settings.joins)
    index += version.recipe.trim_head
    tail = Tail(index=index, path=f"{job.tail_folder}/{_stem(job, version.recipe)}/clean_frame_{index}.jpg")
    write_tail(job.root / tail.path, picture)
    handover = Handover(
        owed=owed,
        sharpness=round(sharpness, 3),
        pace=round(closing, 3),
        mean_colour=mean_colour(scan.thumbnails),
        heard=brief.audio != "silent" and is_heard(scan),
    )
    return _finished(version, verdict).model_copy(update={"tail": tail, "handover": handover})


def _finished(version: _Version, verdict: VideoCriticVerdict) -> Finished:
    scan = version.scan
    return Finished(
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


def _remake(job: Finishing, finished: Finished) -> Finished:
    """Writes whichever of its files is missing."""
    clip = job.root / finished.clip
    if finished.clip != job.take and not clip.exists():
        take = job.root / job.take
        repair(take, detectors.scan(take, job.settings.scan, keep_thumbnails=True), finished.recipe, clip)
    if finished.tail is not None and not (job.root / finished.tail.path).exists():
        index = finished.tail.index - finished.recipe.trim_head
        findings = finished.verdict.shot.findings if finished.verdict.shot else ()
        write_tail(job.root / finished.tail.path, without_captions(read_frames(clip, [index])[index], index, findings))
    return finished


def _stem(job: Finishing, recipe: Recipe) -> str:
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
