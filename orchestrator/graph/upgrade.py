"""Format 1 recorded only keys. This works out what its takes were made from, and which shot had each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import product

from orchestrator.graph.history import ShotHistory, TakeDecisions, standing, weigh
from orchestrator.graph.keys import render_key, shot_key, signature
from orchestrator.graph.made_from import describe, seen
from orchestrator.graph.resolve import ResolvedShot
from orchestrator.show.cast import NOBODY
from orchestrator.show.episode import Episode
from orchestrator.show.pictures import Picture
from orchestrator.store.lineage import Choice, Lineage, MadeFrom
from orchestrator.store.records import Choices, Decision, Take, Upgrade

_UNREAD = (
    "it was made before orch read `footage`, `title_card` and `reuse`, so it keeps its take. "
    'To use that field, remove the prompt; if it is a note of your own, put its name = "" under [fields].'
)


def keep_made_rows(episode: Episode, takes: Sequence[Take], saved: Upgrade | None) -> Episode:
    """A row that was made while its `footage`, `title_card` or `reuse` meant nothing to orch is still a shot."""
    old = (take.prompt for take in takes if take.lineage is None and take.kind == "video")
    prompts = set(saved.unread_rows if saved else old) - {""}
    cleared = {"footage": None, "title_card": None, "reuse": None}
    rows = [
        row.model_copy(update=cleared | {"misfits": (*row.misfits, _UNREAD)})
        if row.is_ready_made and row.prompt in prompts
        else row
        for row in episode.rows
    ]
    return replace(episode, rows=rows, shots=[row for row in rows if not row.is_ready_made])


def brought_up_to_date(
    shots: Sequence[ResolvedShot], takes: Sequence[Take], decisions: Sequence[Decision], saved: Upgrade | None
) -> Upgrade | None:
    """The saved upgrade, with whatever format 1 records it does not cover. None if there never were any."""
    known = saved.lineages if saved else {}
    old_takes = [take for take in takes if take.lineage is None and take.kind == "video"]
    old_decisions = [decision for decision in decisions if decision.lineage is None]
    if all(take.uid in known for take in old_takes) and all(d.uid in known for d in standing(old_decisions)):
        return saved
    fresh = _upgrade(shots, old_takes, old_decisions)
    return saved.changed(lineages=fresh.lineages | saved.lineages) if saved else fresh


def _upgrade(shots: Sequence[ResolvedShot], takes: Sequence[Take], decisions: Sequence[Decision]) -> Upgrade:
    shots = [resolved for resolved in shots if not resolved.shot.is_ready_made]
    since = max([*(t.delivered_at or t.ordered_at for t in takes), *(d.made_at for d in decisions)])
    takes = sorted(takes, key=lambda take: (take.number, take.ordered_at))
    since += timedelta(microseconds=1)
    lookup, evidence = _Lookup(shots, takes, decisions), _Evidence(shots, takes)
    lineages: dict[str, Lineage] = {}
    choices: dict[str, Choice] = {}

    for resolved, key, own, said, history in lookup.each_shot():
        if not (own or said):
            continue
        shot = resolved.shot.id
        first, last = (own[0], own[-1]) if own else (said[0], said[-1])
        series, shot_uid = signature(first.shot, first.key)[:16], _uid(last.shot)
        records: list[Take | Decision] = [*own, *said]
        for record in records:
            made = _described(resolved, evidence.parent_of(record))
            lineages.setdefault(record.uid, Lineage(shot=shot, shot_uid=shot_uid, series=series, made_from=made))
        accepted = history.accepted.uid if history.accepted and key else None
        if accepted in lineages and not history.approval:
            lineages[accepted] = lineages[accepted].model_copy(update={"was_in_use": True})
        choices[shot] = Choice(shot_uid=shot_uid, series=series, take=accepted, since=since)

    records = [*takes, *standing(decisions)]
    for record in records:
        if record.uid not in lineages:
            series, made = signature(record.shot, record.key)[:16], evidence.made_from(record)
            lineages[record.uid] = Lineage(shot=record.shot, shot_uid=_uid(record.shot), series=series, made_from=made)
    for take in takes:
        lineage = lineages[take.uid]
        made = lineage.made_from.model_copy(
            update={"renderer": take.renderer, "model": take.model, "still": take.still}
        )
        lineages[take.uid] = lineage.model_copy(update={"made_from": made})
    for resolved in shots:
        # A shot that had nothing under its present key is an edit of whatever was last made at its id.
        choices.setdefault(resolved.shot.id, Choice(shot_uid=_uid(resolved.shot.id), series=""))
    unread = tuple(resolved.shot.prompt for resolved in shots if _UNREAD in resolved.shot.misfits)
    return Upgrade(lineages=lineages, choices=Choices(saved_at=since, shots=choices), unread_rows=unread)


def _uid(shot: str) -> str:
    return signature("format 1", shot)[:16]


def _described(resolved: ResolvedShot, parent: str | None) -> MadeFrom:
    """Format 1 knew no bible and no end frame, and did not say whether the author had named the character."""
    made = describe(resolved, parent=parent)
    pictures = {field: picture for field, picture in made.pictures.items() if field != "end_frame"}
    return made.model_copy(update={"upgraded": True, "bible": {}, "pictures": pictures, "stated": False})


class _Lookup:
    """Format 1's own way of finding a shot's takes, so that each shot keeps the take that it had."""

    def __init__(self, shots: Sequence[ResolvedShot], takes: Sequence[Take], decisions: Sequence[Decision]) -> None:
        self._shots = shots
        self._decided = TakeDecisions(decisions)
        self._shot_keys = {resolved.shot.id: resolved.shot_key for resolved in shots}
        self._keys: dict[str, str] = {}
        self._claimed: set[tuple[str, str]] = set()
        self._takes = {take.uid: take for take in takes}
        self._by_key: dict[str, dict[str, list[Take]]] = defaultdict(dict)
        for take in self._takes.values():
            self._by_key[take.key].setdefault(take.shot, []).append(take)
        self._about: dict[str, list[Decision]] = defaultdict(list)
        for decision in standing(decisions):
            for subject in (decision.shot, *decision.takes):
                self._about[subject].append(decision)

    def each_shot(self) -> Iterator[tuple[ResolvedShot, str | None, list[Take], list[Decision], ShotHistory]]:
        key, history = None, ShotHistory()
        for resolved in self._shots:
            shot = resolved.shot.id
            key = self._key(resolved, history, key) if resolved.continuous else render_key(resolved.shot_key, None)
            own = self._own(shot, key) if key else []
            approved = [d.takes[0] for d in self._about[shot] if d.action == "approve" and key and d.key == key]
            takes = {take.uid: take for take in (*(self._takes[uid] for uid in approved if uid in self._takes), *own)}
            found = {decision.uid: decision for subject in (shot, *takes) for decision in self._about[subject]}
            said = [d for d in sorted(found.values(), key=lambda d: d.made_at) if self._applies(d, resolved, takes)]
            history = weigh(list(takes.values()), said, self._decided)
            yield resolved, key, own, said, history

    def _applies(self, decision: Decision, resolved: ResolvedShot, takes: dict[str, Take]) -> bool:
        return decision.takes[0] in takes if decision.action == "approve" else decision.shot_key == resolved.shot_key

    def _key(self, resolved: ResolvedShot, before: ShotHistory, key_before: str | None) -> str | None:
        key = render_key(resolved.shot_key, before.accepted.digest) if before.accepted else None
        retake = before.retake
        kept = self._takes.get(retake.keeps or "") if retake and retake.key == key_before else None
        if kept is None or kept.shot_key != resolved.shot_key or kept.uid in self._decided.set_aside:
            return key
        return key if key and resolved.shot.id in self._by_key[key] else kept.key

    def _own(self, shot: str, key: str) -> list[Take]:
        self._keys[shot] = key
        groups = self._by_key[key]
        own = groups.get(shot, [])
        for owner in [take.inherits for take in own if take.inherits] if own else groups:
            if owner in groups and (owner, key) not in self._claimed and self._orphaned(groups[owner][0]):
                self._claimed.add((owner, key))
                return [*groups[owner], *own]
        return own

    def _orphaned(self, take: Take) -> bool:
        return self._shot_keys.get(take.shot) != take.shot_key or self._keys.get(take.shot, take.key) != take.key


class _Evidence:
    """What the keys prove about a record that no shot has as it is written now."""

    def __init__(self, shots: Sequence[ResolvedShot], takes: Sequence[Take]) -> None:
        self._takes = {take.uid: take for take in takes}
        self._by_id = {resolved.shot.id: resolved for resolved in shots}
        self._by_shot_key = {resolved.shot_key: resolved for resolved in shots}
        self._by_prompt: dict[str, list[ResolvedShot]] = defaultdict(list)
        for resolved in shots:
            self._by_prompt[resolved.shot.prompt].append(resolved)
        self._samples = {take.shot_key: take for take in takes}
        results = ((take, result) for take in takes for result in (take.result, take.whole) if result)
        self._by_tail = {result.tail.path: take for take, result in results if result.tail}
        self._portraits = shots[0].ownership.portraits if shots else {}
        self._proofs: dict[str, MadeFrom | None] = {}

    def parent_of(self, record: Take | Decision) -> str | None:
        if isinstance(record, Take) and record.start_frame in self._by_tail:
            return self._by_tail[record.start_frame].uid
        if record.key is None or record.key == render_key(record.shot_key, None):
            return None
        parents = (take for take in self._takes.values() if take.digest)
        return next((take.uid for take in parents if render_key(record.shot_key, take.digest) == record.key), None)

    def made_from(self, record: Take | Decision) -> MadeFrom:
        sample = self._samples.get(record.shot_key)
        made = self._proof(record.shot_key) or (self._assumed(sample) if sample else None)
        made = made or MadeFrom(prompt="", milliseconds=0, proven=False)
        parent = self.parent_of(record)
        return made.model_copy(update={"parent": parent, "shot_key": record.shot_key, "upgraded": True})

    def _proof(self, key: str) -> MadeFrom | None:
        if key not in self._proofs:
            sample = self._samples.get(key)
            if key in self._by_shot_key:
                self._proofs[key] = _described(self._by_shot_key[key], None)
            else:
                self._proofs[key] = (self._misread(sample) or next(self._search(sample), None)) if sample else None
        return self._proofs[key]

    def _misread(self, take: Take) -> MadeFrom | None:
        """Format 1 took a common word for a name, which outranked the shot's reference. Such a take is kept."""
        for resolved in self._relatives(take):
            for namesake in resolved.anchor.namesakes:
                for portrait in (None, resolved.own_pictures.get("asset_ref"), *self._portraits[namesake]):
                    for start in (portrait, resolved.prepared):
                        if shot_key(resolved.shot, start, portrait) == take.shot_key:
                            update = {"portrait": None, "start": seen(start) if start else None}
                            return _described(resolved, None).model_copy(update=update)
        return None

    def _search(self, take: Take) -> Iterator[MadeFrom]:
        """Works the key out again with each of the cast's portraits, and with the likeliest earlier wordings."""
        faces = [(NOBODY, None), *((key, picture) for key, own in self._portraits.items() for picture in own)]
        for resolved in self._relatives(take):
            now = resolved.shot
            for dialogue, duration in product({now.dialogue, ""}, {now.duration, take.duration}):
                shot = now.model_copy(update={"prompt": take.prompt, "dialogue": dialogue, "duration": duration})
                for character, portrait in faces:
                    for start in (None, portrait, resolved.prepared):
                        if shot_key(shot, start, portrait) != take.shot_key:
                            continue
                        made = _described(replace(resolved, shot=shot), None)
                        kept = {f: p for f, p in made.pictures.items() if p.digest in _digests(start, portrait)}
                        unknown = portrait is None and resolved.portrait is None
                        yield made.model_copy(
                            update={
                                "character": made.character if unknown else character if portrait else None,
                                "portrait": seen(portrait) if portrait else None,
                                "start": seen(start) if start else None,
                                "pictures": kept,
                            }
                        )

    def _relatives(self, take: Take) -> list[ResolvedShot]:
        """The shots that the take may be of, the likeliest first."""
        at_its_id = [self._by_id[take.shot]] if take.shot in self._by_id else []
        worded_alike = self._by_prompt[take.prompt][:20]
        return sorted([*at_its_id, *worded_alike], key=lambda resolved: resolved.shot.prompt != take.prompt)

    def _assumed(self, take: Take) -> MadeFrom:
        """Either a picture or the words have changed. The take is kept, unless it is sure that the words have."""
        character = self._character(take)
        worded_alike = [resolved for resolved in self._relatives(take) if resolved.shot.prompt == take.prompt]
        for resolved in worded_alike:
            ambiguous = character is None and resolved.shot.id != take.shot and len(worded_alike) > 1
            if character in (None, resolved.anchor.key) and not ambiguous and not self._same_pictures(take, resolved):
                unknown = {"proven": False, "pictures": {}, "portrait": None, "start": None}
                return _described(resolved, None).model_copy(update=unknown)
        return MadeFrom(prompt=take.prompt, milliseconds=0, character=character, proven=False)

    def _character(self, take: Take) -> str | None:
        """By the path of the portrait that its chain started from."""
        while take.start_frame in self._by_tail:
            take = self._by_tail[take.start_frame]
        owners = [key for key, own in self._portraits.items() if any(p.path == take.start_frame for p in own)]
        return owners[0] if len(owners) == 1 else None

    def _same_pictures(self, take: Take, resolved: ResolvedShot) -> bool:
        """Whether other takes show that the shot's portrait has not changed since this one was ordered."""
        if resolved.prepared or "asset_ref" in resolved.own_pictures:
            return False
        if resolved.portrait is None:
            return take.start_frame is None
        tails = {result.tail.path for result in (take.result, take.whole) if result and result.tail}
        witnesses = (t for t in self._takes.values() if t.ordered_at < take.ordered_at or t.start_frame in tails)
        portraits = (proof.portrait for witness in witnesses if (proof := self._proof(witness.shot_key)))
        return any(portrait and portrait.digest == resolved.portrait.digest for portrait in portraits)


def _digests(*pictures: Picture | None) -> list[str]:
    return [picture.digest for picture in pictures if picture]
