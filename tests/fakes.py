"""Stand-ins for the gates and the assembler, for tests about money and decisions. The fixture `fast` puts them in.

The shot gate here sees two things only. Black frames (`shows.blacked`) are an error unless the shot allows `black`.
White frames (`shows.flashed`) are a `flicker` warning. The more there are of either, the lower the score.
It repairs nothing. Clips and tails are real files; the film is not a video.
"""

import av
import cv2
import numpy as np

from critic.verdict import Action, SceneEvaluation, ShotEvaluation, VideoCriticVerdict
from detectors.finding import Finding
from orchestrator.files import write_bytes
from orchestrator.post.assemble import Assembled
from orchestrator.store.results import GateResult, Tail
from tests.media import FPS, picture


def gate_take(job):
    frames = _decode(job.root / job.take)
    if job.remake is not None:
        _write_tail(job, job.remake.tail, frames)
        return job.remake
    verdict = _verdict(job, frames)
    tail = None
    if frames and (verdict.approved or job.whole):
        last = len(frames) - 1
        tail = Tail(index=last, path=f"{job.tail_folder}/{job.repair_stem}_{job.digest[:8]}/clean_frame_{last}.jpg")
        _write_tail(job, tail, frames)
    width, height = (frames[0].width, frames[0].height) if frames else (0, 0)
    measured = {"frames": len(frames), "fps": FPS, "seconds": len(frames) / FPS, "width": width, "height": height}
    return GateResult(verdict=verdict, clip=job.take, tail=tail, **measured)


def evaluate_scene_gate(clips, *, scene_id, **_):
    scene = SceneEvaluation(scene_id=scene_id, score=1)
    return VideoCriticVerdict(overall_score=1, approved=True, action=Action.APPROVE, scene=scene)


def assemble(edit, output, *_, **__):
    write_bytes(output, "".join(f"{event.shot} {event.take}\n" for event in edit.events).encode())
    return Assembled(frames=0, loudness=-14, true_peak=-2, notes=())


def pan(start, count, speed):
    """For `Studio`: the start frame, and then that frame shifted by an amount that tells the takes apart."""
    first = picture(start) if isinstance(start, int) else start
    shifted = np.roll(first, divmod(round(speed * 4000), 50), axis=(0, 1))
    return np.array([first, *[shifted] * (count - 1)])


def _decode(path):
    try:
        with path.open("rb") as file, av.open(file) as container:
            return list(container.decode(video=0))
    except (av.FFmpegError, IndexError):
        return []


def _verdict(job, frames):
    # The first row of the luma plane tells a blank frame, and needs no conversion.
    rows = [bytes(memoryview(frame.planes[0])[: frame.width]) for frame in frames]
    black = [index for index, row in enumerate(rows) if max(row) < 20]
    white = [index for index, row in enumerate(rows) if min(row) > 230]
    findings = [] if frames else [_finding("unreadable", [0], "error")]
    for kind, spoiled, severity in (("black", black, "error"), ("flicker", white, "warning")):
        if spoiled:
            findings.append(_finding(kind, spoiled, "info" if kind in job.brief.allow else severity))

    faults = [finding for finding in findings if finding.severity != "info"]
    spoiled_share = sum(fault.end_frame - fault.start_frame + 1 for fault in faults) / max(1, len(frames))
    failed = any(fault.severity == "error" for fault in faults)
    score = round(0.75 * max(0, 1 - spoiled_share) if failed else 1 - 0.15 * spoiled_share, 3)
    approved = not failed and score >= job.settings.threshold
    return VideoCriticVerdict(
        overall_score=score,
        approved=approved,
        action=Action.APPROVE if approved else Action.RETAKE_SHOT,
        threshold=job.settings.threshold,
        notes=tuple(fault.message for fault in faults),
        retake_notes=("Keep the picture lit.",) if failed else (),
        shot=ShotEvaluation(shot_id=job.brief.shot_id, score=score, findings=tuple(findings)),
    )


def _finding(kind, frames, severity):
    message = f"{kind}, frames {frames[0]}-{frames[-1]}"
    return Finding(kind=kind, start_frame=frames[0], end_frame=frames[-1], severity=severity, message=message)


def _write_tail(job, tail, frames):
    if tail is not None:
        pixels = frames[tail.index].to_ndarray(format="bgr24")
        write_bytes(job.root / tail.path, cv2.imencode(".jpg", pixels)[1].tobytes())
