"""One driver per show, by a lock that dies with its process."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from orchestrator.errors import InputError
from orchestrator.store.layout import Layout

#: Long enough to outlast a reader's glance.
_PATIENCE = 1.0


class ShowBusy(InputError):
    pass


class ShowLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.stat()

    def is_held(self) -> bool:
        """False once its file has been deleted or replaced, since a driver on another machine could then start."""
        try:
            return os.path.samestat(self._path.stat(), self._file)
        except OSError:
            return False


@contextmanager
def driving(layout: Layout) -> Iterator[ShowLock]:
    path = layout.root / layout.lock
    path.parent.mkdir(exist_ok=True)
    with ExitStack() as locks:
        try:
            locks.enter_context(_folder_lock(layout.root, _PATIENCE))
            locks.enter_context(FileLock(path, timeout=_PATIENCE))
        except Timeout:
            raise ShowBusy(
                f"Another orch is already running on this show (it holds {layout.lock}). "
                "Wait for it or stop it; `orch status EPISODE` shows how far it is."
            ) from None
        yield ShowLock(path)


def is_driven(layout: Layout) -> bool:
    path = layout.root / layout.lock
    try:
        with _folder_lock(layout.root, 0), ExitStack() as locks:
            if path.exists():
                locks.enter_context(FileLock(path, timeout=0))
            return False
    except Timeout:
        return True
    except OSError:  # a show that cannot be written to has no driver
        return False


@contextmanager
def _folder_lock(folder: Path, patience: float) -> Iterator[None]:
    """A lock file that is in use can be deleted, except on Windows. The show's own folder cannot."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + patience
    try:
        while True:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise Timeout(str(folder)) from None
                time.sleep(0.05)
                continue
            except OSError:
                pass  # A network file system may lock no folders. The lock file then serves alone.
            break
        yield
    finally:
        os.close(handle)
