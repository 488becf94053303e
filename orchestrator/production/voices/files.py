"""Each shot's voices and their files. A voice is made if its file is there, whichever shot asked for it."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.graph.plan import Plan, Step
from orchestrator.media.recording import sound_seconds
from orchestrator.post.edit import Edit, Event, Voice
from orchestrator.post.voices import held_for_voices
from orchestrator.project import Project
from orchestrator.show.cast import Cast
from orchestrator.show.pictures import SUFFIXES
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
    settings, cast = project.settings.voices, Cast(project.settings.characters)
    for step in plan.steps:
        if step.skipped:
            continue
        for line in narration_of(step.shot, settings):
            yield _found(project, step, line, step)
        source = step
        if source.shot.lines and _is_dubbed(source.shot):
            for line in dubbed_lines(source.shot, source.resolved.anchor.key, cast, settings):
                yield _found(project, step, line, source)


def with_voices(project: Project, plan: Plan, edit: Edit) -> Edit:
    """The edit with its narration, dubbed lines and subtitles, and with the holds that let each voice finish."""
    by_shot: dict[str, list[ShotVoice]] = {}
    for voice in shot_voices(project, plan):
        by_shot.setdefault(voice.step.id, []).append(voice)
    subtitles = {step.id: step.shot.subtitle for step in plan.steps if step.shot.subtitle is not None}
    events = tuple(
        _voiced(project, event.model_copy(update={"subtitle": subtitles.get(event.shot)}), by_shot.get(event.shot, []))
        if event.shot in by_shot or event.shot in subtitles
        else event
        for event in edit.events
    )
    language = project.settings.show.speech_language
    return held_for_voices(edit.model_copy(update={"events": events, "speech_language": language}))


def _is_dubbed(shot: Shot) -> bool:
    """A take speaks for itself unless it is silent, and so does one's own clip unless a line has a recording."""
    if shot.audio == "silent":
        return True
    if shot.footage and not shot.footage.lower().endswith(tuple(SUFFIXES)):
        return all(line.file for line in shot.lines)
    return shot.is_ready_made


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


def _voiced(project: Project, event: Event, voices: list[ShotVoice]) -> Event:
    heard = tuple(_as_heard(project, voice) for voice in voices if voice.file)
    unheard = [voice.line for voice in voices if not voice.file]
    update: dict[str, object] = {"voices": heard, "narration": "".join(line.text for line in unheard if line.narration)}
    if any(not voice.narration for voice in heard):
        update["dialogue"] = "\n".join(line.text for line in unheard if not line.narration)
    return event.model_copy(update=update)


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
