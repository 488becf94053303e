"""The records that orch keeps. Their fields are a promise: add to them with defaults, or raise FORMAT and migrate."""

import json
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from critic.verdict import VideoCriticVerdict
from orchestrator.files import write_text
from orchestrator.store.lineage import Choice, Lineage, MadeFrom
from orchestrator.store.results import GateResult

FORMAT = 2


class UnreadableRecord(Exception):
    """Damaged or newer. Such a record never counts as absent."""


def now() -> datetime:
    return datetime.now(UTC)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise UnreadableRecord(f"was written by a newer orch (format {fields['format']}). Upgrade orch")
            return cls.model_validate(fields)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise UnreadableRecord("is damaged. Restore it from a backup, or move it away to give it up") from None

    def write(self, path: Path) -> None:
        # An earlier release must not read a record that has gained fields as if it were its own.
        write_text(path, self.changed(format=FORMAT).model_dump_json(indent=1, exclude_none=True) + "\n")

    def changed(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class LaterVerdict(BaseModel):
    """On a take that was approved already. It can raise a doubt, and displaces nothing."""

    model_config = ConfigDict(frozen=True)

    verdict: VideoCriticVerdict
    made_at: AwareDatetime = Field(default_factory=now)
    #: A signature of the settings and checks.
    under: str = ""


class Take(Record):
    """One attempt at a shot or at its start frame, from the intent to the verdict."""

    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    shot: str
    kind: Literal["video", "still", "previs"] = "video"
    #: Counted by shot and kind. Animatics have none.
    number: int = 0
    key: str
    shot_key: str = Field("", alias="script")
    #: `intent`: about to be sent. `submitted`: `job` is known. `uncertain`: it may have been sent and billed.
    stage: Literal["intent", "submitted", "delivered", "failed", "refused", "uncertain"] = "intent"
    origin: Literal["rendered", "by_hand", "adopted"] = "rendered"
    ordered_at: AwareDatetime = Field(default_factory=now)
    delivered_at: AwareDatetime | None = None

    #: None in format 1, and for an animatic.
    lineage: Lineage | None = None

    renderer: str
    profile: str | None = None
    model: str = ""
    job: str | None = None
    #: US dollars, counted as spent from the intent on.
    price: float = Field(0.0, ge=0, allow_inf_nan=False)
    #: Why it failed, was refused or is uncertain.
    reason: str = ""
    #: Whether another try could go better.
    again: bool = True

    prompt: str = ""
    duration: float = 0.0
    seed: int = 0
    notes: tuple[str, ...] = ()
    #: The tail, still or original picture that it started from.
    start_frame: str | None = None
    #: The digest of that picture, when it was a still made from a keyframe prompt.
    still: str | None = None
    #: The retake decision that it answers.
    answers: str | None = None
    #: In format 1, the shot whose takes this one's shot claimed when it was renumbered.
    inherits: str | None = None
    #: The uid of the outdated take that it is to replace.
    refreshes: str | None = None
    #: The uid of the next shot's take, whose first frame it was told to end on.
    aimed_at: str | None = None
    #: How many takes were to be compared, and why this one was chosen from them.
    best_of: int = 1
    chosen_because: str = ""

    file: str
    digest: str | None = None
    #: The gate's result, and a signature of the settings that it was judged under.
    result: GateResult | None = Field(None, alias="finished")
    gated_under: str | None = None
    #: It was rejected at first, and passed under other settings.
    regated: bool = False
    #: It arrived when its shot already had a take, so it is used only if a person picks it.
    spare: bool = False
    #: It passed measurement, but the show requires a model's verdict and none could be had.
    awaits_model: bool = False
    #: The take with no repair, for when a person approves it as it is.
    whole: GateResult | None = None
    #: The digest of each repaired clip and tail, by its path.
    derived: dict[str, str] = {}
    #: The uids of the shot's earlier takes that end on the same picture.
    same_tail_as: tuple[str, ...] = ()
    #: From a model that could not be reached at the gate, and from `orch recheck`.
    late_verdict: LaterVerdict | None = None
    recheck: LaterVerdict | None = None

    @property
    def made_from(self) -> MadeFrom:
        assert self.lineage is not None, "The planner gives each take its lineage."
        return self.lineage.made_from

    @property
    def name(self) -> str:
        mark = {"video": f"v{self.number}", "still": f"still{self.number}", "previs": f"previs-{self.key[:12]}"}
        return f"{self.shot}.{mark[self.kind]}"

    @property
    def is_open(self) -> bool:
        return self.stage in ("intent", "submitted")

    @property
    def passed(self) -> bool:
        return self.result is not None and self.result.verdict.approved and not self.awaits_model

    @property
    def awaits_choice(self) -> bool:
        """It has passed, but a sibling may be better."""
        return self.passed and (self.best_of > 1 or self.regated) and not (self.chosen_because or self.spare)

    @property
    def score(self) -> float:
        return self.result.verdict.overall_score if self.result else 0.0


#: Decisions about takes, then about the edit, and last about voices.
Action = Literal[
    "approve",
    "retake",
    "refresh",
    "allow",
    "refuse",
    "withdraw",
    "undo",
    "trim",
    "move",
    "skip",
    "volume",
    "frame",
    "revoice",
]


class Decision(Record):
    """A person's word. Decisions are never changed: another one undoes them."""

    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    made_at: AwareDatetime = Field(default_factory=now)
    action: Action
    shot: str
    #: None in format 1, and for an undo.
    lineage: Lineage | None = None
    #: The shot's keys at the time. Notes, allowances and refusals last until the shot is edited.
    shot_key: str = Field("", alias="script")
    key: str | None = None
    #: By uid: the take that it is about, or the takes that a retake sets aside.
    takes: tuple[str, ...] = ()
    #: Of the take approved.
    digest: str | None = None
    #: It is used with no repair.
    whole: bool = False
    #: The retake note, or the reason for a refusal.
    note: str = ""
    #: The finding kind allowed.
    finding: str | None = None
    #: The next shot's take, which a retake with --keep-following keeps.
    keeps: str | None = None
    #: The shot is to be made again as a cut, and no longer from the tail before it.
    as_cut: bool = False
    undoes: str | None = None

    #: A trim, in seconds of the approved take.
    seconds_in: float | None = None
    seconds_out: float | None = None
    #: The shot that a move puts this one after. None puts it first.
    after: Lineage | None = None
    db: float | None = None
    #: Of a narrower version's frame, from 0 at the left to 1 at the right.
    centre: float | None = None
    #: The voices that are to be made again, by their keys, each with the number of its new file.
    voices: dict[str, int] = {}


Traced = TypeVar("Traced", Take, Decision)


def with_lineage(record: Traced, upgraded: Mapping[str, Lineage]) -> Traced:
    """A format 1 record gets the lineage that was worked out for it."""
    return record.changed(lineage=upgraded[record.uid]) if record.lineage is None and record.uid in upgraded else record


class Choices(Record):
    """What each shot had at the last run, by its id then. It settles which of two shots worded alike has moved."""

    saved_at: AwareDatetime = Field(default_factory=now)
    shots: dict[str, Choice]


class Upgrade(Record):
    """What was worked out about an episode's format 1 records, which themselves stay as they are."""

    #: By the uid of each take and decision.
    lineages: dict[str, Lineage]
    choices: Choices
    #: The prompt of each row that had a take while its footage, title card or reuse meant nothing to orch.
    unread_rows: tuple[str, ...] = ()


class StartCheck(Record):
    """Whether a start frame shows the shot's character."""

    #: Of the picture, the portraits and the checks.
    signature: str
    #: Why no video should be bought from it.
    error: str = ""
    doubt: str = ""


class VoiceOrder(Record):
    """One paid attempt at a narration or a dubbed line."""

    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    ordered_at: AwareDatetime = Field(default_factory=now)
    shot: str
    engine: str
    voice: str
    text: str
    file: str
    #: As for a take. Another try could mend `failed`, and not `refused`.
    stage: Literal["intent", "delivered", "failed", "refused", "uncertain"] = "intent"
    reason: str = ""
    #: US dollars, counted as spent from the intent on. Until it is delivered, this is the most that it should cost.
    price: float = Field(ge=0, allow_inf_nan=False)
    price_per_second: float
    estimated_seconds: float


class Charge(Record):
    """One call to a paid critic."""

    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    made_at: AwareDatetime = Field(default_factory=now)
    tier: str
    price: float = Field(ge=0, allow_inf_nan=False)
    settled: bool = False


class SceneReview(Record):
    #: Of the clips and settings that were judged.
    signature: str
    verdict: VideoCriticVerdict


class Film(Record):
    #: Of the edit that was assembled.
    signature: str
    file: str
    size: int


class Archive(Record):
    """Takes whose media were put aside. Their own records stay, and so does what they cost."""

    #: Within the show. Its last part names this record.
    folder: str
    takes: tuple[str, ...]
    #: The episode is being made afresh, as if these takes were not there.
    started_over: bool = False
