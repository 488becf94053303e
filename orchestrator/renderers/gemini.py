"""Gemini Omni, through the Interactions API."""

import base64
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveInt

from critic.services.calls import Cause, Fault, call, is_block, picture_type, redact
from critic.services.google_client import GEMINI_ADDRESS, address, gemini_client, gemini_problem
from orchestrator.renderers.direction import direct, name_portraits
from orchestrator.renderers.protocol import Failed, Lost, Options, Refused, Request, Stage, Terms
from orchestrator.renderers.remote import (
    Collector,
    Job,
    RemoteOptions,
    legal_shape,
    price_problems,
    read_picture,
    submitting,
)

_MODEL = "gemini-omni-1.2-flash"
_PRICES = {"360p": 0.023, "720p": 0.07, "1080p": 0.105, "4k": 0.21}
#: Any other status, known or not, means that the job may yet finish.
_ENDED = {
    "completed",
    "failed",
    "cancelled",
    "incomplete",
    "budget_exceeded",
    "requires_action",
    "requires_continuation",
}


class GeminiOptions(RemoteOptions):
    model: str = Field(_MODEL, min_length=1)
    """The video model."""
    resolution: Literal["360p", "720p", "1080p", "4k"] = "720p"
    """The top two are upscaled by the service."""
    price_per_second: float | None = Field(None, ge=0)
    """US dollars. The default model has a list price for each resolution: 0.07 at 720p."""
    lengths: tuple[PositiveInt, ...] = Field(tuple(range(3, 16)), min_length=1)
    """The lengths that the model makes, in seconds."""
    shapes: tuple[tuple[PositiveInt, PositiveInt], ...] = Field(((16, 9), (9, 16)), min_length=1)
    """The shapes that the model makes."""
    max_references: int = Field(6, ge=0)
    """The most portraits that one call takes."""
    portraits_with_start_frame: bool = False
    """Send portraits beside a start frame too. The service does not document that combination."""


class Gemini:
    options: ClassVar[type[Options]] = GeminiOptions

    def __init__(self, options: GeminiOptions, stage: Stage) -> None:
        self._options = options
        self._stage = stage
        self._collecting = Collector("Gemini")
        price = options.price_per_second
        if price is None and options.model == _MODEL:
            price = _PRICES[options.resolution]
        self.terms = Terms(
            model=options.model,
            price_per_second=price or 0.0,
            priced=price is not None,
            service="Google (the Gemini API)",
            lengths=options.lengths,
            shapes=options.shapes,
            hosted=True,
            stills="gemini_image",
            poll_seconds=options.poll_seconds,
            patience_seconds=options.patience_seconds,
        )

    def problems(self) -> list[str]:
        return [*filter(None, [gemini_problem()]), *price_problems(self.terms, "price_per_second")]

    def warm_up(self) -> None:
        with suppress(Fault):  # `submit` reports it
            _ = gemini_client(address(GEMINI_ADDRESS), self._options.timeout_seconds).interactions

    def submit(self, request: Request) -> str:
        order = self._order(request)
        url, seconds = address(GEMINI_ADDRESS), self._options.timeout_seconds
        with submitting("Gemini"):
            client = gemini_client(url, seconds)
            interaction = call(lambda: client.interactions.create(**order, timeout=seconds), seconds)
        if not interaction.id:
            raise Lost("Gemini answered the order with no job id.")
        return str(Job(id=interaction.id, address=url))

    def poll(self, job: str) -> bool:
        sent, seconds = Job.read(job), self._options.timeout_seconds
        with self._collecting(job, "poll"):
            video = self._video(sent)
            if video is None or video.data:
                return video is not None
            client = gemini_client(sent.address, seconds)
            try:
                state = call(lambda: client.files.get(name=_file_name(video.uri)).state, seconds)
            except Fault as fault:
                if fault.cause is Cause.NOT_FOUND:
                    return True  # only the download can tell that the video has gone
                raise
        if state == "FAILED":
            raise Failed("Gemini made the video, but could not prepare its file.")
        return state != "PROCESSING"

    def fetch(self, job: str, destination: Path) -> None:
        sent, seconds = Job.read(job), self._options.timeout_seconds
        with self._collecting(job, "fetch"):
            video = self._video(sent)
            if video is None:
                raise Fault(Cause.UNKNOWN, "the video is not ready")
            if video.data:
                data = base64.b64decode(video.data)
            else:
                client = gemini_client(sent.address, seconds)
                data = call(lambda: client.files.download(file=_file_name(video.uri)), seconds)
        destination.write_bytes(data)

    def _order(self, request: Request) -> dict[str, Any]:
        options = self._options
        shape = legal_shape(request, self.terms, self._stage)
        wanted = request.start_frame is None or options.portraits_with_start_frame
        portraits = request.portraits[: options.max_references] if wanted else ()
        pictures = [path for _, path in portraits]
        text = direct(request)
        if portraits:
            text += f"\n\n{name_portraits(portraits)}"
        config: dict[str, Any] = {"seed": request.seed % 2**31}
        if request.start_frame and portraits:
            pictures.append(request.start_frame)
            text += " The last picture is no reference: it is the first frame."
        elif request.start_frame:
            pictures.append(request.start_frame)
            config["video_config"] = {"task": "image_to_video"}
        elif portraits:
            config["video_config"] = {"task": "reference_to_video"}
        images = [
            {"type": "image", "data": base64.b64encode(data).decode(), "mime_type": picture_type(data)}
            for data in map(read_picture, pictures)
        ]
        return {
            "model": options.model,
            "background": True,
            "input": [*images, {"type": "text", "text": text}],
            "generation_config": config,
            "response_format": {
                "type": "video",
                "aspect_ratio": shape,
                "resolution": options.resolution,
                "duration": f"{request.duration:g}s",
                "delivery": "uri",
            },
        }

    def _video(self, job: Job) -> Any:
        """The finished video, with its `data` or its `uri`; None while the job runs."""
        seconds = self._options.timeout_seconds
        client = gemini_client(job.address, seconds)
        interaction: Any = call(lambda: client.interactions.get(job.id, timeout=seconds), seconds)
        if interaction.status not in _ENDED:
            return None
        video = interaction.output_video
        if video and (video.data or video.uri):
            return video
        errors = [*(interaction.errors or ()), *(getattr(step, "error", None) for step in interaction.steps or ())]
        said = "; ".join(dict.fromkeys(f"{error.message} ({error.code})" for error in errors if error))
        said = said or interaction.output_text or "it gave no reason"
        if is_block(said):
            raise Refused(redact(f"Gemini refused the shot: {said}"))
        reason = redact(f"Gemini ended the job as {interaction.status}, with no video: {said}")
        raise Failed(reason, again=interaction.status != "budget_exceeded")


def _file_name(uri: str) -> str:
    """The SDK would cut an address's id at its first hyphen, and refuses plain http."""
    if found := re.search(r"files/[\w-]+", uri):
        return found[0]
    raise Fault(Cause.UNKNOWN, f"the video is at {uri}, which is not a file of the Gemini API")
