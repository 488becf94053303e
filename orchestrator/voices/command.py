"""The user's own script as a voice engine."""

import json
import tempfile
from pathlib import Path

from orchestrator.renderers.scripts import find_program, run_problems
from orchestrator.show.voices import CommandVoiceTable
from orchestrator.voices.program import run_program


class CommandVoice:
    hosted = False

    def __init__(self, options: CommandVoiceTable, root: Path) -> None:
        self._options = options
        self._root = root
        self.price_per_second = options.price_per_second

    def problems(self, voice: str, *, offline: bool) -> list[str]:
        return run_problems(self._options.run, self._root, "voices.command", "my_voice.py")

    def warm_up(self, voice: str) -> None:
        pass

    def speak(self, text: str, voice: str, output: Path) -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            request = Path(folder) / "request.json"
            request.write_text(json.dumps({"text": text, "voice": voice, "output": str(output)}), encoding="ascii")
            arguments = [part.replace("{request}", str(request)) for part in self._options.run[1:]]
            program = find_program(self._options.run[0], self._root) or ""
            run_program("the script", [program, *arguments], self._root, self._options.timeout_seconds)
