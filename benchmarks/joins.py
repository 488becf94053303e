"""What finishing does to joins.

python benchmarks/joins.py chain CLIP...   clips that each start where the last one ends, before and after
python benchmarks/joins.py drift CLIP...   each clip cut into six shots, with drift planted in the last five
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterable
from itertools import islice, pairwise
from pathlib import Path

import cv2
import ffmpeg
import numpy as np

from critic import Brief, CriticSettings
from detectors.frame import Pixels
from detectors.join import measure_join
from detectors.video import iter_frames, read_frames
from orchestrator.media.ffmpeg import run, target
from orchestrator.repair.gate import gate_take
from orchestrator.repair.job import GateJob
from orchestrator.store.results import GateResult

KINDS = ("saturation", "contrast", "gamma", "tint")
#: Frames in a shot, less the one that it shares with the next.
STEP = 20
#: The drift in one link.
DRIFT = 0.05


def finish_chain(root: Path, names: Iterable[str], allow: tuple[str, ...] = ()) -> list[GateResult]:
    """Stops after a take that is rejected."""
    links: list[GateResult] = []
    for name in names:
        previous = links[-1] if links else None
        start = Path(previous.tail.path) if previous and previous.tail else None
        if previous and not start:
            break
        job = GateJob(
            root=root,
            take=name,
            digest=name,
            brief=Brief(start_frame=start, continuous=bool(start), allow=allow),
            settings=CriticSettings(),
            previous=previous,
            repair_folder="repaired",
            repair_stem=Path(name).stem,
            tail_folder="tails",
        )
        links.append(gate_take(job))
    return links


def chain(clips: list[Path], root: Path, allow: tuple[str, ...]) -> None:
    names = [Path(shutil.copy(clip, root)).name for clip in clips]
    started = time.perf_counter()
    links = finish_chain(root, names, allow)
    print(f"GateResult in {time.perf_counter() - started:.1f} s")
    for name, link in zip(names, links, strict=False):
        print(name, link.verdict.action, *link.repairs, *link.verdict.notes[:-1], sep="  ")
    print("| Join | | Similarity | Offset | Difference | Colour shift | Brightness | Saturation | CIELAB |")
    for (name, link), (next_name, next_link) in pairwise(zip(names, links, strict=False)):
        for when, files in (("before", (name, next_name)), ("after", (link.clip, next_link.clip))):
            *_, tail = iter_frames(root / files[0])
            join = measure_join(tail, read_frames(root / files[1], [0])[0])
            shift = join.shift
            place = f"{join.similarity:.2f} | {join.offset:.1%} | {join.difference:.1f}"
            colour = f"{shift.distance:.1f} | {shift.brightness:+.1f} | {shift.saturation:+.0%}"
            print(f"| {Path(next_name).stem} | {when} | {place} | {colour} | {join.colour_distance:.1f} |")


def drifted(frame: Pixels, kind: str, links: float) -> Pixels:
    values, kept = frame.astype(np.float32), (1 - DRIFT) ** links
    if kind == "saturation":
        grey = cv2.cvtColor(values, cv2.COLOR_BGR2GRAY)[..., None]
        values = grey + (values - grey) * kept
    elif kind == "contrast":
        values = 128 + (values - 128) * kept
    elif kind == "gamma":
        values = 255 * (values / 255) ** (1 / kept)
    elif kind == "tint":
        values = values * np.array([kept**0.6, 1, kept**-0.6])
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)


def planted(frames: list[Pixels], kind: str, within: bool, root: Path) -> list[GateResult]:
    """The drift comes all at once at each join, or builds up `within` each shot."""
    height, width = frames[0].shape[:2]
    for link in range(6):
        shot = frames[STEP * link : STEP * (link + 1) + 1]
        amounts = [max(0, link - 1 + at / STEP) if within else link for at in range(len(shot))]
        piped = ffmpeg.input("pipe:", format="rawvideo", pix_fmt="bgr24", s=f"{width}x{height}", framerate=24)
        encode = piped.output(target(root / f"{link}.mp4"), pix_fmt="yuv420p", crf=18, preset="veryfast")
        run(encode, (drifted(frame, kind, amount).tobytes() for frame, amount in zip(shot, amounts, strict=True)))
    return finish_chain(root, (f"{link}.mp4" for link in range(6)))


def last_frame(path: Path) -> np.ndarray:
    *_, frame = iter_frames(path, 32)
    return frame.astype(float).ravel()


def drift(clips: list[Path], root: Path) -> None:
    """What is left is the last frame's error along the planted drift, as a share of that drift."""
    left: dict[tuple[str, bool], list[float]] = {(kind, within): [] for within in (False, True) for kind in KINDS}
    graded = retakes = 0
    for clip in clips:
        frames = [frame[: len(frame) // 2 * 2] for frame in islice(iter_frames(clip, 384), 6 * STEP + 1)]
        folder = Path(tempfile.mkdtemp(dir=root))
        graded += any(link.recipe.grade for link in planted(frames, "none", False, folder))
        true = last_frame(folder / "5.mp4")
        for (kind, within), shares in left.items():
            folder = Path(tempfile.mkdtemp(dir=root))
            last = planted(frames, kind, within, folder)[-1]
            retakes += last.tail is None
            unchecked, checked = last_frame(folder / "5.mp4") - true, last_frame(folder / last.clip) - true
            shares.append(abs(checked @ unchecked / (unchecked @ unchecked)) if last.tail else 1.0)
        print(
            clip.name, *(f"{shares[-1]:.2f}" for shares in left.values()), f"graded with no drift: {graded}", flush=True
        )
    print("| Drift | Where | Median left | Most left | Clips within a quarter |")
    for (kind, within), shares in left.items():
        where, good = "within each shot" if within else "at each join", sum(share <= 0.25 for share in shares)
        print(f"| {kind} | {where} | {statistics.median(shares):.0%} | {max(shares):.0%} | {good} of {len(shares)} |")
    print(f"Retakes: {retakes}. Chains graded though no drift was planted: {graded} of {len(clips)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["chain", "drift"])
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--allow", action="append", default=[], help="a finding kind that the chain intends")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the repairs and tails")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.keep or Path(scratch)
        root.mkdir(parents=True, exist_ok=True)
        if args.what == "chain":
            chain(args.clips, root, tuple(args.allow))
        else:
            drift(args.clips, root)


if __name__ == "__main__":
    main()
