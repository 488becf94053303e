"""One driver per show, by a lock that dies with its process."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from orchestrator.errors import InputError
from orchestrator.store.layout import Layout


class ShowBusy(InputError):
    pass


@contextmanager
def driving(layout: Layout) -> Iterator[None]:
    path = layout.root / layout.lock
    path.parent.mkdir(exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=1)  # long enough to outlast a reader's glance
    except Timeout:
        raise ShowBusy(
            f"Another orch is already running on this show (it holds {layout.lock}). "
            "Wait for it or stop it; `orch status EPISODE` shows how far it is."
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_driven(layout: Layout) -> bool:
    path = layout.root / layout.lock
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a show that cannot be written to has no driver
        return False
