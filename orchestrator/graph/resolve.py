"""The shot graph: each shot's anchor, take type and start frame, from what is written alone."""

from dataclasses import dataclass
from typing import Literal

from orchestrator.graph.anchor import Anchor, Ownership, Remark, find_anchor
from orchestrator.graph.bible import BiblePicture, ShotBible, bible_for
from orchestrator.graph.keys import shot_key, still_key
from orchestrator.graph.start_frame import Safeguard
from orchestrator.show.cast import NOBODY
from orchestrator.show.episode import Episode
from orchestrator.show.pictures import Picture
from orchestrator.show.shot import Shot, TakeType

Source = Literal["tail", "keyframe", "portrait", "none"]


@dataclass(frozen=True)
class ResolvedShot:
    shot: Shot
    anchor: Anchor
    take_type: TakeType
    #: Why it is of that type.
    why: str
    source: Source
    #: What a cut starts from.
    picture: Picture | None
    #: The anchor's.
    portrait: Picture | None
    #: Everyone in the shot who has one, by name, the anchor first.
    portraits: tuple[tuple[str, Picture], ...]
    #: For a cut with no prepared picture: the keyframe prompt from which a still can be made, and that still's key.
    still_prompt: str
    still_key: str | None
    shot_key: str
    remarks: tuple[Remark, ...]
    bible: ShotBible
    #: The shot's own `end_frame`, if it has passed the safeguard.
    end_frame: Picture | None
    #: Whether the film has music of its own.
    scored: bool

    @property
    def continuous(self) -> bool:
        return self.take_type is TakeType.CONTINUOUS_TAKE


def resolve(episode: Episode) -> list[ResolvedShot]:
    """In film order. A continuous take always follows the setup just before it."""
    ownership = Ownership(episode)
    resolved_shots: list[ResolvedShot] = []
    for shot in episode.shots:
        same_scene = resolved_shots and resolved_shots[-1].shot.place.order[0] == shot.place.order[0]
        resolved_shots.append(_resolve_shot(shot, resolved_shots[-1] if same_scene else None, episode, ownership))
    return resolved_shots


def _resolve_shot(shot: Shot, previous: ResolvedShot | None, episode: Episode, ownership: Ownership) -> ResolvedShot:
    keyframe = episode.keyframes.get(shot.place.order)
    scene = None if previous else episode.keyframes.get((shot.place.order[0], -1, ""))
    anchor = find_anchor(shot, keyframe, scene, episode, ownership)
    take_type, why, remarks = _classify(shot, anchor, previous, episode)
    if scene and scene.character and episode.cast.find(scene.character) not in (anchor.key, NOBODY):
        scene = None  # its picture is of someone else, and the disagreement has been remarked on
    entries = [entry for entry in (shot, keyframe, scene) if entry]

    guard = Safeguard(shot.id, anchor.key or NOBODY, episode, ownership)
    references = [entry.asset_ref for entry in entries] if anchor.key else []
    portrait = guard.portrait(*references)
    prepared = guard.prepared(*(entry.start_frame for entry in entries if anchor.key)) or guard.place(*references)
    others = [(key, own[0]) for key in anchor.people[1:] if (own := ownership.portraits[key])]
    faces = [(anchor.people[0], portrait), *others] if portrait else others

    source: Source = "keyframe" if prepared else "portrait" if portrait else "none"
    picture, still_prompt = prepared or portrait, ""
    if take_type is TakeType.CONTINUOUS_TAKE:
        source, picture = "tail", None
        if prepared:
            message = (
                f"continues the shot before, so {prepared.path} is not used. Set take_type CINEMATIC_CUT to use it."
            )
            remarks.append(Remark(shot.id, "unused", message))
    elif not prepared:
        still_prompt = next((entry.prompt for entry in entries[1:] if entry.prompt), "")
    bible = bible_for(shot, anchor.people, episode, guard)
    # A sheet stays in the key, so that a take that was once made from it is still found.
    key = shot_key(shot, picture, portrait)
    if picture and guard.is_sheet(picture, shot.allow):
        name = episode.cast.name(anchor.people[0]) if anchor.people else "the subject"
        bible = bible.with_picture(BiblePicture("sheet", name, picture))
        picture = guard.instead_of_sheet(picture, portrait)
        source = "portrait" if picture else "none"
        still_prompt = next((entry.prompt for entry in entries[1:] if entry.prompt), "")
    end_frame = guard.end_frame(shot, anchor.people)
    return ResolvedShot(
        shot=shot,
        anchor=anchor,
        take_type=take_type,
        why=why,
        source=source,
        picture=picture,
        portrait=portrait,
        portraits=tuple((episode.cast.name(key), face) for key, face in faces),
        still_prompt=still_prompt,
        still_key=still_key(still_prompt, [portrait] if portrait else []) if still_prompt else None,
        shot_key=key,
        remarks=(*anchor.remarks, *guard.remarks, *remarks),
        bible=bible,
        end_frame=end_frame,
        scored=episode.scored,
    )


def _classify(
    shot: Shot, anchor: Anchor, previous: ResolvedShot | None, episode: Episode
) -> tuple[TakeType, str, list[Remark]]:
    wanted_chain = shot.take_type is TakeType.CONTINUOUS_TAKE
    if previous is None:
        why = "opens the scene"
    elif anchor.key is None:
        why = "has no clear anchor"
    elif anchor.key == NOBODY:
        why = "is scenery"
    elif anchor.key != previous.anchor.key:
        why = f"cuts to {episode.cast.name(anchor.key)}"
    elif shot.take_type is TakeType.CINEMATIC_CUT:
        why = "is marked as a cut"
    else:
        newcomers = [key for key in anchor.people if key not in previous.anchor.people]
        names = " and ".join(map(episode.cast.name, newcomers))
        if newcomers and anchor.listed and not wanted_chain:
            return TakeType.CINEMATIC_CUT, f"brings in {names}", []
        doubt = f"the prompt names {names}, who is not in the shot before. If they enter, list them in `characters`."
        remarks = [Remark(shot.id, "disagreement", doubt)] if newcomers and not wanted_chain else []
        return TakeType.CONTINUOUS_TAKE, f"continues {previous.shot.id}", remarks
    overruled = Remark(shot.id, "disagreement", f"is marked CONTINUOUS_TAKE, but it {why}, so it is a cut.")
    return TakeType.CINEMATIC_CUT, why, [overruled] if wanted_chain else []
