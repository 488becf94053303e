"""A show on disk: its settings, episodes, records and renderers, brought together for the planner."""

from collections.abc import Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from critic.checks import checks_signature
from critic.panel import Panel
from critic.settings import CRITIC_VERSION
from critic.spending import SpendingLimit
from orchestrator.errors import InputError, suggest
from orchestrator.graph.anchor import Remark
from orchestrator.graph.keys import signature
from orchestrator.graph.plan import Plan, Step
from orchestrator.graph.planner import Facts, Rules, make_plan
from orchestrator.graph.resolve import ResolvedShot, resolve
from orchestrator.renderers import registry
from orchestrator.renderers.protocol import Renderer, Stage
from orchestrator.show.cast import Cast
from orchestrator.show.episode import Episode, gather
from orchestrator.show.ids import parse_id
from orchestrator.show.settings import FILE, find_root, load_settings
from orchestrator.show.shot import TakeType
from orchestrator.show.shot_list import ShotList, Spelling, parse_shot_list, read_shot_list
from orchestrator.store.fingerprints import Fingerprints
from orchestrator.store.layout import Layout
from orchestrator.store.ledger import Ledger
from orchestrator.store.lock import is_driven
from orchestrator.store.media import missing_media, stray_clips
from orchestrator.store.records import Decision

ShotData = Mapping[str, Any] | None


