"""Burned-in text: finding it needs only OpenCV, and reading it needs Tesseract."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from detectors.text.reading import read_findings
    from detectors.text.router import binarize, calibrate, otsu, route, sauvola, unevenness
    from detectors.text.wording import check_words

__all__ = ["binarize", "calibrate", "check_words", "otsu", "read_findings", "route", "sauvola", "unevenness"]


def __getattr__(name: str) -> object:
    # The settings beside this file must load without OpenCV.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"check_words": "wording", "read_findings": "reading"}.get(name, "router")
    return getattr(import_module(f"{__name__}.{module}"), name)
