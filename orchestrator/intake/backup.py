"""A copy of a file that a person wrote, made before orch rewrites it."""

import itertools
from datetime import date
from pathlib import Path

from orchestrator.files import write_bytes


def back_up(root: Path, label: str) -> str:
    """`label` and the result are paths within the show. No earlier copy is replaced."""
    names = (f"{label}.{date.today()}-{number}.bak" for number in itertools.count(1))
    copy = next(name for name in names if not (root / name).exists())
    write_bytes(root / copy, (root / label).read_bytes())
    return copy
