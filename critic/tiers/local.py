"""Any OpenAI-compatible vision endpoint, such as Ollama or llama.cpp. It is shown frames, not the clip."""

import base64
import io
import json
import os
from dataclasses import dataclass
from typing import Any

from critic.rubric import Question, Unfit
from critic.services.calls import Cause, Fault, send
from critic.tiers.protocol import Reply
from critic.tiers.settings import LocalSettings


@dataclass(frozen=True)
class Local:
    settings: LocalSettings

    def problem(self) -> str | None:
        return None if self.settings.model else "No model is named. Set `model` under [critic.local]."

    def most(self, seconds: float, pictures: int, text: str) -> float:
        return 0.0

    def ask(self, question: Question) -> Reply:
        settings = self.settings
        content = [part for label, picture in self._pictures(question) for part in (_text(label), picture)]
        order = {
            "model": settings.model,
            "messages": [
                {"role": "system", "content": question.rubric},
                {"role": "user", "content": [*content, _text(question.text)]},
            ],
            "response_format": {"type": "json_schema", "json_schema": {"name": "verdict", "schema": question.schema}},
            "max_tokens": settings.max_output_tokens,
            "temperature": 0,
        }
        key = os.environ.get("ORCH_LOCAL_API_KEY", "").strip()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        url = f"{settings.url.rstrip('/')}/chat/completions"
        body = send("POST", url, settings.timeout_seconds, json=order, headers=headers)
        try:
            choice = json.loads(body)["choices"][0]
            text, finish = str(choice["message"].get("content") or ""), choice.get("finish_reason") or "stop"
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Fault(Cause.UNKNOWN, f"{url} did not answer with a chat completion") from None
        return Reply(text, 0.0, "" if finish == "stop" else f"the reply was cut off or blocked ({finish})")

    def _pictures(self, question: Question) -> list[tuple[str, dict[str, Any]]]:
        from PIL import Image

        from detectors.video import open_clip

        count, width = self.settings.frames, self.settings.frame_width
        pictures = [(label, Image.open(io.BytesIO(data)).convert("RGB")) for label, data in question.pictures]
        # Chosen by time, as a header's frame count can be missing or wrong.
        moments = [question.seconds * step / (count - 1) for step in range(count - 1)]
        chosen, frame = {}, None
        with open_clip(question.clip) as clip:
            for frame in clip.frames():
                if moments and frame.time >= moments[0]:
                    chosen[frame.index] = frame
                    moments.pop(0)
            if frame is None:
                raise Unfit("the clip has no frames")
            chosen[frame.index] = frame
            for shown in chosen.values():
                pictures.append((f"The take at {shown.time:.1f} seconds:", Image.fromarray(shown.bgr()[..., ::-1])))
        return [(label, _image(picture, width)) for label, picture in pictures]


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _image(picture: Any, width: int) -> dict[str, Any]:
    picture.thumbnail((width, picture.height))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
