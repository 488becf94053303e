"""A person's wish to have a shot's voices made again."""

from collections.abc import Sequence

from orchestrator.errors import InputError
from orchestrator.graph.plan import Step
from orchestrator.production.decide import draft
from orchestrator.production.voices.files import ShotVoice
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import Decision


def retake_voices(ledger: Ledger, step: Step, voices: Sequence[ShotVoice]) -> Decision:
    """Points each voice at a file name that has never been ordered. If some are missing, the others stay."""
    own = [voice for voice in voices if voice.step.id == step.id and voice.line.needs_engine]
    if not own:
        raise InputError(f"{step.id} has no narration or dubbed line that a voice engine speaks. Leave out --voice.")
    layout, ordered = ledger.layout, {order.file for order in ledger.voice_orders}
    numbers = {}
    for voice in [voice for voice in own if voice.seconds is None] or own:
        number = 1
        while (file := layout.voice(voice.line.file_name(number))) in ordered or (layout.root / file).exists():
            number += 1
        numbers[voice.line.key] = number
    return draft("revoice", step).changed(voices=numbers)
