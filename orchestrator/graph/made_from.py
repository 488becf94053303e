"""A shot as it is written now, held against what a take was made from."""

from enum import IntEnum

from orchestrator.graph.resolve import ResolvedShot
from orchestrator.graph.rules import Maker
from orchestrator.show.cast import NOBODY
from orchestrator.show.pictures import Picture
from orchestrator.store.lineage import MadeFrom, SeenPicture


class Fit(IntEnum):
    #: The author has changed the shot, so the take is not for it.
    NONE = 0
    #: The take is kept, though it may be outdated.
    NEAR = 1
    EXACT = 2


def describe(
    resolved: ResolvedShot, maker: Maker | None = None, parent: str | None = None, still: str | None = None
) -> MadeFrom:
    prompt, dialogue, expected_text, milliseconds, insert = resolved.words
    return MadeFrom(
        prompt=prompt,
        dialogue=dialogue,
        expected_text=expected_text,
        milliseconds=milliseconds,
        insert=insert,
        character=resolved.anchor.key,
        stated=resolved.anchor.stated,
        pictures={field: seen(picture) for field, picture in resolved.own_pictures.items()},
        unused={field: seen(picture) for field, picture in resolved.unused_pictures.items()},
        takes_end_frame=maker is None or maker.terms.takes_end_frame,
        portrait=seen(resolved.portrait) if resolved.portrait else None,
        start=seen(resolved.picture) if resolved.picture else None,
        still_prompt=resolved.still_prompt,
        still=still,
        parent=parent,
        bible=resolved.bible.parts,
        profile=maker.profile if maker else None,
        renderer=maker.renderer if maker else "",
        model=maker.terms.model if maker else "",
        shot_key=resolved.shot_key,
    )


def seen(picture: Picture) -> SeenPicture:
    return SeenPicture(
        path=picture.path,
        digest=picture.digest,
        width=picture.width,
        height=picture.height,
        stamp=picture.stamp.hex(),
        pixels=picture.pixels,
    )


def fit(resolved: ResolvedShot, made: MadeFrom) -> Fit:
    """Only the shot's own words, its character and its own pictures count."""
    if not made.proven and made.shot_key == resolved.shot_key:
        return Fit.EXACT
    if made.words != resolved.words or not same_character(resolved, made):
        return Fit.NONE
    if not made.proven:
        return Fit.NEAR
    fields = resolved.own_pictures.keys() | made.pictures.keys()
    return min((picture_fit(resolved, made, field) for field in fields), default=Fit.EXACT)


def same_character(resolved: ResolvedShot, made: MadeFrom) -> bool:
    now, then = resolved.anchor.key, made.character
    if now == then or now is None or then is None:
        return True
    if not (resolved.anchor.stated or made.stated) and made.prompt == resolved.shot.prompt and now == NOBODY:
        return True  # The prompt is the same, and orch no longer takes one of its words for a name.
    if NOBODY in (now, then) or then in resolved.ownership.portraits:
        return False
    # The old key has left the cast, so this may be the same person under a new one.
    return now in _owners(resolved, made.portrait) if made.portrait else resolved.portrait is None


def is_of_another(resolved: ResolvedShot, made: MadeFrom) -> bool:
    """Whether a take shows another character than the shot's. Scenery is nobody's, so a person may use it anywhere."""
    return made.character != NOBODY and not same_character(resolved, made)


def picture_fit(resolved: ResolvedShot, made: MadeFrom, field: str) -> Fit:
    now = resolved.own_pictures.get(field)
    then = made.pictures.get(field) or {"asset_ref": made.portrait or made.start, "start_frame": made.start}.get(field)
    if now is None:
        return Fit.NEAR
    if then and same_pixels(now, then):
        return Fit.EXACT
    if same_pixels(now, made.unused.get(field)):
        return Fit.NEAR  # The shot has always named it. It is the settings that have changed.
    unused = (field == "start_frame" and resolved.continuous) or (field == "end_frame" and not made.takes_end_frame)
    unknown_then = made.upgraded and (field == "end_frame" or (field == "start_frame" and made.parent is not None))
    return Fit.NEAR if unused or unknown_then or looks_alike(now, then) else Fit.NONE


def same_pixels(now: Picture | None, then: SeenPicture | None) -> bool:
    if now is None or then is None:
        return now is None and then is None
    return now.digest == then.digest or (bool(now.pixels) and now.pixels == then.pixels)


def looks_alike(now: Picture | None, then: SeenPicture | None) -> bool:
    return now is not None and then is not None and now.same_as(_picture(then))


def new_owners(resolved: ResolvedShot, made: MadeFrom) -> tuple[str, ...]:
    """Whom the take's portrait has been given to, if it is no longer this character's."""
    if resolved.anchor.key in (None, NOBODY):
        return ()
    owners = _owners(resolved, made.portrait)
    return () if resolved.anchor.key in owners else owners


def has_old_face(resolved: ResolvedShot, made: MadeFrom) -> bool:
    """Whether a take was made from a portrait that the character no longer has."""
    if made.portrait is None or not resolved.ownership.portraits.get(resolved.anchor.key or NOBODY):
        return False
    return resolved.anchor.key not in _owners(resolved, made.portrait)


def _owners(resolved: ResolvedShot, portrait: SeenPicture | None) -> tuple[str, ...]:
    if portrait is None:
        return ()
    return resolved.ownership.owners(_picture(portrait))


def _picture(then: SeenPicture) -> Picture:
    return Picture(then.path, then.digest, then.width, then.height, bytes.fromhex(then.stamp), then.pixels)
