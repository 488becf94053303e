"""The user's own script as a voice engine."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from orchestrator.show.voices import CommandVoiceTable
from orchestrator.voices.program import run_program


class CommandVoice:
    hosted = False

    def __init__(self, options: CommandVoiceTable, root: Path) -> None:
        self._options = options
        self._root = root
        self.price_per_second = options.price_per_second

    def problems(self, voice: str) -> list[str]:
        if not self._options.run:
            return ['orch.toml: add [voices.command] with run = ["python", "my_voice.py", "{request}"].']
        if self._program() is None:
            return [f"orch.toml: voices.command.run: there is no program '{self._options.run[0]}'. Give its full path."]
        return []

    def warm_up(self, voice: str) -> None:
        pass

    def speak(self, text: str, voice: str, output: Path) -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            request = Path(folder) / "request.json"
            request.write_text(json.dumps({"text": text, "voice": voice, "output": str(output)}), encoding="ascii")
            arguments = [part.replace("{request}", str(request)) for part in self._options.run[1:]]
            run_program("the script", [self._program() or "", *arguments], self._root, self._options.timeout_seconds)

    def _program(self) -> str | None:
        name = self._options.run[0]
        found = shutil.which(name) or shutil.which(str(self._root / name))
        return str(Path(found).absolute()) if found else sys.executable if name in ("python", "python3") else None
