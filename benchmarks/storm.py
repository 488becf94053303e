"""Kills renders outright at random moments, and checks after each kill that no money and no take was lost.

    python -m benchmarks.storm [--kills 200] [--shots 100] [--seed 1]

The renderer is `gemini`, through its real SDK, against the tests' stand-in, which keeps the bills.
"""

import argparse
import json
import multiprocessing
import os
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

import psutil

from detectors.video import probe
from orchestrator.cli import main as orch
from orchestrator.project import Project
from tests import standins
from tests.money.paid_show import TAKE, PaidShow, shot
from tests.shows import blacked

#: A life lasts for up to this many writes of a record or a clip, and then for a random while of this mean length.
#: Counting writes, not seconds, keeps the kills out of start-up and spreads them alike on any machine.
MOST_WRITES = 12
MEAN_DELAY = 0.02
SCENE = 5

if "forkserver" in multiprocessing.get_all_start_methods():
    _processes = multiprocessing.get_context("forkserver")
    _processes.set_forkserver_preload(
        ["google.genai._gaos.google_genai", "orchestrator.repair.gate", "orchestrator.production.run", "tests.shows"]
    )
else:
    _processes = multiprocessing.get_context("spawn")


def _live(root, environment, writes, delay):
    """Renders until `delay` seconds after so many writes, or to the end if `writes` is None."""
    os.environ.clear()
    os.environ.update(environment)
    written = count(1)

    def watch(event, _):
        if event == "os.rename" and next(written) == writes:
            timer = threading.Timer(delay, psutil.Process().kill)
            timer.daemon = True
            timer.start()

    sys.addaudithook(watch)
    with (root.parent / "said.txt").open("w", encoding="utf-8") as said, redirect_stdout(said), redirect_stderr(said):
        orch(["render", "ep01", "--project", str(root)])


def _spoil(frames, bill):
    """One take in twenty needs a retake, and one in ten a repair."""
    if bill.seed % 20 == 0:
        return blacked(frames)
    if bill.seed % 10 == 1:
        frames[-14:] = frames[-14]
    return frames


class Episode:
    """One show, rendered from nothing to its film. Its methods raise AssertionError at a broken promise."""

    def __init__(self, folder, shots, google, tally):
        self.show = PaidShow(folder / "show")
        self.show.write(*(shot(1 + index // SCENE, 1 + index % SCENE) for index in range(shots)))
        self.shots, self.google, self.tally = shots, google, tally
        self.delivered, self.doubted = {}, set()
        # Too little, so that the cap is met in mid-storm.
        self.allow(0.6 * shots * TAKE)

    def allow(self, budget):
        self.budget = round(budget, 2)
        self.show.configure(budget=self.budget, max_takes=10)

    def render(self, writes, delay):
        """Whether the film is finished."""
        process = _processes.Process(target=_live, args=(self.show.root, dict(os.environ), writes, delay))
        process.start()
        process.join()
        ledger = Project(self.show.root).ledger("ep01")
        uncertain = self.audit(ledger)
        said = (self.show.root.parent / "said.txt").read_text(encoding="utf-8")
        assert process.exitcode != 2, said
        if process.exitcode not in (0, 1):
            self.tally["kills"] += 1
            self.tally[f"kills {'with an order on its way' if uncertain else self.phase(ledger)}"] += 1
        elif process.exitcode == 1:
            self.step_in(said)
        return process.exitcode == 0

    def phase(self, ledger):
        takes = ledger.takes
        if any(take.stage == "submitted" for take in takes):
            return "with jobs to poll or download"
        return "in assembly" if sum(take.passed for take in takes) == self.shots else "in the gate or a repair"

    def step_in(self, said):
        """What the filmmaker does in the morning."""
        uncertain = [row["id"] for row in self.show.status()["shots"] if row["state"] == "uncertain"]
        if "has reached its budget" in " ".join(said.split()):
            self.tally["stops at the budget"] += 1
            self.allow(self.budget + 0.6 * self.shots * TAKE)
        else:
            assert uncertain, f"the run stopped short for no reason:\n{said}"
        for name in uncertain:
            assert self.show.orch("retake", name) == 0, self.show.said
        self.tally["uncertain takes released"] += len(uncertain)

    def bills(self):
        """By shot and seed, which tell one take from another."""
        bills = list(self.google.bills)
        named = {(re.search(r"ep01_\w+", bill.prompt)[0], bill.seed): bill for bill in bills}
        assert len(named) == len(bills), "a take was billed twice"
        return named

    def audit(self, ledger):
        """After every life. Returns how many takes it left uncertain."""
        assert not ledger.unreadable, ledger.unreadable
        for record in ledger.folder.rglob("[!.]*.json"):
            json.loads(record.read_bytes())
        bills, takes = self.bills(), {(take.shot, take.seed): take for take in ledger.takes}
        assert bills.keys() <= takes.keys(), f"billed, but not on record: {bills.keys() - takes.keys()}"
        assert len(bills) * TAKE - 1e-6 <= ledger.spent <= self.budget, f"${ledger.spent} is spent of ${self.budget}"
        delivered = {take.uid: take.digest for take in ledger.takes if take.stage == "delivered"}
        assert self.delivered.items() <= delivered.items(), "a delivered take has changed or gone"
        doubted = {take.uid for take in ledger.takes if take.stage in ("intent", "uncertain")}
        fresh = len(doubted - self.doubted)
        assert fresh <= 1, f"one kill left {fresh} takes uncertain"
        self.delivered, self.doubted = delivered, doubted
        return fresh

    def settle(self):
        """Every bill is a take on disk, byte for byte, or one that was reported as uncertain; and none was needless."""
        takes, bills = Project(self.show.root).ledger("ep01").takes, self.bills()
        for take in takes:
            bill = bills.get((take.shot, take.seed))
            if take.stage == "uncertain":
                self.tally["uncertain takes that had been billed"] += bill is not None
            else:
                assert take.result, f"{take.name} was never gated"
                assert (self.show.root / take.file).read_bytes() == bill.clip, f"{take.name} is not what was paid for"
                self.tally["takes rejected by the gate"] += not take.passed
                self.tally["takes repaired"] += bool(take.result.repairs)
        passed = [take for take in takes if take.passed]
        assert len(passed) == len({take.shot for take in passed}) == self.shots, "a shot has two good takes, or none"
        film = probe(self.show.root / self.show.status()["film"])
        assert abs(film.seconds - sum(take.result.seconds for take in passed)) <= self.shots / film.fps
        self.tally.update({"episodes finished": 1, "takes billed": len(bills)})


def storm(folder, kills, shots, seed):
    """Renders one episode after another until there have been so many kills, and lets the last finish."""
    random, tally = Random(seed), Counter()
    while tally["kills"] < kills:
        with standins.Google() as google, patch.dict(os.environ, google.env):
            google.spoil, google.slowness = _spoil, 1
            episode = Episode(folder / str(tally["episodes finished"]), shots, google, tally)
            result = False
            while not result:
                writes = random.randint(1, MOST_WRITES) if tally["kills"] < kills else None
                result = episode.render(writes, random.expovariate(1 / MEAN_DELAY))
            episode.settle()
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in (("--kills", 200), ("--shots", 100), ("--seed", 1)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the shows")
    given, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        tally = storm(given.keep or Path(scratch), given.kills, given.shots, given.seed)
    print("| What | Count |\n|---|---|")
    for name, number in sorted(tally.items()):
        print(f"| {name} | {number} |")
    print(f"\nNo double bill, lost take, unreadable record or overspend, in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
