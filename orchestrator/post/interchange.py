"""The edit as an OpenTimelineIO timeline, and as a CMX 3600 list written from one.

Every time is in frames at the film's rate. A dissolve's edit point is its first frame, as CMX has it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import opentimelineio as otio
from opentimelineio import schema
from opentimelineio.opentime import RationalTime, TimeRange

from orchestrator.errors import InputError
from orchestrator.post.edit import Edit, Event
from orchestrator.post.subtitles import one_line
from orchestrator.post.timeline import Placement, lay_out, nearest

#: OpenTimelineIO has no types.
Item = Any

_COLOURS = {"error": "RED", "warning": "YELLOW", "info": "BLUE"}
_MOST_EDL_EVENTS = 999
_VIDEO_CHANNEL = re.compile(r"^(\d{3}  \w+ +)V   ", re.MULTILINE)
#: The adapter repeats the outgoing shot's markers under a dissolve, where readers give them to the incoming one.
_OUTGOING_MARKERS = re.compile(r"^(\* LOC: .*\n)+(?=\* TO CLIP NAME:)", re.MULTILINE)
#: The adapter reads a dissolve's incoming file from a line of this form, and would otherwise take the outgoing one.
_INCOMING_FILE = re.compile(r"^\* TO CLIP: (.*)$", re.MULTILINE)


def to_otio(edit: Edit) -> str:
    laid_out = lay_out(edit)
    build = _Builder(edit, float(laid_out.rate))
    timeline = schema.Timeline(one_line(edit.episode), global_start_time=build.time(0))
    timeline.metadata["orch"] = {"format": 1, "width": edit.width, "height": edit.height}
    picture, sound = schema.Track("V1"), schema.Track("A1", kind=schema.TrackKind.Audio)
    for placed in laid_out.placements:
        frames = placed.frames - placed.dissolve_out
        clip = build.clip(placed, frames)
        clip.markers.extend(build.markers(placed, frames))
        picture.extend(list(build.with_transitions(placed, clip)))
        heard = build.clip(placed, frames) if _has_sound(placed.event) else build.gap(frames)
        heard.enabled = not placed.event.muted
        sound.extend(list(build.with_transitions(placed, heard)))
    timeline.tracks.append(picture)
    if any(map(_has_sound, edit.events)):
        timeline.tracks.append(sound)
    return str(otio.adapters.write_to_string(timeline, "otio_json"))


def to_edl(edit: Edit) -> str:
    laid_out = lay_out(edit)
    build = _Builder(edit, float(laid_out.rate))
    cure = "Export with --format otio, which has no such limit."
    if not RationalTime.is_smpte_timecode_rate(build.rate):
        raise InputError(f"An EDL counts in timecode, and {edit.episode}'s {edit.fps:g} fps has none. {cure}")
    events = sum(1 + bool(placed.fade_in) + bool(placed.fade_out) for placed in laid_out.placements)
    if events > _MOST_EDL_EVENTS:
        raise InputError(f"An EDL holds {_MOST_EDL_EVENTS} events, and {edit.episode} needs {events}. {cure}")
    track = schema.Track("V1")
    track.extend([item for placed in laid_out.placements for item in _edl_items(build, placed)])
    listed = otio.adapters.write_to_string(schema.Timeline(tracks=[track]), "cmx_3600", rate=build.rate, reelname_len=0)
    listed = _INCOMING_FILE.sub(r"\g<0>\n* OTIO REFERENCE TO: \1", _OUTGOING_MARKERS.sub("", listed))
    # The adapter writes picture only, and no word on how the frames are counted.
    if any(map(_has_sound, edit.events)):
        listed = _VIDEO_CHANNEL.sub(r"\1AA/V", listed)
    counting = "DROP FRAME" if ";" in build.time(0).to_timecode() else "NON-DROP FRAME"
    return f"TITLE: {one_line(edit.episode)}\nFCM: {counting}\n\n{listed}"


def _edl_items(build: "_Builder", placed: Placement) -> Iterator[Item]:
    """In CMX a fade is a dissolve with the reel BL, and editors find a file by the clip's name."""

    def black(frames: int) -> Item:
        reel = {"cmx_3600": {"reel": "BL"}}
        return schema.Clip("black", schema.GeneratorReference(generator_kind="black"), build.span(0, frames), reel)

    if placed.fade_in:
        yield black(0)
    if opening := placed.fade_in or placed.dissolve_in:
        yield build.dissolve(0, opening)
    frames = placed.frames - placed.dissolve_out - placed.fade_out
    clip = build.clip(placed, frames)
    clip.markers.extend(build.markers(placed, frames))
    clip.metadata["cmx_3600"] = {"reel": "AX"}
    if media := build.media(placed.event):
        clip.name = one_line(PurePosixPath(media.path).name)
    yield clip
    if placed.fade_out:
        yield build.dissolve(0, placed.fade_out)
        yield black(placed.fade_out)


