"""What has changed around an accepted take. None of it buys anything: the take is kept, and called outdated."""

from collections.abc import Iterator

from orchestrator.graph.made_from import looks_alike, same_pixels
from orchestrator.graph.plan import Step
from orchestrator.show.cast import NOBODY
from orchestrator.show.pictures import Picture
from orchestrator.store.lineage import MadeFrom, SeenPicture


def changes_around(step: Step) -> tuple[str, ...]:
    """Only those that could show in the picture. A new take, or a person's approval, clears them all."""
    made = step.history.made_from
    if made is None:
        return ()
    found = (*_pictures(step, made), *_still(step, made), *_join(step, made), *_bible(step, made), *_maker(step, made))
    return tuple(dict.fromkeys(found))


def _pictures(step: Step, made: MadeFrom) -> Iterator[str]:
    resolved = step.resolved
    if not made.proven:
        if made.shot_key != resolved.shot_key:
            yield "a portrait or start frame has changed, and its record is too old to say which"
        return
    if made.portrait and resolved.anchor.key == NOBODY:
        yield "it was made from a character's portrait, but its prompt is now read as naming nobody"
    elif not same_pixels(resolved.portrait, made.portrait):
        name = resolved.portraits[0][0] if resolved.portrait else "its character"
        yield _picture_change(f"{name}'s portrait", resolved.portrait, made.portrait)
    from_portrait = resolved.picture is resolved.portrait and made.start == made.portrait
    was_cut = made.parent is None and (made.start is not None or made.portrait is None)
    if was_cut and not (step.parent or from_portrait or same_pixels(resolved.picture, made.start)):
        yield _picture_change("its start frame", resolved.picture, made.start)
    end_frame = resolved.own_pictures.get("end_frame")
    if not same_pixels(end_frame, made.pictures.get("end_frame")):
        yield _picture_change("its end frame", end_frame, made.pictures.get("end_frame"))


def _picture_change(what: str, now: Picture | None, then: SeenPicture | None) -> str:
    if now is None or then is None:
        return f"{what} has been {'added' if now else 'removed'}"
    if looks_alike(now, then):
        return f"{what} has been saved again, and differs slightly"
    return f"{what} is another picture now"


def _still(step: Step, made: MadeFrom) -> Iterator[str]:
    if step.parent or made.parent:
        return
    if made.still_prompt != step.resolved.still_prompt and (made.still or step.maker.stills):
        yield "its keyframe prompt has changed"
    elif step.still and step.still.digest != made.still:
        yield "it has another start frame now"
    elif made.upgraded and made.still and step.still is None:
        yield "its keyframe prompt or the portrait for its still has changed"


def _join(step: Step, made: MadeFrom) -> Iterator[str]:
    parent = step.parent
    if parent is None:
        if made.parent:
            yield "it was made to continue a shot that no longer leads into it, so it opens with a cut"
    elif made.parent not in parent.history.same_tail and not (step.kept or step.continues):
        if step.history.approval and made.parent is None and parent.history.accepted is None:
            return
        yield f"it was not made from the take that {parent.id} has, so their join plays as a cut"


def _bible(step: Step, made: MadeFrom) -> Iterator[str]:
    now = step.resolved.bible.parts
    for part in (*now, *made.bible):
        if part not in made.bible:
            yield f"{part} has been added"
        elif part not in now:
            yield f"{part} no longer applies"
        elif now[part] != made.bible[part]:
            yield f"{part} has changed"


def _maker(step: Step, made: MadeFrom) -> Iterator[str]:
    maker, take = step.maker, step.history.accepted
    if take is None or take.origin != "rendered" or maker.terms.makes == "previs":
        return
    now = maker.renderer, maker.terms.model
    # An approval records the maker of its day, which need not be the take's.
    if now not in ((take.renderer, take.model), (made.renderer, made.model)):
        yield f"it was made by {_named(take.renderer, take.model)}, and the shot now asks for {_named(*now)}"
    elif made.profile != maker.profile and made.renderer == maker.renderer:
        yield f"its profile is now {maker.profile}" if maker.profile else "it no longer has a profile"


def _named(renderer: str, model: str) -> str:
    return f"{renderer} ({model})" if model else renderer
