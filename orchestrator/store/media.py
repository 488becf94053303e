"""The records held against the disk: media that is gone, and media that no record knows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from orchestrator.show.ids import Order, order_in_name
from orchestrator.show.paths import comparable
from orchestrator.store.fingerprints import Fingerprints
from orchestrator.store.layout import VIDEO_SUFFIXES, Layout
from orchestrator.store.records import Archive, Take


def missing_media(
    fingerprints: Fingerprints, takes: Iterable[Take], archives: Sequence[Archive], episode: str
) -> dict[str, str]:
    """Each recorded file that is not there, with what became of it and the cure."""
    archived = {uid: archive.folder for archive in archives for uid in archive.takes}
    missing = {}
    for take in takes:
        if take.stage != "delivered":
            continue
        if (digest := fingerprints.digest(take.file)) != take.digest:
            if take.uid in archived:
                missing[take.file] = f"is in {archived[take.uid]}. Run `orch episode restore {episode}`"
            else:
                missing[take.file] = f"{'is no longer the clip that was made' if digest else 'is missing'}. Put it back"
        made = (path for f in (take.result, take.whole) if f for path in (f.clip, f.tail and f.tail.path))
        missing |= {path: "is missing" for path in made if path and path != take.file and not fingerprints.exists(path)}
    return missing


def stray_clips(layout: Layout, takes: Iterable[Take], episode: str) -> dict[Order, list[str]]:
    """Clips in the videos folder that bear the name of one of the episode's shots but are no take on record."""
    known = {comparable(take.file) for take in takes if take.digest}
    strays: dict[Order, list[str]] = defaultdict(list)
    for file in (layout.root / layout.paths.videos).glob("[!.]*"):
        path = f"{layout.paths.videos}/{file.name}"
        unknown = comparable(path) not in known and file.suffix.lower() in VIDEO_SUFFIXES
        if unknown and file.name.lower().startswith(episode) and (order := order_in_name(file.stem, episode)):
            strays[order].append(path)
    return {order: sorted(paths, key=lambda path: (take_number(path), path)) for order, paths in sorted(strays.items())}


def take_number(path: str) -> int:
    """From a name that ends in `_v3`, or else 0."""
    match = re.search(r"_v([0-9]{1,6})\.\w+$", path, re.IGNORECASE)
    return int(match[1]) if match else 0
