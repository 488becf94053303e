"""From the edit to the film."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from orchestrator.graph.keys import signature
from orchestrator.graph.plan import Plan
from orchestrator.log import log
from orchestrator.post.edit import Edit, same_shape
from orchestrator.production.edit import build_edit
from orchestrator.production.outputs import Outputs, move_aside
from orchestrator.project import Project
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import Film


def current_film(project: Project, plan: Plan, ledger: Ledger) -> str | None:
    """The film's path, if it is complete and shows the plan as it stands."""
    film = ledger.film() if plan.complete else None
    if film is None or film.signature != _signature(project, build_edit(project, plan)):
        return None
    return film.file if _is_as_assembled(project, ledger, film.file) else None


def make_film(project: Project, plan: Plan, ledger: Ledger, progress: Callable[[int, int], None]) -> str:
    """The film of a complete plan, or else a draft."""
    if film := current_film(project, plan, ledger):
        return film
    from orchestrator.post.assemble import assemble

    edit = build_edit(project, plan, None if plan.complete else ledger)
    complete = plan.complete and not edit.lacks_voices
    # Previsualisation never replaces a film of real takes.
    previs_beside_real = any(step.previs for step in plan.steps) and any(
        take.kind == "video" and take.digest for take in ledger.takes
    )
    film = project.layout.film(plan.episode, "_draft" if not complete else "_animatic" if previs_beside_real else "")
    cache = project.root / project.layout.assembly(film)
    assembled = assemble(edit, project.root / film, cache, progress, partial(_make_way, project, ledger, film, edit))
    Outputs(project.root).record(project.root / film, "film", project.fingerprints.digest(film))
    project.fingerprints.save()
    for note in assembled.notes:
        log.warning("%s", note)
    log.debug("Assembled %s: %d frames", film, assembled.frames)
    if complete:
        ledger.save_film(
            Film(signature=_signature(project, edit), file=film, size=(project.root / film).stat().st_size)
        )
    return film


def _is_as_assembled(project: Project, ledger: Ledger, film: str) -> bool:
    path = project.root / film
    if not path.is_file():
        return False
    if output := Outputs(project.root).recorded(path):
        return output.kind == "film" and output.digest == project.fingerprints.digest(film)
    # The first release recorded only a film's size.
    known = ledger.film()
    return known is not None and (known.file, known.size) == (film, path.stat().st_size)


def _make_way(project: Project, ledger: Ledger, film: str, edit: Edit) -> None:
    """Moves the file under the film's name aside, unless it is an earlier film of the same shape."""
    from detectors.video import UnreadableMedia, probe

    path = project.root / film
    if not project.fingerprints.exists(film):
        return
    if not _is_as_assembled(project, ledger, film):
        log.warning("%s was not as orch wrote it, so it is kept as %s", film, move_aside(path, "kept").name)
        return
    with suppress(UnreadableMedia):
        old = probe(path)
        if not same_shape((old.width, old.height), (edit.width, edit.height)):
            log.warning(
                "The show's shape has changed, so the earlier film is kept as %s. To have both shapes, "
                "put `size` back and run `orch export %s --format mp4 --shape 9:16`",
                move_aside(path, f"{old.width}x{old.height}").name,
                edit.episode,
            )


def _signature(project: Project, edit: Edit) -> str:
    """Defaults are left out, so that a setting added by a later release does not outdate every film."""
    skipped = {"root": True, "events": {"__all__": {"result", "take"}}}
    music = edit.settings.music and project.fingerprints.digest(edit.settings.music)
    return signature(edit.model_dump(mode="json", exclude=skipped, exclude_defaults=True), music)  # type: ignore[arg-type]
