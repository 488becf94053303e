"""One episode's records: its takes, decisions and spending."""

import errno
import os
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from orchestrator.errors import InputError
from orchestrator.store.layout import Layout
from orchestrator.store.records import (
    Archive,
    Charge,
    Choices,
    Decision,
    Film,
    Record,
    SceneReview,
    StartCheck,
    Take,
    UnreadableRecord,
    Upgrade,
    VoiceOrder,
    with_lineage,
)
from orchestrator.store.results import GateResult

R = TypeVar("R", bound=Record)


class Ledger:
    """Read once and then kept in step with what is written. Only the driver writes anything but decisions."""

    def __init__(self, layout: Layout, episode: str, budget: float | None = None) -> None:
        self.layout = layout
        self.episode = episode
        self.budget = budget
        self.folder = layout.root / layout.records(episode)
        #: Each record that cannot be read, by its path within `folder`, with the cure.
        self.unreadable: dict[str, str] = {}
        self._lock = threading.RLock()
        self._takes = self._read_takes()
        self._changed: list[Take] = []
        self._charges = {charge.uid: charge for _, charge in self._read_all("charges", Charge)}
        self._voice_orders = {order.uid: order for _, order in self._read_all("voices", VoiceOrder)}
        self._decisions: dict[str, Decision] = {}
        self.archives = [archive for _, archive in self._read_all("archives", Archive)]
        self.choices = self._read_derived("choices.json", Choices)
        self.upgrade = self._read_derived("upgrade.json", Upgrade)
        self.start_checks = self._read_start_checks()
        self.reread_decisions()

    @property
    def takes(self) -> list[Take]:
        with self._lock:
            return list(self._takes.values())

    def save(self, take: Take) -> Take:
        with self._lock:
            self._write(take, f"takes/{take.name}.json")
            self._takes[take.name] = take
            self._changed.append(take)
        return take

    def discard(self, take: Take) -> None:
        """Only for an attempt that brought nothing and cost nothing."""
        with self._lock:
            (self.folder / f"takes/{take.name}.json").unlink(missing_ok=True)
            self._takes.pop(take.name, None)
            self._changed.append(take)

    def current(self, take: Take) -> Take | None:
        """As it is on record now. None if it has been discarded."""
        found = self._takes.get(take.name)
        return found if found and found.uid == take.uid else None

    def drain_changes(self) -> list[Take]:
        """The takes that were saved or discarded since this was last called."""
        with self._lock:
            changed, self._changed = self._changed, []
        return list({take.uid: take for take in changed}.values())

    def stopped_shots(self) -> dict[str, str]:
        """The shots that have an unreadable take or decision, each with its message."""
        names = ((path.partition("/"), message) for path, message in self.unreadable.items())
        return {name.split(".")[0]: message for (kind, _, name), message in names if kind in ("takes", "decisions")}

    @property
    def decisions(self) -> list[Decision]:
        """Oldest first."""
        return sorted(self._decisions.values(), key=lambda decision: (decision.made_at, decision.uid))

    def reread_decisions(self) -> bool:
        """Whether there are new ones."""
        known = len(self._decisions), len(self.unreadable)
        self._decisions |= dict(self._read_all("decisions", Decision, skip=frozenset(self._decisions)))
        return (len(self._decisions), len(self.unreadable)) != known

    def decide(self, decision: Decision) -> Decision:
        # A clock that was set back, or another machine's, must not put it before what it answers.
        latest = max((earlier.made_at for earlier in self._decisions.values()), default=None)
        if latest and decision.made_at <= latest:
            decision = decision.changed(made_at=latest + timedelta(microseconds=1))
        name = f"{decision.shot}.{decision.action}-{decision.uid}.json"
        self._write(decision, f"decisions/{name}")
        self._decisions[name] = decision
        return decision

    @property
    def spent(self) -> float:
        """Jobs in flight and uncertain takes count in full, and an unreadable record as the dearest of its kind."""
        with self._lock:
            prices = {
                "takes": [take.price for take in self._takes.values()],
                "charges": [charge.price for charge in self._charges.values()],
                "voices": [order.price for order in self._voice_orders.values()],
            }
        unknown = sum(max(prices.get(path.partition("/")[0], []), default=0) for path in self.unreadable)
        return round(sum(map(sum, prices.values())) + unknown, 6)

    def affords(self, dollars: float) -> bool:
        return dollars == 0 or (self.budget is not None and round(self.spent + dollars, 6) <= self.budget)

    def commit_to(self, take: Take) -> bool:
        """Reserves the take's price by writing its intent, if the budget has room."""
        with self._lock:
            if affordable := self.affords(take.price):
                self.save(take)
            return affordable

    @property
    def voice_orders(self) -> list[VoiceOrder]:
        """Oldest first."""
        with self._lock:
            return sorted(self._voice_orders.values(), key=lambda order: order.ordered_at)

    def commit_to_voice(self, order: VoiceOrder) -> bool:
        """As `commit_to`. A free voice needs no record."""
        with self._lock:
            affordable = self.affords(order.price)
            if affordable and order.price:
                self.save_voice(order)
            return affordable

    def save_voice(self, order: VoiceOrder) -> None:
        with self._lock:
            self._write(order, f"voices/{order.uid}.json")
            self._voice_orders[order.uid] = order

    def discard_voice(self, order: VoiceOrder) -> None:
        """Only for an attempt that cost nothing."""
        with self._lock:
            (self.folder / f"voices/{order.uid}.json").unlink(missing_ok=True)
            self._voice_orders.pop(order.uid, None)

    def reserve(self, tier: str, dollars: float) -> str | None:
        with self._lock:
            if not self.affords(dollars):
                return None
            charge = Charge(tier=tier, price=dollars)
            self._save_charge(charge)
            return charge.uid

    def settle(self, ticket: str, dollars: float) -> None:
        with self._lock:
            self._save_charge(self._charges[ticket].changed(price=dollars, settled=True))

    def save_choices(self, choices: Choices) -> None:
        self._write(choices, "choices.json")
        self.choices = choices

    def save_upgrade(self, upgrade: Upgrade) -> None:
        self._write(upgrade, "upgrade.json")
        self.upgrade = upgrade

    def save_start_check(self, check: StartCheck) -> None:
        self._write(check, f"start-frames/{check.signature}.json")
        self.start_checks[check.signature] = check

    def take_over(self, former: "Ledger", still_listed: Collection[str]) -> None:
        """Moves the records of an episode that has been renamed, but for those of the prompts that it still lists.

        Each is written here before it is removed there. Jobs stay where they are: a script may still be writing.
        """
        if former.unreadable:
            raise InputError(*former.unreadable.values())
        lineages = former.upgrade.lineages if former.upgrade else {}
        takes = [with_lineage(take, lineages) for take in former.takes]
        staying = [take for take in takes if _prompt_of(take) in still_listed]
        decisions = {name: with_lineage(decision, lineages) for name, decision in former._decisions.items()}
        kept = {d.uid for d in decisions.values() if d.lineage and d.lineage.made_from.prompt in still_listed}
        moved = []
        for name, decision in decisions.items():
            if decision.uid not in kept and decision.undoes not in kept:
                self._write(decision, f"decisions/{name}")
                self._decisions[name] = decision
                moved.append(f"decisions/{name}")
        # Charges and voices name no prompt. They go with the takes, unless the old name has takes of its own by now.
        for charge in () if staying else former._charges.values():
            self._save_charge(charge)
            moved.append(f"charges/{charge.uid}.json")
        for order in () if staying else former.voice_orders:
            self.save_voice(order)
            moved.append(f"voices/{order.uid}.json")
        old, new = (self.layout.repaired(ledger.episode) + "/" for ledger in (former, self))
        for take in takes:
            if _prompt_of(take) not in still_listed:
                self.save(_with_repairs_in(take, old, new))
                moved.append(f"takes/{take.name}.json")
        for name in moved:
            (former.folder / name).unlink(missing_ok=True)

    def film(self) -> Film | None:
        return self._read_derived("film.json", Film)

    def save_film(self, film: Film) -> None:
        self._write(film, "film.json")

    def scene_review(self, scene: str) -> SceneReview | None:
        return self._read_derived(f"scenes/{scene}.json", SceneReview)

    def save_scene_review(self, scene: str, review: SceneReview) -> None:
        self._write(review, f"scenes/{scene}.json")

    @property
    def archive(self) -> Archive | None:
        """The one that the episode is in now."""
        return next((archive for archive in self.archives if not archive.started_over), None)

    def save_archive(self, archive: Archive) -> None:
        self._write(archive, _archive_name(archive))
        self.archives = [*(other for other in self.archives if other.folder != archive.folder), archive]

    def forget_archive(self, archive: Archive) -> None:
        (self.folder / _archive_name(archive)).unlink(missing_ok=True)
        self.archives = [other for other in self.archives if other.folder != archive.folder]

    def _save_charge(self, charge: Charge) -> None:
        self._write(charge, f"charges/{charge.uid}.json")
        self._charges[charge.uid] = charge

    def _write(self, record: Record, name: str) -> None:
        try:
            record.write(self.folder / name)
        except OSError as error:
            ballast = self.layout.root / self.layout.ballast
            if error.errno != errno.ENOSPC or not ballast.exists():
                raise
            # A job id must reach the disk even when the disk has just filled.
            ballast.unlink()
            record.write(self.folder / name)

    def _read_takes(self) -> dict[str, Take]:
        takes = {}
        for name, take in self._read_all("takes", Take):
            if name == f"{take.name}.json":
                takes[take.name] = take
            else:
                cure = f"is a copy of {take.name}.json, as a sync conflict leaves. Keep the later one under that name"
                self._note_unreadable(f"takes/{name}", cure)
        return takes

    def _read_start_checks(self) -> dict[str, StartCheck]:
        files = (self.folder / "start-frames").glob("[!.]*.json")
        checks = (self._read_derived(f"start-frames/{file.name}", StartCheck) for file in files)
        return {check.signature: check for check in checks if check}

    def _read_all(self, kind: str, model: type[R], skip: frozenset[str] = frozenset()) -> Iterator[tuple[str, R]]:
        folder = self.folder / kind
        for name in sorted(os.listdir(folder)) if folder.is_dir() else ():  # noqa: PTH208  names alone are much quicker
            if name.endswith(".json") and not name.startswith(".") and name not in skip:
                try:
                    yield name, model.read(folder / name)
                except FileNotFoundError:
                    continue  # the driver discarded it just now
                except UnreadableRecord as error:
                    self._note_unreadable(f"{kind}/{name}", str(error))
                    if model is Archive:
                        raise InputError(self.unreadable[f"{kind}/{name}"]) from None

    def _note_unreadable(self, name: str, cure: str) -> None:
        self.unreadable[name] = f"{self.layout.records(self.episode)}/{name} {cure}."

    def _read_derived(self, name: str, model: type[R]) -> R | None:
        """What can be worked out again for nothing is simply redone when its record is lost."""
        with suppress(FileNotFoundError, UnreadableRecord):
            return model.read(self.folder / name)
        return None


def _prompt_of(take: Take) -> str:
    """Of its shot. A still has a prompt of its own."""
    return take.made_from.prompt if take.lineage else take.prompt


def _with_repairs_in(take: Take, old: str, new: str) -> Take:
    """Repaired clips lie in the episode's folder, and have moved with it."""

    def moved(result: GateResult | None) -> GateResult | None:
        return result and result.model_copy(update={"clip": result.clip.replace(old, new, 1)})

    derived = {path.replace(old, new, 1): digest for path, digest in take.derived.items()}
    return take.changed(result=moved(take.result), whole=moved(take.whole), derived=derived)


def _archive_name(archive: Archive) -> str:
    return f"archives/{Path(archive.folder).name}.json"
