"""Which voices a render would make, what they cost, and what stands in the way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from orchestrator.graph.anchor import Remark
from orchestrator.graph.plan import Plan
from orchestrator.post.subtitles.passages import unreadable_narration
from orchestrator.post.timeline import lay_out
from orchestrator.post.voices import voice_warnings
from orchestrator.production.edit import build_edit
from orchestrator.production.voices.files import ShotVoice, shot_voices
from orchestrator.project import Project
from orchestrator.show.shot import Shot
from orchestrator.show.voices import EngineName
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import VoiceOrder
from orchestrator.voices.engine import Engine, open_engine
from orchestrator.voices.lines import VoiceLine

#: Speech is priced by the second, and its length is known only afterwards. So the budget must have room for this
#: many times the estimate, and for these seconds more.
_MARGIN, _EXTRA_SECONDS = 2, 3


@dataclass(frozen=True)
class WantedVoice:
    """One that a render would make."""

    shot: str
    line: VoiceLine
    file: str
    engine: Engine
    #: How many more times it may be ordered.
    tries: int

    def price_for(self, seconds: float) -> float:
        return round((self.engine.price_per_second or 0.0) * seconds, 6)

    @property
    def likely_price(self) -> float:
        return self.price_for(self.line.estimated_seconds)

    @property
    def reserved_price(self) -> float:
        return self.price_for(_MARGIN * self.line.estimated_seconds + _EXTRA_SECONDS)


class VoicePlan:
    def __init__(
        self, project: Project, plan: Plan, ledger: Ledger, wants: Callable[[Shot], bool] = lambda shot: True
    ) -> None:
        self._project = project
        self._ledger = ledger
        self._plan = plan
        self.voices = [voice for voice in shot_voices(project, plan) if wants(voice.step.shot)]
        self._engines: dict[EngineName, Engine] = {}
        self._orders: dict[str, list[VoiceOrder]] = {}
        for order in ledger.voice_orders:
            self._orders.setdefault(order.file, []).append(order)

    @cached_property
    def missing(self) -> list[ShotVoice]:
        """Those without which the film is not complete."""
        return [voice for voice in self.voices if voice.file and voice.seconds is None]

    @cached_property
    def wanted(self) -> list[WantedVoice]:
        """Each once, however many shots say it."""
        found: dict[str, WantedVoice] = {}
        for voice in self.missing:
            if voice.file and voice.line.needs_engine and not self._why_held(voice):
                tries = self._project.settings.render.max_takes - len(self._orders.get(voice.file, []))
                engine = self._engine(voice.line.engine)
                found.setdefault(voice.file, WantedVoice(voice.step.id, voice.line, voice.file, engine, tries))
        return list(found.values())

    @property
    def min_cost(self) -> float:
        return round(sum(voice.likely_price for voice in self.wanted), 6)

    @property
    def max_cost(self) -> float:
        return round(sum(voice.reserved_price * voice.tries for voice in self.wanted), 6)

    def held(self) -> list[tuple[str, str]]:
        """Each shot with a voice that only a person can move on, and what they should do."""
        return [(voice.step.id, why) for voice in self.missing if (why := self._why_held(voice))]

    def remarks(self) -> list[Remark]:
        """The voices that are held, and words that will not fit."""
        found = [*self.held(), *self._unused_recordings()]
        if self.voices:
            edit = build_edit(self._project, self._plan)
            found += [*voice_warnings(edit), *unreadable_narration(edit, lay_out(edit))]
        return [Remark(shot, "voice", message) for shot, message in dict.fromkeys(found)]

    def summary(self) -> str:
        """What a render would make, who sees the words, and the price. Empty if there is nothing to make."""
        engines = " and ".join(dict.fromkeys(voice.line.engine for voice in self.wanted))
        if not engines:
            return ""
        priced = all(voice.engine.price_per_second is not None for voice in self.wanted)
        price = "no charge" if priced else "orch knows no price"
        if self.min_cost:
            price = f"about ${max(self.min_cost, 0.01):.2f}, and ${max(self.max_cost, 0.01):.2f} at most"
        seen = " Google's Gemini sees the words." if any(voice.engine.hosted for voice in self.wanted) else ""
        return f"{len(self.wanted)} voice{'s' * (len(self.wanted) > 1)} to make with {engines}: {price}.{seen}"

    def _unused_recordings(self) -> list[tuple[str, str]]:
        dubbed = {voice.step.id for voice in self.voices if not voice.line.narration}
        why = 'a line has a recording, but the clip speaks for itself. To dub it, set audio = "silent".'
        shots = (step.shot for step in self._plan.steps if not step.skipped and step.id not in dubbed)
        return [(shot.id, why) for shot in shots if any(line.file for line in shot.lines)]

    def refusals(self, *, offline: bool = False) -> Iterator[str]:
        """Why `render` would not begin, each with its cure."""
        for voice in self.missing:
            if voice.line.recording:
                yield f"{voice.step.id}: the recording {voice.file} {voice.fault}."
        budget = self._ledger.budget
        for name, voice_name in dict.fromkeys((voice.line.engine, voice.line.voice) for voice in self.wanted):
            engine = self._engine(name)
            yield from engine.problems(voice_name, offline=offline)
            if engine.price_per_second is None and budget is not None and not engine.hosted:
                yield f"orch.toml: the show has a budget, so set voices.{name}.price_per_second, even if it is 0."
        if budget is None and self.min_cost:
            yield (
                f"The voices are paid for, and no budget is set. They cost about ${self.min_cost:.2f}. "
                "Set `budget` under [render] in orch.toml, or pass --budget."
            )

    def _engine(self, name: EngineName) -> Engine:
        if name not in self._engines:
            self._engines[name] = open_engine(name, self._project.settings.voices, self._project.root)
        return self._engines[name]

    def _why_held(self, voice: ShotVoice) -> str:
        if not voice.line.needs_engine:
            return ""
        what, field = ("its narration", "narration_file") if voice.line.narration else ("its dubbed line", "dialogue")
        if any(misfit.startswith(f"{field}:") for misfit in voice.step.shot.misfits):
            return f"{what} names a recording that cannot be used. Correct that, or remove it to have the words spoken."
        orders = self._orders.get(voice.file or "", [])
        again = f"`orch retake {voice.step.id} --voice` pays for it again."
        if not orders:
            return ""
        last = orders[-1]
        if last.stage == "delivered":
            return f"{what} was paid for, but {voice.file} is missing or damaged. Put it back; or {again}"
        if last.stage == "uncertain":
            return f"{what} may have been billed: {last.reason.rstrip('.')}. {again}"
        if last.stage == "intent":
            return f"{what} has been ordered, and has not arrived. If no render is running, {again}"
        if last.stage == "refused" or len(orders) >= self._project.settings.render.max_takes:
            return f"{what} could not be made: {last.reason.rstrip('.')}. Reword it; or {again}"
        return ""
