"""The film's picture, encoded by the workers into the cache where assembly then finds it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path

from orchestrator.log import log
from orchestrator.media.ffmpeg import version
from orchestrator.post.cache import Cache
from orchestrator.post.conform import Format
from orchestrator.post.edit import Edit
from orchestrator.post.segments import Segment, SegmentEncoder, cut_into_segments, in_batches
from orchestrator.post.sources import Sources
from orchestrator.post.timeline import lay_out


def encode_ahead(edit: Edit, cache_folder: Path, farm: Executor, progress: Callable[[int, int], None]) -> None:
    """Whatever the workers leave undone, assembly encodes itself."""
    timeline, cache = lay_out(edit), Cache(cache_folder)
    film, bare = Format(edit.width, edit.height, timeline.rate), edit.model_copy(update={"events": ()})
    wanted = {segment.key: segment for segment in cut_into_segments(edit, timeline) if segment.key not in cache}
    jobs = [
        farm.submit(encode_batch, bare, film, cache_folder, batch, version())
        for batch in in_batches(list(wanted.values()), film)
    ]
    for done, job in enumerate(as_completed(jobs), 1):
        job.result()
        progress(done, len(jobs))
    if declined := sum(not job.result() for job in jobs):
        log.warning(
            "Some workers have another ffmpeg than %s, so %d encodes are left to the driver", version(), declined
        )


def encode_batch(edit: Edit, film: Format, cache_folder: Path, batch: Sequence[Segment], ffmpeg: str) -> bool:
    """The pieces of a film share one header, so they must all come from one build of the encoder."""
    if version() != ffmpeg:
        return False
    SegmentEncoder(edit, film, Sources(edit.root), Cache(cache_folder), threads=1).encode(batch)
    return True
