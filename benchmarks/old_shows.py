"""Has a released orch write random histories, and checks that today's opens each with the same takes and no order.

    git archive 448d8c6 orchestrator critic detectors | tar -x -C RELEASE
    python -m benchmarks.old_shows RELEASE [--shows 1000] [--seed 0]

Half of the histories end with a render, and half with edits or decisions that no render has acted on. There today's
orch must keep each take that the release would, and may buy only what the release would.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmarks.days import Bill, Killed, Show, Till, judge, stand_ins, todays_stand_ins
from tests.shows import orch

BATCH = 50


def write(folder: Path, seeds: range) -> None:
    """Runs under the release, whose names these are."""
    from orchestrator.post import finished  # type: ignore[attr-defined]

    with (
        stand_ins(),
        patch("orchestrator.post.finish.finish_take", lambda job: finished.Finished(**judge(job, finished))),
        patch("orchestrator.production.run.make_film", lambda *_, **__: ""),
    ):
        for seed in seeds:
            (folder / str(seed)).mkdir()
            show = Show(folder / str(seed), Random(seed), budget=1000)
            show.orch("render", "ep01")
            for _ in range(show.random.randint(1, 4)):
                _change(show)
                Till.life = show.random.choice([-1] * 6 + [2])
                with suppress(Killed):
                    show.orch("render", "ep01")
                Till.life = -1
            _change(show) if seed % 2 else show.orch("render", "ep01")
            past = {"status": show.status(), "story": show.story, "bills": [vars(bill) for bill in Till.bills]}
            (show.root / "past.json").write_text(json.dumps(past))


def _change(show: Show) -> None:
    for _ in range(show.random.randint(1, 2)):
        if show.random.random() < 0.4:
            command, *flags = show.random.choice(
                ["retake", "retake --keep-following", "approve", "approve --take 1", "undo"]
            ).split()
            show.orch(command, show.random.choice(show.rows).id, *flags)
        else:
            show.random.choice([show.rewrite, show.rewrite, show.rewrite, show.redress])()


def faults_in(root: Path) -> list[str]:
    past = json.loads((root / "past.json").read_text())
    before = {shot["id"]: shot for shot in past["status"]["shots"]}
    Till.bills = [Bill(**bill) for bill in past["bills"]]
    opened = json.loads(orch("--project", root, "status", "ep01", "--json").out)
    rendered = json.loads(orch("--project", root, "render", "ep01", "--json").out)
    bought = {bill.shot for bill in Till.bills[len(past["bills"]) :]}
    faults = [] if opened["spent"] == past["status"]["spent"] else ["another sum is spent"]
    for shot, later in zip(opened["shots"], rendered["shots"], strict=True):
        old = before[shot["id"]]
        if old["clip"] and json.loads((root / old["clip"]).read_text())["who"] != old["character"]:
            print(f"The release gave {shot['id']} another character's clip; now {shot['reason']}")
        elif old["state"] == "approved" and old["clip"] != shot["clip"]:
            faults.append(f"{shot['id']} had {old['clip']}, and has {shot['clip']} ({shot['reason']})")
        elif old["state"] == "approved" and not bought and later["clip"] != old["clip"]:
            faults.append(f"{shot['id']} had {old['clip']}, and has {later['clip']} after a render")
        if shot["id"] in bought and not past["status"]["most_cost"]:
            faults.append(f"{shot['id']} was bought: {shot['reason']}; the release said {old['reason']}")
    if opened["estimated_cost"] > past["status"]["estimated_cost"]:
        faults.append(f"it is priced at {opened['estimated_cost']}, against {past['status']['estimated_cost']}")
    return [*past["story"], *(f"  {s['id']} {s['reason']}" for s in before.values()), *faults] if faults else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path, help="a folder with the released source")
    parser.add_argument("--shows", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first show")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    given, faulty = parser.parse_args(), 0
    if given.write:
        return write(given.write, range(given.seed, given.seed + given.shows))
    # The release comes first on the path, and -P keeps this folder's own source off it.
    environment = os.environ | {"PYTHONPATH": f"{given.release.resolve()}{os.pathsep}{Path(__file__).parents[1]}"}
    for first in range(given.seed, given.seed + given.shows, BATCH):
        count = min(BATCH, given.seed + given.shows - first)
        with tempfile.TemporaryDirectory() as scratch, todays_stand_ins():
            arguments = [".", "--write", scratch, "--seed", str(first), "--shows", str(count)]
            subprocess.run(
                [sys.executable, "-P", "-m", "benchmarks.old_shows", *arguments], env=environment, check=True
            )
            for seed in range(first, first + count):
                if faults := faults_in(Path(scratch) / str(seed)):
                    faulty += 1
                    print(*faults, f"Seed {seed}: {faults[-1]}", sep="\n", flush=True)
    return print(f"{given.shows:,} shows, {faulty} with a fault")


if __name__ == "__main__":
    main()
