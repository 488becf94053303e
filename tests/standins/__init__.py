"""Loopback stand-ins for the services. They refuse what the services refuse, count bills, and can be scripted.

with Google() as google:
    os.environ.update(google.env)
    google.script("submit", HANG_UP, nth=2)
    ...
    assert len(google.bills) == 2
"""

from tests.standins.comfyui import ComfyUI
from tests.standins.fal import CRASHED, Fal, fal_error
from tests.standins.google import BLOCKED, FAILED, KEY, NO_VIDEO, QUOTA_SPENT, Google, rate_limit
from tests.standins.local import LocalModel, Ollama
from tests.standins.server import HANG_UP, Reply, after_work, error
from tests.standins.verdicts import verdict

__all__ = [
    "BLOCKED",
    "CRASHED",
    "FAILED",
    "HANG_UP",
    "KEY",
    "NO_VIDEO",
    "QUOTA_SPENT",
    "ComfyUI",
    "Fal",
    "Google",
    "LocalModel",
    "Ollama",
    "Reply",
    "after_work",
    "error",
    "fal_error",
    "rate_limit",
    "verdict",
]
