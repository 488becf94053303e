"""From the plan and a person's decisions to the edit."""

from orchestrator.errors import InputError
from orchestrator.graph.plan import Plan, Step
from orchestrator.post.edit import Edit, Event
from orchestrator.production.voices.files import with_voices
from orchestrator.project import Project
from orchestrator.show.paths import inside_show, locate
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import Take


def build_edit(project: Project, plan: Plan, ledger: Ledger | None = None) -> Edit:
    """A shot that is not approved is a slate; given the ledger, an animatic of it stands in where there is one."""
    takes = sorted(ledger.takes, key=lambda take: take.ordered_at) if ledger else []
    animatics = {
        (take.shot, take.shot_key): take
        for take in takes
        if take.kind == "previs" and take.passed and project.fingerprints.exists(take.file)
    }
    show, film = project.settings.show, project.settings.film
    edit = Edit(
        root=project.root,
        episode=plan.episode,
        width=show.width,
        height=show.height,
        fps=show.fps,
        settings=film.model_copy(update={"music": music_of(project)}),
        events=tuple(_event(step, animatics.get((step.id, step.resolved.shot_key))) for step in plan.steps),
    )
    return with_voices(project, plan, edit)


def music_of(project: Project) -> str | None:
    typed = project.settings.film.music
    try:
        return locate(project.root, inside_show(typed, project.root)) if typed else None
    except ValueError as error:
        raise InputError(f"orch.toml: film.music: {error}.") from None


def _event(step: Step, animatic: Take | None) -> Event:
    shot = step.shot
    take = step.history.accepted if step.result else animatic
    return Event(
        shot=shot.id,
        scene=shot.place.scene,
        duration=shot.duration,
        result=step.result or (animatic.result if animatic else None),
        slate="" if take else shot.prompt,
        take=take.file if take else None,
        signature=step.clip_signature or (take.digest or "" if take else ""),
        continuous=bool(step.result and step.continues and step.parent and step.parent.result),
        transition_in=shot.transition_in,
        transition_out=shot.transition_out,
        dialogue=shot.dialogue,
        muted=shot.audio == "silent",
        previs=take is not None and take.kind == "previs",
    )
