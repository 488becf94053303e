"""Finding renderers by name. The built-in ones load as any other package's do."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pydantic import ValidationError

from orchestrator.errors import InputError, suggest
from orchestrator.renderers.protocol import Renderer, Stage
from orchestrator.show.table import explain


@cache
def installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="orch.renderers")}


def renderer_class(name: str) -> type[Renderer]:
    if name not in installed():
        raise InputError(f"orch.toml or --renderer: there is no renderer '{name}'. {suggest(name, installed())}")
    try:
        found: type[Renderer] = installed()[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"The renderer '{name}' cannot be loaded ({error}). Install its package again.") from None
    return found


def build(name: str, table: Mapping[str, Any], stage: Stage) -> Renderer:
    """`table` is `[renderers.NAME]`."""
    kind = renderer_class(name)
    try:
        return kind(kind.options.model_validate(table), stage)
    except ValidationError as error:
        raise InputError(
            *(f"orch.toml: {line}" for line in explain(error, kind.options, f"renderers.{name}."))
        ) from None
