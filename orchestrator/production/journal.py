"""A log file for each run, enough to tell what happened overnight."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from orchestrator.store.layout import Layout

#: INFO and above is shown as it happens; DEBUG goes only to the file.
log = logging.getLogger("orch")
log.setLevel(logging.DEBUG)
log.propagate = False
log.addHandler(logging.NullHandler())


class _Journal(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the record that cannot be written."""


@contextmanager
def journal(layout: Layout) -> Iterator[str]:
    """Yields the file's path within the show."""
    path = f"{layout.logs}/{datetime.now():%Y-%m-%d_%H%M%S}_{os.getpid()}.log"
    (layout.root / layout.logs).mkdir(parents=True, exist_ok=True)
    handler = _Journal(layout.root / path, encoding="utf-8", errors="replace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)-7s %(message)s"))
    log.addHandler(handler)
    try:
        yield path
    except BaseException as error:
        log.debug("The run stopped: %s", str(error) or type(error).__name__)
        raise
    finally:
        log.removeHandler(handler)
        with suppress(OSError):
            handler.close()
