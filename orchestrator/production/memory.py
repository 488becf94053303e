"""Keeps a night's run from growing."""

import ctypes
import sys


def give_back_free_memory() -> None:
    """Linux's C library keeps all that each thread has ever freed, and a gate frees hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
