"""What the driver costs at scale, in wall time of whole `orch` processes.

python -m benchmarks.season schedule [--wait 5]   103 shots from a renderer that only waits, then a rerun
python -m benchmarks.season growth                plan and status at 1,000 and 10,000 approved shots
python -m benchmarks.season workers CLIPS         orch qa on one Dask worker and on two
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.harness import compare, table, wall_time
from orchestrator.graph.keys import render_key
from orchestrator.project import Project
from tests.cluster.rig import Rig
from tests.media import FPS, pan, write_clip
from tests.shows import Show, shot

#: Scenes of one chain each, 103 shots in all. The longest come last, where rendering in order would do worst.
EPISODES = {
    "Short chains": [1, 2, 3, 4, 5] * 5 + [4, 6, 8, 10],
    "One long chain": [1, 2, 3, 4, 5] * 5 + [28],
}
JOBS = 4
WAITER = """import json, shutil, sys, time
request = json.load(open(sys.argv[1], encoding="utf-8"))
time.sleep(float(sys.argv[2]))
shutil.copy(f"clips/{request['shot_id']}.mp4", request["output"])
"""


def orch(*arguments: object) -> bytes:
    done = subprocess.run(
        [sys.executable, "-m", "orchestrator", *map(str, arguments)], capture_output=True, check=False
    )
    assert done.returncode == 0 or (arguments[0] == "qa" and done.returncode == 1), done.stderr.decode()
    return done.stdout


def timed(*arguments: object) -> float:
    start = wall_time()
    orch(*arguments)
    return wall_time() - start


def waiting_show(root: Path, chains: list[int], wait: float) -> Show:
    """Its clips are made beforehand, each going on from the last frame of the one before."""
    shots = []
    for scene, length in enumerate(chains, 1):
        frames = pan(scene, (FPS - 1) * length + 1)
        for link in range(length):
            shots.append(shot(scene, link + 1))
            write_clip(root / f"clips/{shots[-1]['id']}.mp4", frames[(FPS - 1) * link :][:FPS])
    (root / "waiter.py").write_text(WAITER, encoding="utf-8")
    run = json.dumps([sys.executable, "-S", "waiter.py", "{request}", str(wait)])
    return Show(root, shots, "command", render=f"jobs = {JOBS}", extra=f"[renderers.command]\nrun = {run}")


def schedule(folder: Path, wait: float) -> None:
    """The best possible run starts at once, and spends no time on gates or on the film."""
    print("| Episode | Best possible, s | First run, s | Over the best | Rerun, s | Of the first run |")
    print("|---|---|---|---|---|---|")
    for name, chains in EPISODES.items():
        show = waiting_show(folder / name, chains, wait)
        best = wait * max(*chains, math.ceil(sum(chains) / JOBS))
        first, *reruns = (timed("render", "ep01", "--offline", "--project", show.root) for _ in range(6))
        assert [row["takes"] for row in show.status()["shots"]] == [1] * sum(chains)
        rerun = statistics.median(reruns)
        print(f"| {name} | {best:.0f} | {first:.1f} | {first / best:.2f} | {rerun:.2f} | {rerun / first:.1%} |")


def approved_show(root: Path, count: int) -> Show:
    """One shot is rendered, and every other gets a copy of its record and a file of its own."""
    show = waiting_show(root, [1], 0)
    show.render("--offline")
    show.write([shot(1 + index // 10, 1 + index % 10) for index in range(count)])
    project = Project(root)
    ledger = project.ledger("ep01")
    (model,) = ledger.takes
    for resolved in project.resolved_shots("ep01")[1:]:
        file = project.layout.take(resolved.shot.id, 1, 1)
        os.link(root / model.file, root / file)
        key = render_key(resolved.shot_key, model.digest if resolved.continuous else None)
        result = model.result.model_copy(update={"clip": file})
        ledger.save(
            model.changed(
                uid=resolved.shot.id,
                shot=resolved.shot.id,
                key=key,
                shot_key=resolved.shot_key,
                file=file,
                result=result,
            )
        )
    assert {step.state for step in project.plan(ledger).steps} == {"approved"}
    project.fingerprints.save()  # as a render would have
    return show


def growth(folder: Path) -> None:
    small, large = (approved_show(folder / str(count), count).root for count in (1_000, 10_000))
    commands = ("plan", "status", "status --json")

    def read(root: Path, command: str) -> bytes:
        return orch(*command.split(), "ep01", "--project", root)

    sides = partial(read, small), partial(read, large)
    print("A has 1,000 shots and B 10,000.\n")
    print(table({command: compare([command], *sides, clock=wall_time) for command in commands}))


def workers(folder: Path, clips: Path, copies: int) -> None:
    for copy in range(copies):
        shutil.copytree(clips, folder / "clips" / str(copy), copy_function=shutil.copyfile)
    paths = sorted((folder / "clips").iterdir())

    def check(rig: Rig, _: object) -> bytes:
        return orch("qa", *paths, "--offline", "--json", "--no-cache", "--cluster", rig.address)

    with ExitStack() as stack:
        one, two = (stack.enter_context(Rig(folder / name)) for name in ("one", "two"))
        one.joined(one.worker())
        two.joined(two.worker(), two.worker())
        result = compare([clips], partial(check, two), partial(check, one), clock=wall_time)
    print("A is two workers of one thread, and B one.\n")
    print(table({"orch qa": result}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["schedule", "growth", "workers"])
    parser.add_argument("clips", type=Path, nargs="?")
    parser.add_argument("--wait", type=float, default=5, help="seconds that a take needs")
    parser.add_argument("--copies", type=int, default=1, help="of the folder of clips")
    given = parser.parse_args()
    if given.what == "workers" and not given.clips:
        parser.error("workers needs a folder of clips")
    with tempfile.TemporaryDirectory() as scratch:
        if given.what == "schedule":
            schedule(Path(scratch), given.wait)
        elif given.what == "growth":
            growth(Path(scratch))
        else:
            workers(Path(scratch), given.clips, given.copies)


if __name__ == "__main__":
    main()
