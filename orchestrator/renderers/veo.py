"""Veo, on Vertex."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, PositiveInt

from critic.services.calls import Cause, Fault, call, is_block, picture_type, redact
from critic.services.google_client import VERTEX_ADDRESS, address, address_problem, vertex_client, vertex_problem
from orchestrator.renderers.direction import direct, exclusions, name_portraits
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

if TYPE_CHECKING:
    from google.genai import types

_MODEL = "veo-3.1-generate-001"
#: With sound, which costs more.
_PRICES = {"720p": 0.40, "1080p": 0.40, "4k": 0.60}


class VeoOptions(RemoteOptions):
    model: str = Field(_MODEL, min_length=1)
    """The video model."""
    project: str | None = None
    """The Google Cloud project that pays. By default GOOGLE_CLOUD_PROJECT."""
    location: str = Field("us-central1", pattern=r"^[a-z0-9-]+$")
    """The region."""
    resolution: Literal["720p", "1080p", "4k"] = "720p"
    """Only the standard model makes 4k."""
    price_per_second: float | None = Field(None, ge=0)
    """US dollars. The default model has a list price, with sound: 0.40, or 0.60 at 4k."""
    lengths: tuple[PositiveInt, ...] = Field((4, 6, 8), min_length=1)
    """The lengths that the model makes, in seconds."""
    shapes: tuple[tuple[PositiveInt, PositiveInt], ...] = Field(((16, 9), (9, 16)), min_length=1)
    """The shapes that the model makes."""
    max_references: int = Field(3, ge=0)
    """The most portraits that one call takes; set 0 for Veo Lite. They never go with a start frame."""
    reference_lengths: tuple[PositiveInt, ...] = (8,)
    """The lengths at which the model takes portraits."""


class VeoJob(Job):
    """Its id is the operation's full name, which includes the model."""

    project: str | None = None
    location: str


class Veo:
    options: ClassVar[type[Options]] = VeoOptions

    def __init__(self, options: VeoOptions, stage: Stage) -> None:
        self._options = options
        self._stage = stage
        self._collecting = Collector("Veo")
        price = options.price_per_second
        if price is None and options.model == _MODEL:
            price = _PRICES[options.resolution]
        self.terms = Terms(
            model=options.model,
            price_per_second=price or 0.0,
            priced=price is not None,
            service="Google Cloud (Vertex)",
            lengths=options.lengths,
            shapes=options.shapes,
            hosted=True,
            stills="gemini_image",
            poll_seconds=options.poll_seconds,
            patience_seconds=options.patience_seconds,
        )

    @property
    def _project(self) -> str | None:
        return self._options.project or os.environ.get("GOOGLE_CLOUD_PROJECT") or None

    def problems(self) -> list[str]:
        access = [vertex_problem(self._project), address_problem(VERTEX_ADDRESS)]
        return [*filter(None, access), *price_problems(self.terms, "price_per_second")]

    def warm_up(self) -> None:
        with suppress(Fault):  # `submit` reports it
            vertex_client(self._project, self._options.location, address(VERTEX_ADDRESS), self._options.timeout_seconds)

    def submit(self, request: Request) -> str:
        options, url = self._options, address(VERTEX_ADDRESS)
        source, config = self._order(request)
        with submitting("Veo"):
            client = vertex_client(self._project, options.location, url, options.timeout_seconds)
            operation = call(
                lambda: client.models.generate_videos(model=options.model, source=source, config=config),
                options.timeout_seconds,
            )
        if not operation.name:
            raise Lost("Veo answered the order with no job id.")
        return str(VeoJob(id=operation.name, address=url, project=self._project, location=options.location))

    def poll(self, job: str) -> bool:
        with self._collecting(job, "poll"):
            return self._video(VeoJob.read(job)) is not None

    def fetch(self, job: str, destination: Path) -> None:
        with self._collecting(job, "fetch"):
            data = self._video(VeoJob.read(job))
        if data is None:
            raise Fault(Cause.UNKNOWN, "the video is not ready")
        destination.write_bytes(data)

    def _order(self, request: Request) -> tuple[types.GenerateVideosSource, types.GenerateVideosConfig]:
        from google.genai import types

        def image(path: Path) -> types.Image:
            data = read_picture(path)
            return types.Image(image_bytes=data, mime_type=picture_type(data))

        options = self._options
        wanted = request.start_frame is None and request.duration in options.reference_lengths
        portraits = request.portraits[: options.max_references] if wanted else ()
        asset = types.VideoGenerationReferenceType.ASSET
        references = [types.VideoGenerationReferenceImage(image=image(p), reference_type=asset) for _, p in portraits]
        source = types.GenerateVideosSource(
            prompt=f"{direct(request)}\n\n{name_portraits(portraits)}".rstrip(),
            image=image(request.start_frame) if request.start_frame else None,
        )
        return source, types.GenerateVideosConfig(
            number_of_videos=1,
            aspect_ratio=legal_shape(request, self.terms, self._stage),
            duration_seconds=round(request.duration),
            resolution=options.resolution,
            seed=request.seed % 2**31,
            negative_prompt=", ".join(exclusions(request)) or None,
            generate_audio=request.audio != "silent",
            reference_images=references or None,
        )

    def _video(self, job: VeoJob) -> bytes | None:
        """None while the job runs."""
        from google.genai import types

        seconds = self._options.timeout_seconds
        client = vertex_client(job.project, job.location, job.address, seconds)
        handle = types.GenerateVideosOperation.model_validate({"name": job.id})
        operation = call(lambda: client.operations.get(handle), seconds)
        if not operation.done:
            return None
        if operation.error:
            said = str(operation.error.get("message", operation.error))
            if is_block(said):
                raise Refused(redact(f"Veo refused the shot: {said}"))
            raise Failed(redact(f"Veo failed: {said}"))
        response: Any = operation.response or types.GenerateVideosResponse()
        video = response.generated_videos[0].video if response.generated_videos else None
        if video and video.video_bytes:
            return bytes(video.video_bytes)
        if video and video.uri:
            raise Failed(redact(f"Veo left the video at {video.uri}. Download it and use `orch add`."), again=False)
        if response.rai_media_filtered_count or response.rai_media_filtered_reasons:
            said = "; ".join(response.rai_media_filtered_reasons or ["it gave no reason"])
            raise Refused(redact(f"Veo refused the shot: {said}"))
        raise Failed("Veo ended the job with no video, and gave no reason.")