def _has_sound(event: Event) -> bool:
    return event.result is not None and event.result.has_sound


@dataclass(frozen=True)
class _Media:
    """The file that an editor should cut, with the frames that it has before and after the finished clip."""

    path: str
    before: int = 0
    after: int = 0


@dataclass(frozen=True)
class _Builder:
    edit: Edit
    rate: float

    def time(self, frames: int) -> Item:
        return RationalTime(frames, self.rate)

    def span(self, start: int, frames: int) -> Item:
        return TimeRange(self.time(start), self.time(frames))

    def gap(self, frames: int) -> Item:
        return schema.Gap(source_range=self.span(0, frames))

    def dissolve(self, before: int, after: int) -> Item:
        kind = schema.TransitionTypes.SMPTE_Dissolve
        return schema.Transition(transition_type=kind, in_offset=self.time(before), out_offset=self.time(after))

    def with_transitions(self, placed: Placement, item: Item) -> Iterator[Item]:
        """A fade is a dissolve with an empty gap."""
        if placed.fade_in:
            yield self.gap(0)
        if opening := placed.fade_in or placed.dissolve_in:
            yield self.dissolve(0, opening)
        yield item
        if placed.fade_out:
            yield self.dissolve(placed.fade_out, 0)
            yield self.gap(0)

    def media(self, event: Event) -> _Media | None:
        """The untouched take where trims alone give the same picture, so that an editor can undo them."""
        if (result := event.result) is None:
            return None
        recipe = result.recipe
        if event.take and recipe.only_trims:
            return _Media(event.take, self._frames(event, recipe.trim_head), self._frames(event, recipe.trim_tail))
        return _Media(result.clip)

    def clip(self, placed: Placement, frames: int) -> Item:
        event = placed.event
        clip = schema.Clip(one_line(event.shot), source_range=self.span(0, frames))
        clip.metadata["orch"] = {"shot": event.shot, "scene": event.scene, "previs": event.previs}
        if media := self.media(event):
            whole = self.span(0, media.before + placed.skip + placed.frames + media.after)
            clip.media_reference = schema.ExternalReference((self.edit.root / media.path).absolute().as_uri(), whole)
            clip.source_range = self.span(media.before + placed.skip, frames)
        return clip

    def markers(self, placed: Placement, frames: int) -> list[Item]:
        """Each stays within the `frames` that the clip has on the track, where an editor will see it."""
        event, media = placed.event, self.media(placed.event)

        def marker(words: str, colour: str, start: int = 0, end: int = 0) -> Item:
            first = min(max(start, placed.skip), placed.skip + frames - 1)
            length = max(1, min(end, placed.skip + frames) - first)
            return schema.Marker(one_line(words), self.span(first + (media.before if media else 0), length), colour)

        if (result := event.result) is None:
            return [marker(f"missing: {event.slate}", "RED")]
        markers = [
            marker(
                f"{finding.kind}: {finding.message}",
                _COLOURS[finding.severity],
                self._frames(event, finding.start_frame),
                self._frames(event, finding.end_frame + 1),
            )
            for finding in (result.verdict.shot.findings if result.verdict.shot else ())
        ]
        if result.repairs:
            markers.append(marker(f"repaired: {', '.join(result.repairs)}", "GREEN"))
        if event.muted and result.has_sound:
            markers.append(marker("muted in the film", "BLUE"))
        return markers

    def _frames(self, event: Event, of_the_clip: int) -> int:
        own_rate = event.result.fps if event.result else 0
        return nearest(of_the_clip * self.rate / (own_rate or self.rate))
