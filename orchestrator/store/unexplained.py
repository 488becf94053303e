"""Takes that may have been paid for, though the episode's own records do not show them."""

import os
import re
from collections.abc import Iterator, Sequence

from orchestrator.show.ids import EPISODE, Order
from orchestrator.show.shot import Shot
from orchestrator.store.fingerprints import Fingerprints
from orchestrator.store.layout import RECORDS, Layout
from orchestrator.store.ledger import Ledger
from orchestrator.store.media import stray_clips

_AS_ORCH_NAMES_IT = re.compile(r"shot[0-9]+[a-z]?_[0-9.]+s_v[0-9]+(_[0-9a-f]{6})?\.\w+$")


def unrecorded_takes(fingerprints: Fingerprints, ledger: Ledger) -> dict[Order, list[str]]:
    """The stray clips that are named just as orch names a take, and are no copy of one."""
    strays = stray_clips(ledger.layout, ledger.takes, ledger.episode)
    known = {take.digest for take in ledger.takes} if strays else set()
    found = {
        order: [path for path in paths if _AS_ORCH_NAMES_IT.search(path) and fingerprints.digest(path) not in known]
        for order, paths in strays.items()
    }
    return {order: paths for order, paths in found.items() if paths}


def why_unrecorded(path: str, episode: str) -> str:
    return (
        f"{path} is named as a take, but has no record, so what it cost is unknown. Restore {RECORDS} from a backup; "
        f"or take it on with `orch episode adopt {episode}`, which counts it as free; or move it out of that folder."
    )


def former_episodes(layout: Layout, episode: str, shots: Sequence[Shot]) -> Iterator[Ledger]:
    """The records of each episode that has lost its shot list, and has takes of these shots: it has been renamed."""
    folder = layout.root / RECORDS
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    for name in sorted(names):
        has_takes = name != episode and EPISODE.fullmatch(name) and (folder / name / "takes").is_dir()
        if has_takes and not (layout.root / layout.shot_list(name)).is_file():
            ledger = Ledger(layout, name)
            made = {take.prompt for take in ledger.takes if take.kind == "video"}
            # One wording in common, such as "She nods", does not make a deleted episode this one.
            if made and 2 * len(made & {shot.prompt for shot in shots}) >= min(len(made), len(shots)):
                yield ledger


def unexplained_shots(fingerprints: Fingerprints, ledger: Ledger, shots: Sequence[Shot]) -> dict[str, str]:
    """By shot id, why nothing should be bought for it yet."""
    episode = ledger.episode
    found: dict[str, str] = {}
    for former in former_episodes(ledger.layout, episode, shots):
        why = (
            f"{former.episode} has no shot list any more, but has takes of these shots. If it is {episode} now, "
            f"`orch episode adopt {episode}` moves them here for nothing; if not, move {RECORDS}/{former.episode} away."
        )
        found |= {shot.id: why for shot in shots}
    unrecorded = unrecorded_takes(fingerprints, ledger)
    for shot in shots if unrecorded else ():
        if paths := unrecorded.get(shot.place.order):
            found[shot.id] = why_unrecorded(paths[0], episode)
    return found
