"""Any OpenAI-compatible vision endpoint, such as Ollama or llama.cpp. It is shown frames, not the clip."""

import base64
import io
import json
import os
from dataclasses import dataclass
from typing import Any

from critic.opinion import Reply
from critic.question import Question, Unfit, Video
from critic.services.calls import Cause, Fault, send
from critic.tiers.settings import LocalSettings


@dataclass(frozen=True)
class Local:
    settings: LocalSettings
    hears = False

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

        pictures = [(label, Image.open(io.BytesIO(data)).convert("RGB")) for label, data in question.pictures]
        for video in question.videos:
            for seconds, bgr in _frames(video, max(2, self.settings.frames // len(question.videos))):
                pictures.append((f"{video.label} at {seconds:.1f} seconds:", Image.fromarray(bgr[..., ::-1])))
        return [(label, _image(picture, self.settings.frame_width)) for label, picture in pictures]


def _frames(video: Video, count: int) -> list[tuple[float, Any]]:
    from detectors.video import open_clip

    # Chosen by time, as a header's frame count can be missing or wrong.
    moments = [video.seconds * step / (count - 1) for step in range(count - 1)]
    chosen, frame = {}, None
    with open_clip(video.path) as clip:
        for frame in clip.frames():
            if moments and frame.time >= moments[0]:
                chosen[frame.index] = frame
                moments.pop(0)
        if frame is None:
            raise Unfit("the clip has no frames")
        chosen[frame.index] = frame
        return [(shown.time, shown.bgr()) for shown in chosen.values()]


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _image(picture: Any, width: int) -> dict[str, Any]:
    picture.thumbnail((width, picture.height))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
