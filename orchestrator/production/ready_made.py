"""What the rows that need no take stand for: one's own footage, and shots that are used again."""

from functools import lru_cache
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.graph.plan import Plan, Step
from orchestrator.post.edit import Clip
from orchestrator.project import Project
from orchestrator.show import pictures
from orchestrator.show.ids import parse_id


class Originals:
    """Follows `reuse` to the shot that has the picture. Each other episode is planned once."""

    def __init__(self, project: Project, plan: Plan) -> None:
        self._project = project
        self._plans = {plan.episode: plan}

    def of(self, step: Step) -> Step:
        """The step itself, unless it reuses another. Raises ValueError, with the cure, where that leads nowhere."""
        seen = [step]
        while step.shot.reuse and not step.shot.footage:
            step = self._find(step.shot.reuse)
            if step in seen:
                through = f", through {', '.join(other.id for other in seen[1:])}" if seen[1:] else ""
                raise ValueError(f"it reuses itself{through}. Name a shot that has a take or footage of its own.")
            seen.append(step)
        return step

    def _find(self, shot: str) -> Step:
        named = parse_id(shot)
        assert named is not None
        try:
            if named.episode not in self._plans:
                ledger = self._project.ledger(self._project.episode_named(shot))
                self._plans[named.episode] = self._project.plan(ledger)
            return self._plans[named.episode].step(shot)
        except InputError as error:
            raise ValueError(error.problems[0]) from None


def is_picture(footage: str) -> bool:
    return Path(footage).suffix.lower() in pictures.SUFFIXES


def footage_clip(root: Path, footage: str) -> Clip:
    """Raises ValueError, with the cause and the cure, unless a clip that plays is there."""
    try:
        status = (root / footage).stat()
    except OSError:
        raise ValueError("is missing. Put the file there or correct the path") from None
    return _probed(root, footage, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4096)
def _probed(root: Path, footage: str, size: int, changed: int) -> Clip:
    """`size` and `changed` only renew the cache."""
    from detectors.video import UnreadableMedia, open_clip, probe

    try:
        found = probe(root / footage)
        seconds = found.seconds
        if not seconds:
            with open_clip(root / footage) as clip:
                seconds = max(frame.time for frame in clip.frames()) + 1 / found.fps
    except UnreadableMedia:
        raise ValueError("cannot be played. Save it again as an H.264 MP4, or name another file") from None
    return Clip(
        path=footage, seconds=seconds, fps=found.fps, width=found.width, height=found.height, has_sound=found.has_sound
    )
