"""What a take or a decision records about its shot, so that it finds the shot again after any edit of the list."""

from pydantic import AwareDatetime, BaseModel, ConfigDict

#: Prompt, dialogue, expected text, milliseconds, and what a free row shows.
Words = tuple[str, str, str, int, str]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class SeenPicture(_Frozen):
    """Enough to know a picture again after its file has been saved anew, or is gone."""

    path: str
    digest: str
    width: int
    height: int
    #: In hexadecimal.
    stamp: str = ""
    #: A digest of the decoded pixels.
    pixels: str = ""


class MadeFrom(_Frozen):
    """The shot as it stood when the take was ordered, or the decision made."""

    prompt: str
    dialogue: str = ""
    expected_text: str = ""
    milliseconds: int
    #: The footage, title card or reused shot of a row that needs no take.
    insert: str = ""
    #: A cast key or "none". None when a format 1 record does not tell.
    character: str | None = None
    #: Whether the author named the character, or orch read it from the prompt.
    stated: bool = False
    #: The pictures that the shot itself named, by field.
    pictures: dict[str, SeenPicture] = {}
    #: Those that it named, but that the safeguard turned down.
    unused: dict[str, SeenPicture] = {}
    takes_end_frame: bool = True
    portrait: SeenPicture | None = None
    #: The picture that a cut started from, unless that was a still.
    start: SeenPicture | None = None
    still_prompt: str = ""
    #: The digest of the still that it started from.
    still: str | None = None
    #: The uid of the take that it continues.
    parent: str | None = None
    #: A signature of each part of the bible that applied, by its name.
    bible: dict[str, str] = {}
    profile: str | None = None
    renderer: str = ""
    model: str = ""
    shot_key: str = ""
    #: It was worked out from a format 1 record.
    upgraded: bool = False
    #: False when that record could not prove its words and pictures.
    proven: bool = True

    @property
    def words(self) -> Words:
        return self.prompt, self.dialogue, self.expected_text, self.milliseconds, self.insert


class Lineage(_Frozen):
    #: The shot's id at the time.
    shot: str
    #: Stays with the shot through edits and renumbering.
    shot_uid: str
    #: Shared by all that was made or decided for that shot under one wording.
    series: str
    made_from: MadeFrom
    #: Format 1 used this take, though another that passed may be later.
    was_in_use: bool = False


class Choice(_Frozen):
    """What a shot had at the last run."""

    shot_uid: str
    series: str
    #: A signature of its chain as written, which tells whether anything has moved since.
    chain: str = ""
    #: The uid of the take that it last used, and since when.
    take: str | None = None
    since: AwareDatetime | None = None