class Project:
    """The nearest show at or above `root`, which defaults to the current folder. Opening one writes nothing.

    The four methods that take `(shot_id, shot_data)` are the supported API; the rest serves orch's own commands.
    """

    def __init__(self, root: str | PathLike[str] | None = None) -> None:
        start = Path(root or ".").resolve()
        found = find_root(start) if start.exists() else None
        if found is None:
            raise InputError(f"There is no {FILE} in {start} or above it. Run `orch init` to start a show.")
        self.root = found
        self.settings = load_settings(found)
        self.layout = Layout(found, self.settings.paths)
        self.cast = Cast(self.settings.characters)
        self.spelling = Spelling(self.settings.fields)
        self.fingerprints = Fingerprints(self.layout)
        self._renderers: dict[str, Renderer] = {}
        for name in self.settings.renderers:
            self.renderer(name)

    def get_character_anchor(self, shot_id: str, shot_data: ShotData = None) -> str | None:
        """A cast key, "none" for scenery, or None when it cannot be told."""
        return self._step(shot_id, shot_data).resolved.anchor.key

    def classify_shot_take(self, shot_id: str, shot_data: ShotData = None) -> TakeType:
        return self._step(shot_id, shot_data).resolved.take_type

    def resolve_start_frame(self, shot_id: str, shot_data: ShotData = None) -> Path | None:
        """While a tail or a still does not exist yet, the portrait."""
        return self.resolve_start_frame_v2(shot_id, shot_data)[0]

    def resolve_start_frame_v2(self, shot_id: str, shot_data: ShotData = None) -> tuple[Path | None, TakeType]:
        step = self._step(shot_id, shot_data)
        path = step.start_frame or (step.resolved.portrait and step.resolved.portrait.path)
        return self.root / path if path else None, step.resolved.take_type

    def episode_named(self, typed: str) -> str:
        """The episode that `typed` names: itself in any case, or one of its shots or scenes."""
        named = parse_id(typed)
        name, known = named.episode if named else typed.strip().lower(), self.layout.episodes()
        if name not in known:
            where = f"{self.settings.paths.episodes}/{name}/{self.settings.paths.shot_list}"
            raise InputError(f"There is no episode '{name}': {where} is missing. {suggest(name, known)}")
        return name

    def episodes_in_work(self) -> list[str]:
        """All but the archived."""
        return [name for name in self.layout.episodes() if self.ledger(name).archive is None]

    def shot_list(self, episode: str) -> ShotList:
        return read_shot_list(self.root, self.layout.shot_list(episode), episode, self.spelling)

    def episode(self, name: str, shots: ShotList | None = None) -> Episode:
        """With its problems listed, not raised."""
        label = self.layout.keyframe_prompts(name)
        keyframes = ShotList(label)
        if (self.root / label).is_file():
            keyframes = read_shot_list(self.root, label, name, self.spelling, keyframes=True)
        shots = shots or self.shot_list(name)
        return gather(name, self.root, self.cast, shots, keyframes, self.fingerprints.picture, self.settings)

    def resolved_shots(self, episode: str, shots: ShotList | None = None) -> list[ResolvedShot]:
        written = self.episode(episode, shots)
        written.require_sound()
        return resolve(written)

    def ledger(self, episode: str, budget: float | None = None) -> Ledger:
        return Ledger(self.layout, episode, self.settings.render.budget if budget is None else budget)

    def renderer(self, name: str) -> Renderer:
        if name not in self._renderers:
            show = self.settings.show
            stage = Stage(self.root, show.width, show.height, show.fps)
            self._renderers[name] = registry.build(name, self.settings.renderers.get(name, {}), stage)
        return self._renderers[name]

    def replace_renderer(self, name: str, renderer: Renderer) -> None:
        self._renderers[name] = renderer

    def panel(self, limit: SpendingLimit | None = None, *, offline: bool = False) -> Panel:
        try:
            return Panel(self.settings.critic, limit=limit, offline=offline, root=self.root)
        except ValueError as error:
            raise InputError(f"{FILE}: critic.rubric: {error}") from None

    def rules(self, renderer: str | None = None, *, offline: bool = False) -> Rules:
        settings = self.settings
        name = (renderer or settings.render.renderer).lower()
        terms = self.renderer(name).terms
        if terms.makes == "still":
            raise InputError(f"'{name}' makes start frames, not takes. Name it as [render] stills in {FILE}.")
        stills = settings.render.stills or terms.stills
        stills = None if stills == "none" or terms.makes == "previs" else stills
        still_terms = self.renderer(stills).terms if stills else None
        if still_terms and still_terms.makes not in ("still", "by_hand"):
            raise InputError(
                f"{FILE}: render.stills: '{stills}' makes no start frames. Use gemini_image, inbox or none."
            )
        critic = settings.critic.model_dump_json(exclude_defaults=True)
        gate = signature(CRITIC_VERSION, critic, settings.show.size, *checks_signature())
        price = cache(self.panel(offline=offline).most_per_take)
        return Rules(name, terms, stills, still_terms, settings.render.max_takes, settings.show.allow, gate, price)

    def facts(self, ledger: Ledger, *, driven: bool | None = None, supposing: Sequence[Decision] = ()) -> Facts:
        given_up = {uid for archive in ledger.archives if archive.started_over for uid in archive.takes}
        takes = [take for take in ledger.takes if take.uid not in given_up]
        if driven is None:
            driven = any(take.stage == "intent" for take in takes) and is_driven(self.layout)
        missing = missing_media(self.fingerprints, takes, ledger.archives, ledger.episode)
        return Facts(takes, [*ledger.decisions, *supposing], ledger.stopped_shots(), missing, driven)

    def plan(
        self,
        ledger: Ledger,
        rules: Rules | None = None,
        *,
        resolved_shots: Sequence[ResolvedShot] | None = None,
        supposing: Sequence[Decision] = (),
    ) -> Plan:
        """`supposing` tries decisions out without making them."""
        episode = ledger.episode
        resolved_shots = resolved_shots or self.resolved_shots(episode)
        plan = make_plan(episode, resolved_shots, self.facts(ledger, supposing=supposing), rules or self.rules())
        shots = {resolved.shot.place.order: resolved.shot.id for resolved in resolved_shots}
        for order, paths in stray_clips(self.layout, ledger.takes, episode).items():
            cure = f"`orch episode check {episode}` says what to do." if order in shots else "No shot has that id."
            plan.remarks += [
                Remark(shots.get(order, ""), "stray", f"{p} is no take on record, and is not used. {cure}")
                for p in paths
            ]
        plan.remarks += [
            Remark("", "record", why) for name, why in ledger.unreadable.items() if name.startswith("charges")
        ]
        return plan

    def _step(self, shot_id: str, shot_data: ShotData) -> Step:
        episode, named = self.episode_named(shot_id), parse_id(shot_id)
        shots = self.shot_list(episode)
        if shot_data is not None and named and not shots.problems:
            rows = {shot.place.order: self.spelling.pick(shots.written[shot.id]) for shot in shots.shots}
            try:
                given = self.spelling.pick(shot_data)
            except ValueError as error:
                raise InputError(f"shot_data: {error}") from None
            row = rows.get(named.order, {"id": shot_id, "prompt": "-"})
            if "character" in given or "characters" in given:
                row = {field: value for field, value in row.items() if field not in ("character", "characters")}
            rows[named.order] = row | given | {"id": row["id"]}
            shots = parse_shot_list(list(rows.values()), shots.label, episode, Spelling({}))
        return self.plan(self.ledger(episode), resolved_shots=self.resolved_shots(episode, shots)).step(shot_id)
