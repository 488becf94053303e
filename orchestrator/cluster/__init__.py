"""The workers on many machines: a Dask scheduler, and workers that mount the show."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.cluster.farm import Farm
    from orchestrator.project import Project

__all__ = ["connect"]


@contextmanager
def connect(address: str, project: "Project | None" = None) -> Iterator["Farm"]:
    """An Executor whose workers have all been checked. Given a show, they must mount it, and they run its ComfyUI."""
    if find_spec("distributed") is None:
        raise InputError('--cluster needs Dask, which is not installed. Run `pip install "orch-film[cluster]"`.')
    from orchestrator.cluster.comfyui import farm_out_comfyui
    from orchestrator.cluster.dispatch import leave_mark
    from orchestrator.cluster.farm import Farm

    with Farm(address, leave_mark(project.root / project.layout.mark) if project else None) as farm:
        farm.call_roll()
        if project:
            farm_out_comfyui(project, farm)
        yield farm
