"""The records that orch keeps. Their fields are a promise: add to them with defaults, or raise FORMAT and migrate."""

import json
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from critic.verdict import VideoCriticVerdict
from orchestrator.files import write_text
from orchestrator.store.results import GateResult

FORMAT = 1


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
        write_text(path, self.model_dump_json(indent=1, exclude_none=True) + "\n")

    def changed(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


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

    renderer: str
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
    #: The shot whose takes this one's shot claimed when it was renumbered.
    inherits: str | None = None

    file: str
    digest: str | None = None
    #: The gate's result, and a signature of the settings that it was judged under.
    result: GateResult | None = Field(None, alias="finished")
    gated_under: str | None = None
    #: It passed measurement, but the show requires a model's verdict and none could be had.
    awaits_model: bool = False
    #: The take with no repair, for when a person approves it as it is.
    whole: GateResult | None = None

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
    def score(self) -> float:
        return self.result.verdict.overall_score if self.result else 0.0


class Decision(Record):
    """A person's word. Decisions are never changed: another one undoes them."""

    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    made_at: AwareDatetime = Field(default_factory=now)
    action: Literal["approve", "retake", "allow", "refuse", "undo"]
    shot: str
    #: The shot's keys at the time. Notes, allowances and refusals last until the shot is edited.
    shot_key: str = Field("", alias="script")
    key: str | None = None
    #: By uid: the take approved, or the takes that a retake sets aside.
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
    undoes: str | None = None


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
