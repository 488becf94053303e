"""The planner's inputs beside the shots: what the settings say, and what the store says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from orchestrator.renderers.protocol import Terms
from orchestrator.show.shot import Shot
from orchestrator.store.records import Choices, Decision, StartCheck, Take


@dataclass(frozen=True)
class Maker:
    """What makes a shot's takes, and how many it may make."""

    renderer: str
    terms: Terms
    #: The table under [profiles] that chose it.
    profile: str | None = None
    max_takes: int = 3
    best_of: int = 1
    #: What makes its start frames.
    stills: "Maker | None" = None

    @property
    def allowance(self) -> int:
        return 1 if self.terms.makes == "previs" else max(self.max_takes, self.best_of)

    @property
    def may_cost(self) -> bool:
        return self.terms.paid or not self.terms.priced


@dataclass(frozen=True)
class Rules:
    #: For a shot with no profile.
    maker: Maker
    profiles: Mapping[str, Maker] = field(default_factory=dict)
    allow: tuple[str, ...] = ()
    #: Changes with the critic's version and settings.
    gate: str = ""
    #: Changes with the checks that are on, and with their versions.
    checks: str = ""
    #: Whether start frames are checked against the portraits.
    checks_starts: bool = False
    #: The model critics that can be asked, and the most that they can charge for a take of so many seconds.
    critics: tuple[str, ...] = ()
    critic_price: Callable[[float], float] = lambda seconds: 0.0
    #: Whether a shot's take is to be bought again if it is outdated.
    refresh: Callable[[Shot, Take], bool] | None = None
    #: Make a start frame for every cut that lacks one, and no video.
    stills_only: bool = False
    #: Judge approved takes by today's checks.
    recheck: bool = False

    def maker_for(self, shot: Shot) -> Maker:
        return self.profiles.get(shot.profile or "", self.maker)


@dataclass(frozen=True)
class Facts:
    """Every video take and every decision here has its lineage."""

    takes: Sequence[Take] = ()
    decisions: Sequence[Decision] = ()
    choices: Choices | None = None
    start_checks: Mapping[str, StartCheck] = field(default_factory=dict)
    #: Shots with an unreadable record, each with its message.
    stopped: Mapping[str, str] = field(default_factory=dict)
    #: Shots that may already have a take which the records do not show, each with its message.
    unexplained: Mapping[str, str] = field(default_factory=dict)
    #: Takes, repairs and tails that are on record but gone or damaged, each with what became of it.
    missing: Mapping[str, str] = field(default_factory=dict)
    #: Whether a driver is running, so that an intent may yet become a job.
    driven: bool = False
