"""The logger, and a log file for each run that is enough to tell what happened overnight."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from critic.services import mask

#: INFO and above is shown as it happens; DEBUG goes only to the file.
log = logging.getLogger("orch")
log.setLevel(logging.DEBUG)
log.propagate = False
log.addHandler(logging.NullHandler())


class _LogFile(logging.FileHandler):
    def format(self, record: logging.LogRecord) -> str:
        return mask(super().format(record))

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the record that cannot be written."""


@contextmanager
def log_file(folder: Path) -> Iterator[Path]:
    path = folder / f"{datetime.now():%Y-%m-%d_%H%M%S}_{os.getpid()}.log"
    folder.mkdir(parents=True, exist_ok=True)
    handler = _LogFile(path, encoding="utf-8", errors="replace")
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
