"""The order of a paid call: intent, submit, job id, poll, download, verify, rename, record."""

import errno
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from critic.services import mask
from critic.services.calls import Fault
from orchestrator.errors import InputError
from orchestrator.files import staged, sweep
from orchestrator.graph.history import standing
from orchestrator.log import log
from orchestrator.production.throttle import Throttle
from orchestrator.project import Project
from orchestrator.renderers.protocol import Failed, Lost, RateLimited, Refused, RenderError, Request, Unavailable
from orchestrator.show import pictures
from orchestrator.store.fingerprints import digest_of
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import Take, now

#: Polls that fail in a row before a job is left for the next run.
_MOST_FAILED_POLLS = 40
_DOWNLOADS = 3
#: With fewer bytes free than this, a job that fails is taken to have failed for want of room.
_NO_ROOM = 2**20
_DISK_ERRORS = (errno.ENOSPC, errno.EROFS, errno.EACCES, errno.EPERM, errno.EFBIG, errno.EDQUOT)


class OverBudget(Exception):
    pass


class _BadDownload(Exception):
    """What came was not the whole clip. The service still has it, so the job stays open."""


class JobRunner:
    def __init__(self, project: Project, ledger: Ledger, stop: threading.Event, throttle: Throttle) -> None:
        self._throttle = throttle
        self._project = project
        self._ledger = ledger
        self._stop = stop

    def recover(self) -> list[Take]:
        """Settles what an earlier run left half done, and returns the jobs that are still to be collected."""
        layout = self._project.layout
        sweep(self._ledger.folder / "takes")
        sweep(layout.root / layout.paths.videos)
        sweep((layout.root / layout.film(self._ledger.episode)).parent)
        for take in self._ledger.takes:
            if take.stage == "intent" and take.price:
                self._close(take, Lost("orch stopped while sending it"))
            elif take.stage == "intent" or (take.stage == "failed" and not take.price):
                self._forget(take)
        # A job that the service could not find may be back.
        asked = (take for take in self._ledger.takes if take.stage in ("submitted", "uncertain"))
        return [take for take in asked if take.job and take.origin == "rendered"]

    def submit(self, take: Take, request: Request) -> Take:
        """Sends it once. Raises OverBudget, RateLimited or Unavailable if nothing went out.

        Only one thread calls this, so that one crash leaves at most one take uncertain.
        """
        renderer = self._project.renderer(take.renderer, take.profile)
        if warm_up := getattr(renderer, "warm_up", None):
            warm_up()
        request.folder.mkdir(parents=True, exist_ok=True)
        with uninterrupted():
            if not self._ledger.commit_to(take):
                self._tidy(take)
                raise OverBudget
            try:
                job = renderer.submit(request)
            except (RateLimited, Unavailable):
                self._forget(take)
                raise
            except RenderError as error:
                return self._close(take, error)
            except Exception as error:
                if _is_disk_error(error) and not take.price:
                    self._forget(take)
                    raise
                return self._close(take, Lost(_describe(error)))
            log.debug(
                "%s sent to %s for $%.2f, seed %d, as job %s", take.name, take.renderer, take.price, take.seed, job
            )
            return self._ledger.save(take.changed(stage="submitted", job=job))

    def collect(self, take: Take, *, resumed: bool = False) -> None:
        """Waits for the job and brings its result home. If it gives up, the job stays open for the next run."""
        assert take.job is not None
        renderer = self._project.renderer(take.renderer, take.profile)
        # A job that a person has given up on is still fetched if it is ready, but nobody waits for it.
        retakes = (decision for decision in standing(self._ledger.decisions) if decision.action == "retake")
        given_up = resumed and any(take.uid in decision.takes for decision in retakes)
        deadline = time.monotonic() + (0 if given_up else renderer.terms.patience_seconds)
        failed_polls = 0
        while True:
            wait, why = renderer.terms.poll_seconds, "it is still running"
            try:
                if self._arrived(take) or renderer.poll(take.job):
                    self.download(take)
                    return
                failed_polls = 0
                if take.stage == "uncertain":
                    take = self._ledger.save(take.changed(stage="submitted", reason=""))
            except (Failed, Refused, Lost) as error:
                self._require_room()
                self._close(take, error, resumed=resumed)
                return
            except _BadDownload as error:
                self._throttle.failed(take, str(error))
                _leave_open(take, str(error))
                return
            except Exception as error:
                if _is_disk_error(error) or isinstance(error, InputError):
                    raise
                failed_polls, why = failed_polls + 1, _describe(error)
                log.debug("%s: %s", take.name, why)
                if isinstance(error, Unavailable) or failed_polls >= _MOST_FAILED_POLLS or take.stage == "uncertain":
                    _leave_open(take, why)
                    return
                wait = error.seconds if isinstance(error, RateLimited) else wait * min(2**failed_polls, 6)
            if time.monotonic() + wait > deadline:
                _leave_open(take, why)
                return
            if self._stop.wait(wait):
                return

    def download(self, take: Take) -> Take:
        assert take.job is not None
        if not self._arrived(take):
            take = take.changed(file=self._vacant(take))
            with staged(self._project.root / take.file) as draft:
                self._fetch(take, take.job or "", draft)
                # With the digest on record first, a crash after the rename does not leave a stray.
                take = self._ledger.save(take.changed(digest=digest_of(draft)))
        self._throttle.delivered(take, (self._project.root / take.file).stat().st_size)
        take = self._ledger.save(take.changed(stage="delivered", delivered_at=now(), reason=""))
        log.debug("%s arrived as %s", take.name, take.file)
        self._tidy(take)
        return take

    def _fetch(self, take: Take, job: str, draft: Path) -> None:
        """A script's or a person's file is kept whatever it holds, and the gate says what is wrong with it."""
        renderer = self._project.renderer(take.renderer, take.profile)
        downloaded = renderer.terms.hosted or bool(renderer.terms.service)
        for _ in range(_DOWNLOADS if downloaded else 1):
            renderer.fetch(job, draft)
            if _is_whole(take, draft):
                return
        self._require_room()
        if take.kind == "still":
            raise Failed("what came back is not a picture")
        if downloaded:
            raise _BadDownload(f"{_DOWNLOADS} downloads did not bring the whole clip")

    def _require_room(self) -> None:
        """On a full disk every job fails. The run stops at the first, and that job stays open."""
        if shutil.disk_usage(self._project.root).free < _NO_ROOM:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._project.root))

    def _arrived(self, take: Take) -> bool:
        return take.digest is not None and self._project.fingerprints.digest(take.file) == take.digest

    def _vacant(self, take: Take) -> str:
        """Nothing is overwritten, even if a file has taken the name since the order."""
        path = PurePosixPath(take.file)
        taken = take.kind != "previs" and (self._project.root / path).exists()
        return str(path.with_stem(f"{path.stem}_{take.uid[:6]}")) if taken else take.file

    def _close(self, take: Take, error: RenderError, *, resumed: bool = False) -> Take:
        was_uncertain = take.stage == "uncertain"
        take = take.changed(stage="failed", reason=mask(str(error)))
        if isinstance(error, Refused):
            take = take.changed(stage="refused", price=take.price if error.billed else 0.0)
        elif isinstance(error, Failed):
            take = take.changed(price=take.price if error.billed else 0.0, again=error.again)
            if error.wait:
                self._throttle.delay(take.renderer, error.wait)
        elif take.price:
            take = take.changed(stage="uncertain")
        if was_uncertain and take.stage == "uncertain":
            return take
        if resumed and take.stage == "failed" and not take.price:
            self._forget(take)
            return take
        if take.price:
            self._throttle.failed(take, take.reason)
        log.warning("%s %s: %s", take.name, "may have been billed" if take.stage == "uncertain" else take.stage, error)
        return self._ledger.save(take)

    def _forget(self, take: Take) -> None:
        self._ledger.discard(take)
        self._tidy(take)

    def _tidy(self, take: Take) -> None:
        shutil.rmtree(self._project.root / self._project.layout.job(self._ledger.episode, take.uid), ignore_errors=True)


def _leave_open(take: Take, why: str) -> None:
    log.warning("%s stays with %s, and the next run will ask again: %s", take.name, take.renderer, why)


def _is_whole(take: Take, file: Path) -> bool:
    from orchestrator.media.integrity import is_whole

    if take.kind != "still":
        return is_whole(file)
    try:
        pictures.inspect(file)
    except ValueError:
        return False
    return True


def _is_disk_error(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in _DISK_ERRORS


def _describe(error: Exception) -> str:
    """Only these two promise to hold no key."""
    return str(error) if isinstance(error, RenderError | Fault) else f"the renderer raised {type(error).__name__}"


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds a first Ctrl-C until an order is safely on record. A second one goes through."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        if held:
            raise KeyboardInterrupt
        held.append(number)

    before = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if held:
            raise KeyboardInterrupt
