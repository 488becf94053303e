"""Keeps every test away from the user's keys and caches."""

import os
from importlib.metadata import EntryPoint

import pytest
from hypothesis import settings

from orchestrator.renderers import registry

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("GOOGLE_", "GEMINI_", "OPENAI_", "ORCH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ORCH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def studio(monkeypatch):
    """The tests' own renderer, registered as an outside package's would be."""
    from tests.shows import Studio

    monkeypatch.setitem(registry.installed(), "studio", EntryPoint("studio", "tests.shows:Studio", "orch.renderers"))
    for name, empty in (("requests", []), ("script", {}), ("holds", {})):
        monkeypatch.setattr(Studio, name, empty)
    return Studio
