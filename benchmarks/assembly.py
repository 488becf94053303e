"""Assembly against one plain ffmpeg encode of the same clips, and its memory as the film grows.

python -m benchmarks.assembly [--clips 100] [--frames 18] [--size 854x480] [--rounds 3]
"""

import argparse
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import ffmpeg
import psutil

from benchmarks.harness import Clock, Comparison, compare, cpu_time, table, wall_time
from critic.verdict import Action, VideoCriticVerdict
from orchestrator.media.ffmpeg import run, source, target, version
from orchestrator.post.assemble import assemble
from orchestrator.post.edit import Edit, Event
from orchestrator.post.mux import count_frames
from orchestrator.post.timeline import lay_out
from orchestrator.show.film import FilmSettings
from orchestrator.store.results import GateResult

FPS = 24
#: Clips that are really different; the rest are copies, which assembly does not know to be alike.
DISTINCT = 5


def make_clip(path: Path, seed: int, frames: int, size: str) -> None:
    """A moving pattern with grain, and bursts of noise that need the limiter, as speech does."""
    picture = ffmpeg.input(f"testsrc2=s={size}:r={FPS},hue=h={seed * 70},noise=alls=4:allf=t", f="lavfi")
    sound = ffmpeg.input(f"anoisesrc=c=pink:seed={seed},tremolo=f=4:d=1", f="lavfi")
    run(ffmpeg.output(picture, sound, target(path), t=frames / FPS, ac=2, pix_fmt="yuv420p", preset="veryfast"))


def make_edit(root: Path, clips: int, frames: int, size: str) -> Edit:
    width, height = map(int, size.split("x"))
    verdict = VideoCriticVerdict(overall_score=1, approved=True, action=Action.APPROVE)
    events = []
    for index in range(clips):
        name = f"{index}.mp4"
        if index < DISTINCT:
            make_clip(root / name, index, frames, size)
        else:
            shutil.copy(root / f"{index % DISTINCT}.mp4", root / name)
        clip = GateResult(
            verdict=verdict, clip=name, frames=frames, fps=FPS, width=width, height=height, has_sound=True
        )
        events.append(Event(shot=name, scene=f"{index // 10}", duration=frames / FPS, result=clip, signature=name))
    (root / "clips.txt").write_text("".join(f"file {event.shot}\n" for event in events), encoding="utf-8")
    return Edit(
        root=root, episode="ep01", width=width, height=height, fps=FPS, settings=FilmSettings(), events=tuple(events)
    )


def plain(edit: Edit) -> int:
    """The same x264 settings and AAC rate, with no conforming, loudness or chapters."""
    output, film = edit.root / "plain.mp4", edit.settings
    clips = source(edit.root / "clips.txt", f="concat")
    run(clips.output(target(output), crf=film.crf, preset=film.preset, audio_bitrate="192k", fps_mode="passthrough"))
    return count_frames(output)


def afresh(edit: Edit) -> int:
    shutil.rmtree(edit.root / "cache", ignore_errors=True)
    return again(edit)


def again(edit: Edit) -> int:
    assemble(edit, edit.root / "film.mp4", edit.root / "cache")
    return count_frames(edit.root / "film.mp4")


def after_a_retake(edit: Edit) -> int:
    events = list(edit.events)
    middle = len(events) // 2
    events[middle] = events[middle].model_copy(update={"signature": "another take"})
    return again(edit.model_copy(update={"events": tuple(events)}))


def time_both(edit: Edit, clock: Clock, rounds: int) -> tuple[Comparison, Comparison]:
    """Each assembly is followed by a retake on a clock of its own, so one set of plain encodes serves both."""
    frames, retakes = lay_out(edit).frames, []

    def plain_encode(cut: Edit) -> None:
        assert plain(cut) == frames

    def assembly(cut: Edit) -> None:
        assert afresh(cut) == frames
        start = clock()
        assert after_a_retake(cut) == frames
        retakes.append(clock() - start)

    first = compare([edit], plain_encode, assembly, clock=lambda: clock() - sum(retakes), rounds=rounds)
    return first, Comparison(first.a, [retakes[1:]])


def peak_megabytes(job: Callable[[], object]) -> float:
    """Resident memory of this process and its children together, sampled every 20 ms."""
    me, done, peak = psutil.Process(), threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.02):
            with suppress(psutil.Error):
                # Between its fork and its exec, a child reports this process's memory as its own.
                encoders = [child for child in me.children() if child.name() != me.name()]
                peak = max(peak, sum(process.memory_info().rss for process in (me, *encoders)))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        job()
    finally:
        done.set()
        watcher.join()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=100)
    parser.add_argument("--frames", type=int, default=18, help="in each clip")
    parser.add_argument("--size", default="854x480")
    parser.add_argument("--rounds", type=int, default=3, help="of A B B A")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    options = parser.parse_args()
    clock = cpu_time if options.cpu else wall_time
    with tempfile.TemporaryDirectory() as folder:
        edit = make_edit(Path(folder), options.clips, options.frames, options.size)
        first, retake = time_both(edit, clock, options.rounds)
        kind = "CPU" if options.cpu else "wall"
        print(f"{options.clips} clips of {options.frames} frames at {options.size}, ffmpeg {version()}, {kind} time\n")
        print(table({"plain encode, first assembly": first, "plain encode, after one retake": retake}))
        print("\n| Clips | Peak memory, MB |\n|---|---|")
        for clips in (options.clips // 4, options.clips):
            part = edit.model_copy(update={"events": edit.events[:clips]})
            print(f"| {clips} | {peak_megabytes(lambda part=part: afresh(part)):.0f} |")


if __name__ == "__main__":
    main()
