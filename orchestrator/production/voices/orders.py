"""Makes voices. A paid one keeps to a take's rules: its price is on record before it is sent, and it is sent once."""

import shutil
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from orchestrator.files import staged
from orchestrator.log import log
from orchestrator.media.recording import phrases, sound_seconds
from orchestrator.production.guard import Objection
from orchestrator.production.jobs import uninterrupted
from orchestrator.production.voices.plan import WantedVoice
from orchestrator.renderers.protocol import Failed, RateLimited, Refused, RenderError, Unavailable
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import VoiceOrder
from orchestrator.voices.engine import Engine

#: An engine is left alone for the rest of the run after this many failures in a row, or this many rate limits.
_MOST_FAILURES, _MOST_WAITS = 3, 10
_LONGEST_WAIT = 120
#: A sound left by an engine that then failed is kept if it lasts this share of the estimate.
_LEAST_LENGTH = 0.6


class VoiceMaker:
    def __init__(self, ledger: Ledger, stop: threading.Event, objection: Callable[[float], Objection | None]) -> None:
        """`objection` is asked before each order, with its price."""
        self._objection = objection
        self._ledger = ledger
        self._root = ledger.layout.root
        self._stop = stop
        self._failures: Counter[str] = Counter()
        #: Why no more is asked of an engine, by its name.
        self._paused: dict[str, str] = {}

    def recover(self) -> None:
        """Settles the orders that an earlier run left open."""
        for order in self._ledger.voice_orders:
            if order.stage == "intent" and (self._root / order.file).exists():
                self._ledger.save_voice(order.changed(stage="delivered"))
            elif order.stage in ("intent", "uncertain") and self._left_whole(order):
                self._deliver(order)
            elif order.stage == "intent":
                self._ledger.save_voice(order.changed(stage="uncertain", reason="orch stopped while it was being made"))

    def make(self, voices: Sequence[WantedVoice]) -> list[str]:
        """Returns why any were not made."""
        obstacles, unaffordable = [], []
        for number, voice in enumerate(voices, 1):
            if voice.line.engine in self._paused:
                continue
            objection = self._objection(voice.reserved_price)
            if objection and objection.scope == "budget":
                unaffordable.append(voice)
            elif objection:
                obstacles.append(objection.message)
            elif failure := self._make(voice):
                obstacles.append(f"{voice.shot}: its voice was not made: {failure.rstrip('.')}.")
            elif (self._root / voice.file).exists():
                log.info("%s voiced by %s (%d of %d)", voice.shot, voice.line.engine, number, len(voices))
        obstacles += [f"The voice engine {name} is paused: {why.rstrip('.')}." for name, why in self._paused.items()]
        if unaffordable:
            needed = sum(voice.reserved_price for voice in unaffordable)
            obstacles.append(
                f"The budget of {self._ledger.episode} has no room for {len(unaffordable)} of its voices. "
                f"They need up to ${max(needed, 0.01):.2f} more. Raise it in orch.toml or with --budget."
            )
        return list(dict.fromkeys(obstacles))

    def _make(self, voice: WantedVoice) -> str:
        """Returns why it failed. That is empty if it did not, or if the fault is the engine's as a whole."""
        engine, reason = voice.line.engine, ""
        for _ in range(voice.tries):
            try:
                voice.engine.warm_up(voice.line.voice)
                order = self._order_when_free(voice)
            except (RateLimited, Unavailable) as error:
                self._paused[engine] = str(error)
                return reason
            if order is None:
                return reason or "the budget has no room for it"
            if order.stage == "delivered":
                self._failures[engine] = 0
                return ""
            reason = order.reason
            if order.stage != "failed":
                break
        self._failures[engine] += 1
        if self._failures[engine] >= _MOST_FAILURES:
            self._paused[engine] = f"{_MOST_FAILURES} lines in a row have failed"
        return reason

    def _order_when_free(self, voice: WantedVoice) -> VoiceOrder | None:
        for _ in range(_MOST_WAITS):
            try:
                return self._order(voice)
            except RateLimited as limit:
                if limit.seconds > _LONGEST_WAIT or self._stop.wait(limit.seconds):
                    raise
        return self._order(voice)

    def _order(self, voice: WantedVoice) -> VoiceOrder | None:
        """Sends it once. None if it may not go out. RateLimited and Unavailable mean that nothing was accepted."""
        line = voice.line
        order = VoiceOrder(
            shot=voice.shot,
            engine=line.engine,
            voice=line.voice,
            text=line.text,
            file=voice.file,
            price=voice.reserved_price,
            price_per_second=voice.engine.price_per_second or 0.0,
            estimated_seconds=line.estimated_seconds,
        )
        # A folder that cannot be made is found before the money goes.
        (self._root / order.file).parent.mkdir(parents=True, exist_ok=True)
        self._output(order).parent.mkdir(parents=True, exist_ok=True)
        with uninterrupted() if order.price else nullcontext():
            if self._objection(order.price) or not self._ledger.commit_to_voice(order):
                self._forget(order)
                return None
            return self._send(order, voice.engine)

    def _send(self, order: VoiceOrder, engine: Engine) -> VoiceOrder:
        try:
            engine.speak(order.text, order.voice, self._output(order))
        except (RateLimited, Unavailable):
            self._forget(order)
            raise
        except RenderError as error:
            return self._deliver(order) if self._left_whole(order) else self._close(order, error)
        if not phrases(self._output(order)):
            return self._close(order, Failed(f"{order.engine} gave no sound"))
        return self._deliver(order)

    def _deliver(self, order: VoiceOrder) -> VoiceOrder:
        seconds = sound_seconds(self._output(order))
        with staged(self._root / order.file) as draft:
            shutil.copyfile(self._output(order), draft)
        return self._settle(order.changed(stage="delivered", price=round(order.price_per_second * seconds, 6)))

    def _close(self, order: VoiceOrder, error: RenderError) -> VoiceOrder:
        if isinstance(error, Failed | Refused):
            stage = "failed" if isinstance(error, Failed) and error.again else "refused"
            order = order.changed(stage=stage, price=order.price if error.billed else 0.0)
        else:
            order = order.changed(stage="uncertain")
        return self._settle(order.changed(reason=str(error)))

    def _settle(self, order: VoiceOrder) -> VoiceOrder:
        """What cost nothing needs no record, and is simply tried again by the next run."""
        if order.price:
            self._ledger.save_voice(order)
            shutil.rmtree(self._output(order).parent, ignore_errors=True)
        else:
            self._forget(order)
        return order

    def _forget(self, order: VoiceOrder) -> None:
        self._ledger.discard_voice(order)
        shutil.rmtree(self._output(order).parent, ignore_errors=True)

    def _left_whole(self, order: VoiceOrder) -> bool:
        """Whether something that was paid for is there, though its engine did not finish in good order."""
        with suppress(ValueError):
            long_enough = sound_seconds(self._output(order)) >= _LEAST_LENGTH * order.estimated_seconds
            return order.price > 0 and long_enough and bool(phrases(self._output(order)))
        return False

    def _output(self, order: VoiceOrder) -> Path:
        return self._root / self._ledger.layout.job(self._ledger.episode, order.uid) / "voice.wav"
