"""The film's sound, from the clips and the music to one encoded track."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av

from detectors.video import UnreadableMedia
from orchestrator.errors import InputError
from orchestrator.post import pcm
from orchestrator.post.cache import Cache, file_state, identity, key_of
from orchestrator.post.edit import Edit
from orchestrator.post.master import SILENT, Levels, Mix, master, measure
from orchestrator.post.mix import mixed, music_levels, music_regions, sample_at, shot_regions, with_music
from orchestrator.post.pcm import RATE, Samples
from orchestrator.post.sources import Sources
from orchestrator.post.timeline import Placement, Timeline

_SHORTEST_MUSIC = RATE // 4


@dataclass(frozen=True)
class Soundtrack:
    edit: Edit
    timeline: Timeline
    sources: Sources
    cache: Cache
    #: Called between steps; it raises when the assembly has been given up.
    check_cancelled: Callable[[], None]

    def record(self, output: Path) -> Levels:
        total = sample_at(self.timeline.frames, self.timeline.rate)
        music = self._music(total)
        placements = self.timeline.placements
        regions = shot_regions(placements, [self._track(placed) for placed in placements], self.timeline.rate)

        def shots() -> Iterator[Samples]:
            for block in mixed(regions, total):
                self.check_cancelled()
                yield block

        return master(self._over(music, shots, total) if music else shots, self.edit.settings, output)

    def _track(self, placed: Placement) -> Path | None:
        self.check_cancelled()
        event = placed.event
        if event.result is None or event.muted:
            return None
        limit = sample_at(placed.skip + placed.frames + 1, self.timeline.rate)
        key = key_of("sound", identity(self.edit.root, event), limit)
        if key not in self.cache:
            try:
                clip = self.sources[event.result.clip]
                with self.cache.making(key, ".pcm") as draft:
                    pcm.extract(clip.path, draft, clip.start, limit)
            except (av.FFmpegError, UnreadableMedia) as error:
                raise InputError(
                    f"{event.shot} ({event.result.clip}) could not be read for the film: {error}. "
                    "Put the clip back as it was, or retake the shot."
                ) from error
        return self.cache[key]

    def _music(self, total: int) -> Path | None:
        if not (name := self.edit.settings.music):
            return None
        path = self.edit.root / name.replace("\\", "/")
        cure = "Name a sound file such as an MP3 or WAV as `music` in the [film] table of orch.toml, or remove the key."
        if not path.is_file():
            raise InputError(f"The music {path} is not a file. {cure}")
        # Whole minutes, so that a small change in the film's length decodes nothing again.
        limit = (total // (60 * RATE) + 1) * 60 * RATE
        key = key_of("music", file_state(path), limit)
        if key not in self.cache:
            try:
                with self.cache.making(key, ".pcm") as draft:
                    pcm.extract(path, draft, None, limit)
            except av.FFmpegError as error:
                raise InputError(f"The music {path} cannot be read: {error.strerror}. {cure}") from error
        if pcm.length(self.cache[key]) < _SHORTEST_MUSIC:
            raise InputError(f"The music {path} has less than a quarter of a second of sound. {cure}")
        return self.cache[key]

    def _over(self, music: Path, shots: Mix, total: int) -> Mix:
        settings, regions = self.edit.settings, music_regions(music, total)
        own, bed = measure(shots()).loudness, measure(mixed(regions, total)).loudness
        if bed < SILENT:
            return shots
        if own < SILENT:
            levels = music_levels(shots(), own, duck=0)
        else:
            levels = music_levels(shots(), own, settings.music_duck) * 10 ** ((own + settings.music_level - bed) / 20)

        def both() -> Iterable[Samples]:
            return with_music(shots(), regions, levels, total)

        return both
