"""Findings in, a verdict out.

The gates load on first use, so that reading a verdict does not import OpenCV or PyAV.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from critic.brief import Brief
from critic.settings import CriticSettings
from critic.verdict import Action, JoinEvaluation, SceneEvaluation, ShotEvaluation, VideoCriticVerdict

if TYPE_CHECKING:
    from critic.scene_gate import evaluate_scene_gate
    from critic.shot_gate import evaluate_shot_gate

__all__ = [
    "Action",
    "Brief",
    "CriticSettings",
    "JoinEvaluation",
    "SceneEvaluation",
    "ShotEvaluation",
    "VideoCriticVerdict",
    "evaluate_scene_gate",
    "evaluate_shot_gate",
]

_HOMES = {"evaluate_scene_gate": "scene_gate", "evaluate_shot_gate": "shot_gate"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
