"""When a renderer may next be asked, and why it may not."""

import time
from collections import Counter, defaultdict

from orchestrator.log import log
from orchestrator.renderers.protocol import RateLimited
from orchestrator.store.records import Take

#: A longer wait, or more refusals in a row, is a spent quota by another name.
_LONGEST_WAIT = 3600
_MOST_WAITS = 10
#: A service that loses every submit would otherwise leave each chain uncertain, and the budget gone.
_MOST_UNCERTAIN = 3
#: So many different shots failing in a row is the renderer's fault, and every retake would be paid for in vain.
_MOST_FAILED = 5


class Throttle:
    def __init__(self) -> None:
        #: Renderers that get no more orders in this run, each with the reason.
        self.paused: dict[str, str] = {}
        self._not_before: dict[str, float] = {}
        self._waits = Counter[str]()
        self._uncertain = Counter[str]()
        self._failed = defaultdict[str, set[str]](set)

    def wait_for(self, renderer: str) -> float:
        return max(0.0, self._not_before.get(renderer, 0.0) - time.monotonic())

    def limited(self, renderer: str, limit: RateLimited) -> None:
        self._waits[renderer] += 1
        if limit.seconds > _LONGEST_WAIT or self._waits[renderer] > _MOST_WAITS:
            self.pause(renderer, str(limit))
        else:
            log.info("%s asks for a wait of %g s: %s", renderer, limit.seconds, limit)
            self._not_before[renderer] = time.monotonic() + limit.seconds

    def answered(self, renderer: str, *, uncertain: bool) -> None:
        self._waits[renderer] = 0
        self._uncertain[renderer] = self._uncertain[renderer] + 1 if uncertain else 0
        if self._uncertain[renderer] >= _MOST_UNCERTAIN:
            self.pause(renderer, f"{_MOST_UNCERTAIN} orders in a row got no clear answer")

    def ended(self, take: Take) -> None:
        failed = self._failed[take.renderer]
        if take.stage == "delivered":
            failed.clear()
        elif take.stage == "failed" and take.price:
            failed.add(take.shot)
            if len(failed) >= _MOST_FAILED and take.renderer not in self.paused:
                self.pause(take.renderer, f"{len(failed)} shots in a row failed and were paid for ({take.reason})")

    def pause(self, renderer: str, reason: str) -> None:
        self.paused[renderer] = reason
        log.warning("%s is paused until the next run: %s", renderer, reason)
