"""The film's picture, encoded by the workers into the cache where assembly then finds it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path

from orchestrator.log import log
from orchestrator.media.ffmpeg import version
from orchestrator.post.conform import Format
from orchestrator.post.edit import Edit
from orchestrator.post.footage import Footage
from orchestrator.post.segments import Segment, SegmentEncoder, cut_into_segments, in_batches
from orchestrator.post.timeline import lay_out
from orchestrator.post.workprint import Workprint


def encode_ahead(edit: Edit, cache: Path, farm: Executor, progress: Callable[[int, int], None]) -> None:
    """Whatever the workers leave undone, assembly encodes itself."""
    timeline, workprint = lay_out(edit), Workprint(cache)
    film, bare = Format(edit.width, edit.height, timeline.rate), edit.model_copy(update={"events": ()})
    wanted = {segment.key: segment for segment in cut_into_segments(edit, timeline) if segment.key not in workprint}
    jobs = [
        farm.submit(encode_batch, bare, film, cache, batch, version())
        for batch in in_batches(list(wanted.values()), film)
    ]
    for done, job in enumerate(as_completed(jobs), 1):
        job.result()
        progress(done, len(jobs))
    if declined := sum(not job.result() for job in jobs):
        log.warning(
            "Some workers have another ffmpeg than %s, so %d encodes are left to the driver", version(), declined
        )


def encode_batch(edit: Edit, film: Format, cache: Path, batch: Sequence[Segment], ffmpeg: str) -> bool:
    """The pieces of a film share one header, so they must all come from one build of the encoder."""
    if version() != ffmpeg:
        return False
    SegmentEncoder(edit, film, Footage(edit.root), Workprint(cache), threads=1).encode(batch)
    return True
