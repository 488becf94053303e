"""The film's picture in pieces that are encoded apart and joined without another encode: a shot, or a dissolve."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import ffmpeg
from PIL import Image

from detectors.video import UnreadableMedia
from orchestrator.errors import InputError
from orchestrator.media.ffmpeg import FfmpegError, Stream, run, target, version
from orchestrator.media.lettering import letter
from orchestrator.post.cache import Cache, identity, key_of
from orchestrator.post.conform import Format, conformed, conformed_still
from orchestrator.post.edit import Edit, Event
from orchestrator.post.mux import count_frames
from orchestrator.post.sources import Sources
from orchestrator.post.timeline import Timeline

#: Starting ffmpeg takes as long as encoding a small segment, so small ones share a process, up to these limits.
_BATCH_SEGMENTS = 8
_BATCH_PIXELS = 1280 * 720 * 48


@dataclass(frozen=True)
class Segment:
    key: str
    #: One event, or the two of a dissolve, each with the frame of its clip at which the segment opens.
    layers: tuple[tuple[Event, int], ...]
    frames: int
    fade_in: int
    fade_out: int


def cut_into_segments(edit: Edit, timeline: Timeline) -> list[Segment]:
    """A key leaves out the segment's place in the film, so a shot that only moves is not encoded again."""
    film = (edit.width, edit.height, timeline.rate, edit.settings.crf, edit.settings.preset, version())

    def segment(layers: tuple[tuple[Event, int], ...], frames: int, fade_in: int = 0, fade_out: int = 0) -> Segment:
        shown = [(identity(edit.root, event), first) for event, first in layers]
        return Segment(key_of("picture", film, shown, frames, fade_in, fade_out), layers, frames, fade_in, fade_out)

    segments = []
    for index, placed in enumerate(timeline.placements):
        if overlap := placed.dissolve_in:
            before = timeline.placements[index - 1]
            leaving = (before.event, before.skip + before.frames - overlap)
            segments.append(segment((leaving, (placed.event, placed.skip)), overlap))
        alone = placed.frames - overlap - placed.dissolve_out
        segments.append(segment(((placed.event, placed.skip + overlap),), alone, placed.fade_in, placed.fade_out))
    return segments


def in_batches(segments: Sequence[Segment], film: Format) -> Iterator[list[Segment]]:
    batch: list[Segment] = []
    pixels = 0
    for segment in segments:
        clips = [event.result for event, _ in segment.layers if event.result]
        cost = max(segment.frames * film.width * film.height, sum(c.frames * c.width * c.height for c in clips))
        if batch and (len(batch) == _BATCH_SEGMENTS or pixels + cost > _BATCH_PIXELS):
            yield batch
            batch, pixels = [], 0
        batch.append(segment)
        pixels += cost
    if batch:
        yield batch


@dataclass(frozen=True)
class SegmentEncoder:
    edit: Edit
    film: Format
    sources: Sources
    cache: Cache
    threads: int

    def encode(self, batch: Sequence[Segment]) -> None:
        try:
            self._encode_together(batch)
        except (FfmpegError, UnreadableMedia) as error:
            if len(batch) == 1:
                shots = " and ".join(self._named(event) for event, _ in batch[0].layers)
                raise InputError(
                    f"{shots} could not be encoded for the film: {error}. "
                    "Check that the clip plays and that the disk has room, then render again."
                ) from error
            # One at a time finds the shot to blame, and keeps the work on the others.
            for segment in batch:
                self.encode([segment])

    def _encode_together(self, batch: Sequence[Segment]) -> None:
        with ExitStack() as stack:
            slates = Path(stack.enter_context(TemporaryDirectory()))
            drafts = [stack.enter_context(self.cache.making(segment.key, ".mp4")) for segment in batch]
            outputs = [
                self._picture(segment, slates).output(target(draft), **self._options(segment))
                for segment, draft in zip(batch, drafts, strict=True)
            ]
            run(ffmpeg.merge_outputs(*outputs))
            for segment, draft in zip(batch, drafts, strict=True):
                if (frames := count_frames(draft)) != segment.frames:
                    raise FfmpegError(f"it gave {frames} frames of {segment.frames}")

    def _picture(self, segment: Segment, slates: Path) -> Stream:
        # ffmpeg 5.1 does not blend the last frame of a dissolve's inputs, so each has one to spare.
        frames = segment.frames + 1
        picture, *entering = (self._layer(event, first, frames, slates) for event, first in segment.layers)
        if entering:
            seconds = float(segment.frames / self.film.rate)
            picture = ffmpeg.filter([picture, *entering], "xfade", duration=f"{seconds:.6f}", offset=0)
        if segment.fade_in:
            picture = picture.filter("fade", "in", start_frame=0, nb_frames=segment.fade_in)
        if segment.fade_out:
            # The filter reaches black one frame after its span, and the shot's last frame must be black.
            start = segment.frames - segment.fade_out - 1
            picture = picture.filter("fade", "out", start_frame=start, nb_frames=segment.fade_out)
        return picture

    def _layer(self, event: Event, first: int, frames: int, slates: Path) -> Stream:
        if event.result:
            picture = conformed(self.sources[event.result.clip], self.film)
        else:
            picture = conformed_still(self._slate(event, slates), self.film)
        # A change of rate can leave a clip a frame short of its place; its last frame then stays up.
        picture = picture.filter("tpad", stop=first + frames, stop_mode="clone")
        picture = picture.trim(start_frame=first, end_frame=first + frames).setpts("PTS-STARTPTS")
        return picture.filter("fps", str(self.film.rate))

    def _slate(self, event: Event, folder: Path) -> Path:
        width, height = self.film.width, self.film.height
        slate = Image.new("RGB", (width, height), (40, 42, 48))
        unit = min(width / 16, height / 9)
        left, right = width * 0.08, width * 0.92
        letter(slate, event.shot, (left, height * 0.12, right, height * 0.3), round(unit * 0.6), (240, 204, 140))
        letter(slate, event.slate, (left, height * 0.32, right, height * 0.88), round(unit * 0.42))
        path = folder / f"{key_of(event.shot, event.slate)}.png"
        slate.save(path, compress_level=1)
        return path

    def _options(self, segment: Segment) -> dict[str, object]:
        """One header serves the whole film, so nothing that x264 writes in it may follow the clip."""
        return {
            "vcodec": "libx264",
            "preset": self.edit.settings.preset,
            "crf": self.edit.settings.crf,
            "x264-params": "stitchable=1:chromaloc=0",
            "threads": self.threads,
            "r": str(self.film.rate),
            "frames:v": segment.frames,
            "pix_fmt": "yuv420p",
            "colorspace": "bt709",
            "color_primaries": "bt709",
            "color_trc": "bt709",
            "color_range": "tv",
            "map_metadata": -1,
            "map_chapters": -1,
        }

    def _named(self, event: Event) -> str:
        return f"{event.shot} ({event.result.clip})" if event.result else f"The slate for {event.shot}"
