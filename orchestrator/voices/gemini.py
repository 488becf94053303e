"""Voices from Gemini's speech model."""

from __future__ import annotations

import io
import re
import wave
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from critic.services.calls import Fault, call
from critic.services.google_client import GEMINI_ADDRESS, address, gemini_client, gemini_problem
from orchestrator.files import write_bytes
from orchestrator.renderers.protocol import Failed, Refused
from orchestrator.renderers.remote import submitting
from orchestrator.show.voices import GeminiVoiceTable

if TYPE_CHECKING:
    from google.genai import types

#: Twice the list price of the model before the default, so that a budget errs on the safe side.
_DEFAULT_PRICE = 0.001
_DEFAULT_VOICE = "Kore"
_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")


class GeminiVoice:
    hosted = True

    def __init__(self, options: GeminiVoiceTable) -> None:
        self._options = options
        self.price_per_second = options.price_per_second
        if self.price_per_second is None and options.model == GeminiVoiceTable().model:
            self.price_per_second = _DEFAULT_PRICE

    def problems(self, voice: str, *, offline: bool) -> list[str]:
        if offline:
            return ["The voice engine gemini is an outside service, which --offline forbids. Drop it, or use piper."]
        problems = [problem] if (problem := gemini_problem()) else []
        if self.price_per_second is None:
            model = self._options.model
            problems.append(f"orch.toml: orch does not know what {model} costs. Set voices.gemini.price_per_second.")
        return problems

    def warm_up(self, voice: str) -> None:
        with suppress(Fault):  # `speak` reports it
            gemini_client(address(GEMINI_ADDRESS), self._options.timeout_seconds)

    def speak(self, text: str, voice: str, output: Path) -> None:
        from google.genai import types

        options = self._options
        chosen = types.VoiceConfig(prebuilt_voice_config=types.PrebuiltVoiceConfig(voice_name=voice or _DEFAULT_VOICE))
        config = types.GenerateContentConfig(
            response_modalities=["AUDIO"],
            speech_config=types.SpeechConfig(voice_config=chosen),
            # Either of these could send a second, billed request.
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        with submitting("Gemini"):
            client = gemini_client(address(GEMINI_ADDRESS), options.timeout_seconds)
            reply = call(
                lambda: client.models.generate_content(model=options.model, contents=text, config=config),
                options.timeout_seconds,
            )
        write_bytes(output, _sound(reply))


def _sound(reply: types.GenerateContentResponse) -> bytes:
    """As a WAV file. Older models send bare 16-bit samples, with their rate in the MIME type."""
    blobs = [part.inline_data for part in reply.parts or () if part.inline_data and part.inline_data.data]
    finish = reply.candidates[0].finish_reason if reply.candidates else None
    blocked = reply.prompt_feedback and reply.prompt_feedback.block_reason
    if not blobs or (finish and finish.value != "STOP"):
        reason = blocked.value if blocked else finish.value if finish else "it gave no reason"
        if blocked or reason in _REFUSALS:
            raise Refused(f"Gemini will not speak the line ({reason})")
        raise Failed(f"Gemini did not speak the whole line ({reason})")
    rate = re.search(r"rate=(\d+)", blobs[0].mime_type or "")
    samples, rate_in_hertz = [], int(rate[1]) if rate else 24000
    for blob in blobs:
        data = blob.data or b""
        if re.search("pcm|l16", blob.mime_type or "", re.IGNORECASE):
            samples.append(data)
        elif len(blobs) == 1:
            return data
        else:
            with wave.open(io.BytesIO(data)) as part:
                samples.append(part.readframes(part.getnframes()))
                rate_in_hertz = part.getframerate()
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate_in_hertz, 0, "NONE", ""))
        wav.writeframes(b"".join(samples))
    return file.getvalue()
