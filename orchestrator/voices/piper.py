"""Voices from Piper, on this machine. Piper is under the GPL, so orch runs it as a program and never imports it."""

import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from detectors.learned.models import Model, ensure
from orchestrator.renderers.protocol import Unavailable
from orchestrator.show.paths import inside_show, locate
from orchestrator.voices.program import run_program

_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>x_low|low|medium|high)")
_TIMEOUT_SECONDS = 600
#: Seconds between sentences. Left to itself, Piper runs them together.
_PAUSE = "0.4"


def voice_model(name: str) -> Model | None:
    """One of Piper's own voices, such as en_US-ljspeech-medium. None for a name of another form."""
    parts = _NAME.fullmatch(name)
    if parts is None:
        return None
    file = "{language}/{locale}/{speaker}/{quality}/".format(**parts.groupdict()) + f"{name}.onnx"
    return Model(
        name=f"piper-{name}",
        purpose="speaks narration and dubbed lines",
        repo="rhasspy/piper-voices",
        revision="main",
        files=dict.fromkeys((file, f"{file}.json")),
        licence="see the voice's model card",
        megabytes=63,
    )


class PiperVoice:
    hosted = False
    price_per_second: float | None = 0.0

    def __init__(self, root: Path) -> None:
        self._root = root

    def problems(self, voice: str, *, offline: bool) -> list[str]:
        if _program() is None:
            return ['The voice engine piper is not installed. In orch\'s folder, run: pip install ".[piper]"']
        if model := voice_model(voice):
            cure = "Render once without --offline, to download it."
            return [f"The voice {voice} is not in {model.folder}. {cure}"] if offline and model.missing_files() else []
        if not voice.lower().endswith(".onnx"):
            wrong = f"'{voice}' is no Piper voice" if voice else "Piper needs a voice as `narrator` under [voices]"
            return [f'orch.toml: {wrong}. Name one such as "en_US-ljspeech-medium", or an .onnx file in the show.']
        try:
            file = self._file(voice)
        except ValueError as error:
            return [f"orch.toml: the voice {error}."]
        missing = [path.name for path in (file, Path(f"{file}.json")) if not path.is_file()]
        return [f"orch.toml: the voice {voice} lacks {name}. Put the file there." for name in missing]

    def warm_up(self, voice: str) -> None:
        if (model := voice_model(voice)) and (problem := ensure(model)):
            # The usual cure is a command that knows nothing of a show's voices.
            raise Unavailable(problem.replace("Run `orch models fetch`", "Check its name, and render again"))

    def speak(self, text: str, voice: str, output: Path) -> None:
        options = ["--model", str(self._file(voice)), "--output_file", str(output), "--sentence_silence", _PAUSE]
        # Piper takes what stands in double brackets for phonemes.
        words = " ".join(re.sub(r"\[\[|\]\]", " ", text).split())
        run_program("Piper", [*(_program() or ()), *options], self._root, _TIMEOUT_SECONDS, words)

    def _file(self, voice: str) -> Path:
        if model := voice_model(voice):
            return model.folder / next(iter(model.files))
        return self._root / locate(self._root, inside_show(voice, self._root))


def _program() -> list[str] | None:
    if find_spec("piper"):
        # -P keeps a piper.py in the show's folder from being run in its place.
        return [sys.executable, "-P", "-m", "piper"]
    return [found] if (found := shutil.which("piper")) else None
