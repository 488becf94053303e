"""From a planned shot to what its renderer is asked for."""

from orchestrator.graph.plan import Step
from orchestrator.project import Project
from orchestrator.renderers.protocol import Request
from orchestrator.show import pictures
from orchestrator.show.pictures import Picture
from orchestrator.store.records import Take


def request_for(project: Project, step: Step, take: Take, folder: str) -> Request:
    shot, root = step.shot, project.root
    opener = step
    while opener.parent:
        opener = opener.parent
    start = None if take.kind == "still" else start_picture(project, step)
    opening = start_picture(project, opener) if step.parent and take.kind == "previs" else None
    return Request(
        shot_id=shot.id,
        take=take.number,
        take_type=step.resolved.take_type.value,
        prompt=take.prompt,
        duration=take.duration,
        seed=take.seed,
        start_frame=root / start if start else None,
        opening_frame=root / opening if opening else None,
        folder=root / folder,
        portraits=tuple((name, root / reference(project, picture)) for name, picture in step.resolved.portraits),
        dialogue=shot.dialogue,
        audio=shot.audio,
        allow=step.allow,
        expected_text=shot.expected_text,
        notes=take.notes,
    )


def start_picture(project: Project, step: Step) -> str | None:
    """The tail as it is, or the start frame fitted to the show."""
    if step.parent:
        return step.start_frame
    picture = project.fingerprints.picture(step.still.file) if step.still else step.resolved.picture
    if picture is None:
        return None
    show = project.settings.show
    path = project.layout.fitted(picture.digest, show.size)
    if not project.fingerprints.exists(path):
        pictures.fit(project.root / picture.path, project.root / path, show.width, show.height)
    return path


def reference(project: Project, portrait: Picture) -> str:
    path = project.layout.fitted(portrait.digest, "reference")
    if not project.fingerprints.exists(path):
        pictures.copy_for_reference(project.root / portrait.path, project.root / path)
    return path
