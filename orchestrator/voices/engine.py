"""What orch asks of a voice engine."""

from pathlib import Path
from typing import Protocol

from orchestrator.show.voices import EngineName, VoiceSettings
from orchestrator.voices.command import CommandVoice
from orchestrator.voices.gemini import GeminiVoice
from orchestrator.voices.piper import PiperVoice


class Engine(Protocol):
    """Building one reads no key, opens no connection and imports nothing slow: `plan` builds one for its price."""

    #: US dollars for a second of speech. None if the show has not said.
    price_per_second: float | None
    #: An outside service, which sees the words.
    hosted: bool

    def problems(self, voice: str, *, offline: bool) -> list[str]:
        """What would stop it from speaking in this voice, each with its cure. Sends nothing."""

    def warm_up(self, voice: str) -> None:
        """Does what is slow or can fail before any money is committed. It orders nothing."""

    def speak(self, text: str, voice: str, output: Path) -> None:
        """Sends the order at most once, and writes the sound. Raises the errors of `renderers.protocol`."""


def open_engine(name: EngineName, settings: VoiceSettings, root: Path) -> Engine:
    match name:
        case "piper":
            return PiperVoice(root)
        case "gemini":
            return GeminiVoice(settings.gemini)
        case "command":
            return CommandVoice(settings.command, root)
        case "none":
            raise ValueError("A line with no engine is only subtitled.")
