"""Each shot's voices and their files. A voice is made if its file is there, whichever shot asked for it."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.graph.plan import Plan, Step
from orchestrator.media.recording import sound_seconds
from orchestrator.post.edit import Edit, Voice
from orchestrator.post.voices import held_for_voices
from orchestrator.production.ready_made import Originals, is_picture
from orchestrator.project import Project
from orchestrator.show.cast import Cast
from orchestrator.show.shot import Shot
from orchestrator.voices.lines import VoiceLine, dubbed_lines, narration_of


@dataclass(frozen=True)
class ShotVoice:
    step: Step
    line: VoiceLine
    #: Where its sound is, or will be. None if it is only subtitled.
    file: str | None = None
    #: None unless the file can be played. `fault` then says why.
    seconds: float | None = None
    fault: str = ""


def shot_voices(project: Project, plan: Plan) -> Iterator[ShotVoice]:
    """In the list's order. A shot that is left out of the film has none."""
    settings, cast, originals = project.settings.voices, Cast(project.settings.characters), Originals(project, plan)
    for step in plan.steps:
        if step.skipped:
            continue
        for line in narration_of(step.shot, settings):
            yield _found(project, step, line, step)
        original = _original(step, originals)
        source = step if step.shot.lines or step.shot.audio == "silent" else original
        if source.shot.lines and _is_dubbed(source.shot, original.shot):
            for line in dubbed_lines(source.shot, original.resolved.anchor.key, cast, settings):
                yield _found(project, step, line, source)


def with_voices(project: Project, plan: Plan, edit: Edit) -> Edit:
    """The edit with its narration, dubbed lines and subtitles, and with the holds that let each voice finish."""
    voices: dict[str, list[ShotVoice]] = {}
    for voice in shot_voices(project, plan):
        voices.setdefault(voice.step.id, []).append(voice)
    steps, originals, events = {step.id: step for step in plan.steps}, Originals(project, plan), []
    for event in edit.events:
        shot = steps[event.shot].shot
        update = _subtitle_fields(shot, _original(steps[event.shot], originals).shot)
        if event.shot in voices:
            update |= _voice_fields(project, voices[event.shot])
        events.append(event.model_copy(update=update) if update else event)
    language = project.settings.show.speech_language
    return held_for_voices(edit.model_copy(update={"events": tuple(events), "speech_language": language}))


def _original(step: Step, originals: Originals) -> Step:
    try:
        return originals.of(step) if step.shot.reuse else step
    except ValueError:  # The edit's checks say what is wrong with it.
        return step


def _is_dubbed(shot: Shot, original: Shot) -> bool:
    """Whether the picture cannot say the shot's lines itself. `original` is the shot that has that picture."""
    if shot.audio == "silent":
        return True
    if original is not shot:
        return not original.lines or _is_dubbed(original, original)
    if shot.footage and not is_picture(shot.footage):
        return all(line.file for line in shot.lines)
    return shot.is_ready_made


def _subtitle_fields(shot: Shot, original: Shot) -> dict[str, object]:
    """A shot that is used again brings its words, unless it has its own or is silenced."""
    subtitle, fields = shot.subtitle, dict[str, object]()
    if original is not shot and not shot.lines:
        if shot.audio == "silent":
            fields["dialogue"] = ""
        elif subtitle is None and not (shot.narration or original.narration):
            subtitle = original.subtitle
    return fields if subtitle is None else fields | {"subtitle": subtitle}


def _found(project: Project, step: Step, line: VoiceLine, source: Step) -> ShotVoice:
    """`source` is the shot in which the line is written."""
    file = line.recording
    if line.needs_engine:
        decisions = (*source.history.decisions, *step.history.decisions)
        retakes = [decision.voices[line.key] for decision in decisions if line.key in decision.voices]
        file = project.layout.voice(line.file_name(retakes[-1] if retakes else 1))
    if file is None:
        return ShotVoice(step, line)
    try:
        return ShotVoice(step, line, file, sound_seconds(project.root / file))
    except ValueError as error:
        return ShotVoice(step, line, file, fault=str(error))


def _voice_fields(project: Project, voices: list[ShotVoice]) -> dict[str, object]:
    heard = tuple(_as_heard(project, voice) for voice in voices if voice.file)
    unheard = [voice.line for voice in voices if not voice.file]
    update: dict[str, object] = {"voices": heard, "narration": "".join(line.text for line in unheard if line.narration)}
    if any(not voice.narration for voice in heard):
        update["dialogue"] = "\n".join(line.text for line in unheard if not line.narration)
    return update


def _as_heard(project: Project, voice: ShotVoice) -> Voice:
    line, file = voice.line, voice.file if voice.seconds else None
    return Voice(
        text=line.text,
        narration=line.narration,
        at=line.at,
        file=file,
        seconds=voice.seconds or line.estimated_seconds,
        signature=(file and project.fingerprints.digest(file)) or "",
    )
