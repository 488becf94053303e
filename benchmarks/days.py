"""Plays random days on a show, against a renderer that counts its bills, and checks every bill against the rule.

    python -m benchmarks.days [--days 10000] [--seed 0]

A day is one to three edits, decisions or accidents, and then a render. The rule is restated here from the manual, and
knows nothing of how orch matches takes. No clip is real: each is a line of JSON that says who is in it.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint
from pathlib import Path
from random import Random
from typing import ClassVar
from unittest.mock import patch

import typer.main
from PIL import Image

from critic.verdict import Action, SceneEvaluation, VideoCriticVerdict
from orchestrator.renderers import Options, Terms, registry
from tests.shows import orch

DAYS_A_SHOW = 10
WORDINGS = ("Nods", "Nods", "Sits", "Stands", "Leaves")
CAST = ("an", "binh")
LIST = "episodes/ep01/prompts/muse_prompts.json"


class Killed(BaseException):
    """Stands for the end of the process: nothing in orch catches it."""


@dataclass(frozen=True)
class Bill:
    shot: str
    prompt: str
    who: str
    #: The number of the bill whose tail it started from.
    after: int | None
    number: int
    good: bool


class TillOptions(Options):
    model: str = "one"


class Till:
    """A renderer at a dollar a take."""

    options = TillOptions
    bills: ClassVar[list[Bill]] = []
    luck: ClassVar[Random] = Random()
    #: Calls left before the process dies. It never does while this is negative.
    life: ClassVar[int] = -1

    def __init__(self, options, stage):
        self.terms = Terms(model=options.model, price_per_call=1.0, poll_seconds=0.01)

    def problems(self):
        return []

    def submit(self, request):
        after = int(request.start_frame.read_text()) if request.take_type == "CONTINUOUS_TAKE" else None
        who, good = request.portraits[0][0], self.luck.random() > 0.15
        self.bills.append(Bill(request.shot_id, request.prompt, who, after, len(self.bills), good))
        self._age()
        return json.dumps(vars(self.bills[-1]))

    def poll(self, job):
        self._age()
        return True

    def fetch(self, job, destination):
        destination.write_text(job)

    def _age(self):
        Till.life -= 1
        if Till.life == 0:
            raise Killed


def judge(job, results):
    """The gate. `results` is the module that has the classes of its result."""
    bill = Bill(**json.loads((job.root / job.take).read_text()))
    action, tail = Action.APPROVE if bill.good else Action.RETAKE_SHOT, None
    verdict = VideoCriticVerdict(overall_score=1 if bill.good else 0.3, approved=bill.good, action=action)
    if bill.good or job.whole or job.remake:
        tail = results.Tail(index=0, path=f"{job.tail_folder}/{job.repair_stem}/clean_frame_0.jpg")
        (job.root / tail.path).parent.mkdir(parents=True, exist_ok=True)
        (job.root / tail.path).write_text(str(bill.number))
    return {"verdict": verdict, "clip": job.take, "tail": tail, "frames": 24, "fps": 24, "seconds": 1}


@contextmanager
def stand_ins() -> Iterator[None]:
    """All that does not depend on the release."""
    joins = VideoCriticVerdict(overall_score=1, approved=True, action=Action.APPROVE, scene=SceneEvaluation(score=1))
    with (
        patch.dict(registry.installed(), till=EntryPoint("till", "benchmarks.days:Till", "orch.renderers")),
        patch("critic.evaluate_scene_gate", lambda *_, **__: joins),
        patch("os.fsync", lambda descriptor: None),
        patch("typer.main.get_command", cache(typer.main.get_command)),
    ):
        yield


@contextmanager
def todays_stand_ins() -> Iterator[None]:
    from orchestrator.store import results

    with (
        stand_ins(),
        patch("orchestrator.repair.gate.gate_take", lambda job: results.GateResult(**judge(job, results))),
        patch("orchestrator.production.run.make_film", lambda *_, **__: ""),
    ):
        yield


@dataclass(eq=False)
class Row:
    """A shot as its author thinks of it, whatever its id."""

    prompt: str
    who: str
    #: It opens a scene.
    opens: bool = False
    #: The take that it had after the last render, unless an edit or a decision has taken that away.
    has: Bill | None = None
    id: str = ""

    @property
    def wording(self) -> tuple[str, str]:
        return self.prompt, self.who


@dataclass
class Show:
    root: Path
    random: Random
    rows: list[Row] = field(default_factory=list)
    budget: int = 25
    model: str = "one"
    story: list[str] = field(default_factory=list)
    #: For each bill, the wording of the shots that have had it or paid for it.
    owners: dict[int, set[tuple[str, str]]] = field(default_factory=dict)
    #: Since the last render. Of two rows that are worded alike, the file does not tell which has gone.
    deleted: list[Row] = field(default_factory=list)
    at_last_render: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: The numbers of the bills that a person's approval protects.
    approved: set[int] = field(default_factory=set)

    def __post_init__(self):
        Till.bills, Till.luck, Till.life = [], Random(self.random.random()), -1
        self.faces = {who: [self._paint(who)] for who in CAST}
        self.rows = [self._new_row() for _ in range(self.random.randint(3, 6))]
        self.save()

    def save(self):
        scene, number, step = 0, 0, self.random.choice([1, 1, 1, 2])
        for index, row in enumerate(self.rows):
            scene, number = (scene + 1, step) if row.opens or index == 0 else (scene, number + step)
            row.id = f"ep01_scene{scene:02}_shot{number:02}"
        shots = [{"id": row.id, "prompt": row.prompt, "character": row.who, "duration": 1} for row in self.rows]
        (self.root / LIST).parent.mkdir(parents=True, exist_ok=True)
        (self.root / LIST).write_text(json.dumps(shots))
        self.configure()

    def configure(self):
        cast = "".join(f"[characters.{who}]\nportraits = {json.dumps(own)}\n" for who, own in self.faces.items())
        (self.root / "orch.toml").write_text(
            f'[show]\nsize = "32x18"\n[critic]\ntiers = ["heuristic"]\n{cast}[renderers.till]\nmodel = "{self.model}"\n'
            f'[render]\nrenderer = "till"\nbudget = {self.budget}\nmax_takes = 2\njobs = 2\n'
        )

    def orch(self, *arguments):
        result = orch("--project", self.root, *arguments)
        self.story.append(f"orch {' '.join(arguments)} -> {result.code}")
        return result

    def status(self):
        return json.loads(self.orch("status", "ep01", "--json").out)

    def clip(self, shot) -> Bill | None:
        return Bill(**json.loads((self.root / shot["clip"]).read_text())) if shot["state"] == "approved" else None

    def rewrite(self):
        """One change to the list."""
        rows, random = self.rows, self.random
        row, kind = random.choice(rows), random.choice(["edit", "recast", "insert", "delete", "move", "split", "swap"])
        if kind in ("edit", "recast"):
            other = self._new_row()
            changed = (other.prompt, row.who) if kind == "edit" else (row.prompt, other.who)
            row.has = row.has if changed == row.wording else None
            for wordings in self.owners.values():
                wordings.update([changed] if row.wording in wordings else [])
            row.prompt, row.who = changed
        elif kind == "insert" and len(rows) < 9:
            rows.insert(random.randint(0, len(rows)), self._new_row())
        elif kind == "delete" and len(rows) > 2:
            rows.remove(row)
            self.deleted.append(row)
        elif kind == "move":
            rows.remove(row)
            rows.insert(random.randint(0, len(rows)), row)
        elif kind == "split":
            row.opens = not row.opens
        elif kind == "swap":
            at = rows.index(row)
            rows[0].opens = row.opens = True
            rows[:] = rows[at:] + rows[:at]
        self.save()
        self.story.append(f"{kind}: " + " | ".join(f"{r.id[10:12]}.{r.id[-2:]} {r.who} {r.prompt}" for r in rows))

    def redress(self):
        """One change around the shots."""
        who, kind = self.random.choice(CAST), self.random.choice(["save again", "as JPEG", "new portrait", "model"])
        first = self.root / self.faces[who][0]
        if kind == "save again":
            Image.open(first).convert("RGB").save(first, compress_level=self.random.randint(0, 9), quality=100)
        elif kind == "as JPEG":
            self.faces[who][0] = f"{first.stem}.jpg"
            Image.open(first).convert("RGB").save(self.root / self.faces[who][0], quality=98, subsampling=0)
        elif kind == "new portrait":
            self.faces[who].insert(0, self._paint(who))
        else:
            self.model = self.random.choice(["one", "two"])
        self.configure()
        self.story.append(f"{kind} ({who})")

    def decide(self):
        row = self.random.choice(self.rows)
        command, *flags = self.random.choice(
            ["retake", "retake --keep-following", "approve", "approve --take 1", "approve --take 2", "undo", "undo"]
        ).split()
        if self.orch(command, row.id, *flags).code == 0:
            # The person has been told what the decision does, so whatever it leaves unmade has been asked for.
            # Of two shots that are worded alike, orch may rightly have taken it for the other.
            for other, shot in zip(self.rows, self.status()["shots"], strict=True):
                if other.wording == row.wording:
                    other.has = self.clip(shot) if shot["clip"] else None
                    self._note(other)
            assert row.has is None or command != "retake"
            if command == "undo":
                self.approved.clear()
            elif command == "approve" and row.has:
                self.approved.add(row.has.number)

    def _note(self, row: Row):
        if row.has:
            self.owners.setdefault(row.has.number, set()).add(row.wording)

    def _new_row(self) -> Row:
        unique = f"Line {self.random.randrange(10**6)}"
        who = self.random.choice([*CAST, CAST[0], CAST[0]])
        return Row(self.random.choice([*WORDINGS, unique, unique, unique]), who, self.random.random() < 0.25)

    def _paint(self, who: str) -> str:
        name = f"{who}_{self.random.randrange(10**6)}.png"
        blocks = Image.frombytes("L", (4, 4), self.random.randbytes(16)).convert("RGB")
        blocks.resize((32, 32), Image.Resampling.BICUBIC).save(self.root / name)
        return name


class CheckedShow(Show):
    def day(self):
        for _ in range(self.random.randint(1, 3)):
            self.random.choice([self.rewrite, self.rewrite, self.rewrite, self.redress, self.decide, self.decide])()
        self.budget += self.random.choice([0, 2, 4, 8])
        self.configure()
        accident = self.random.choice(["", "", "", "", "", "kill", "tail", "take", "record", "refresh"])
        with ExitStack() as restore:
            if accident == "kill":
                Till.life = self.random.randint(1, 4)
            elif accident in ("tail", "take", "record"):
                self._lose(accident, restore)
            self.story.append(accident)
            self.render(refresh=accident == "refresh", exact=accident in ("", "tail", "refresh"))
        if accident in ("kill", "take", "record"):
            self.render()

    def _lose(self, what: str, restore: ExitStack):
        patterns = {
            "tail": "04_Assets/keyframes/*/*/*",
            "take": "04_Assets/videos/*",
            "record": "orch-records/*/takes/*",
        }
        files = sorted(self.root.glob(patterns[what]))
        if what == "record":
            files = [file for file in files if json.loads(file.read_text())["stage"] == "delivered"]
        if files:
            file = self.random.choice(files)
            if what != "tail":
                restore.callback(file.write_bytes, file.read_bytes())
            file.unlink()

    def render(self, *, refresh: bool = False, exact: bool = True):
        """`exact` is off while a file is away or a run is cut short: a shot may then show no take though it has one."""
        before = len(Till.bills)
        self._note_replacements()
        outdated = {p["shot"] for p in self.status()["problems"] if p["kind"] == "outdated"} if refresh else set()
        try:
            result = self.orch("render", "ep01", "--json", *(["--refresh"] if refresh else []))
            assert result.code in (0, 1), result.text
            status = json.loads(result.out)
        except Killed:
            status = self.status()
        Till.life = -1
        bills = Till.bills[before:]
        self.story += [f"  billed {bill}" for bill in bills] + [f"  {s['id']} {s['reason']}" for s in status["shots"]]
        clips = [self.clip(shot) for shot in status["shots"]]
        for bill in bills:
            self.owners.setdefault(bill.number, set()).add((bill.prompt, bill.who))

        assert len(Till.bills) <= self.budget, "the cap was passed"
        assert status["spent"] == len(Till.bills) or not exact, "the records and the bills disagree"
        for row, clip in zip(self.rows, clips, strict=True):
            assert clip is None or clip.who == row.who, f"{row.id} has another character's clip"
        self._check_causes(bills, clips, outdated)
        if exact:
            self.deleted.clear()
        for row, clip in zip(self.rows, clips, strict=True):
            if clip and not exact:
                for twin in (other for other in self.rows if other.has == clip):
                    twin.has = row.has
            if exact or clip:
                row.has = clip
            self._note(row)

    def _note_replacements(self):
        """A shot deleted and another typed at its id is, in the file, an edit of it."""
        now = Counter(row.wording for row in self.rows)
        gone = Counter(self.at_last_render.values()) - now
        for row in self.rows:
            if (was := self.at_last_render.get(row.id)) in gone and row.has is None:
                for wordings in self.owners.values():
                    wordings.update([row.wording] if was in wordings else [])
        self.at_last_render = {row.id: row.wording for row in self.rows}

    def _check_causes(self, bills: list[Bill], clips: list[Bill | None], outdated: set[str]):
        """Shots that are worded alike cannot be told apart, so they are counted together."""
        billed = {bill.shot for bill in bills}
        bought, caused = Counter(row.wording for row in self.rows if row.id in billed), Counter()
        refreshed = False
        for at, row in enumerate(self.rows):
            continues = at > 0 and not row.opens and self.rows[at - 1].who == row.who
            twins = [other.has for other in (*self.rows, *self.deleted) if other.wording == row.wording and other.has]
            parent = clips[at - 1] if continues else None
            before = self.rows[at - 1].wording if continues else None
            parent_replaced = any(
                before in self.owners.get(take.after, ()) and (parent is None or parent.number != take.after)
                for take in twins
            )
            chosen = len(twins) == 1 and row.has is not None and row.has.number in self.approved
            refreshed = (row.id in outdated or (refreshed and continues)) and not chosen
            # The new one of two alike and the outdated one may each be either.
            caused[row.wording] += (row.has is None or parent_replaced) + refreshed
        assert not bought - caused, f"bought with no cause: {list(bought - caused)}"


def play(folder: Path, seed: int) -> int:
    """One show's days. Returns the number of bills."""
    folder.mkdir()
    with todays_stand_ins():
        show = CheckedShow(folder, Random(seed))
        try:
            show.render()
            for _ in range(DAYS_A_SHOW):
                show.day()
        except AssertionError as error:
            raise AssertionError("\n".join([*show.story, f"Seed {seed}: {error}"])) from None
    return len(Till.bills)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--days", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first show")
    given, bills, faults = parser.parse_args(), 0, 0
    for seed in range(given.seed, given.seed + given.days // DAYS_A_SHOW):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ORCH_MODELS"] = scratch
            try:
                bills += play(Path(scratch) / "show", seed)
            except AssertionError as error:
                faults += 1
                print(error, flush=True)
    print(f"{given.days:,} days, {bills:,} bills, {faults} shows with a fault")


if __name__ == "__main__":
    from benchmarks import days  # The renderer is loaded by this name, and there must be one list of bills.

    days.main()
