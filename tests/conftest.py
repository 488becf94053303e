"""Keeps every test away from the user's keys, caches and models."""

import os
import shutil
from importlib.metadata import EntryPoint

import imageio_ffmpeg
import pytest
from hypothesis import settings

from detectors.learned.models import Model
from orchestrator.renderers import registry

#: Where `.ci/models` put the test copies. Only the `needs_models` fixture shows them to a test.
TEST_MODELS = os.environ.get("ORCH_MODELS")
os.environ["HF_HUB_OFFLINE"] = "1"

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


@pytest.fixture
def needs_models(_no_keys, monkeypatch):
    """Call it with the models that a test uses. The test is skipped unless ORCH_MODELS holds them."""

    def need(*models: Model):
        if not TEST_MODELS:
            pytest.skip("Run `.ci/models DIR` and set ORCH_MODELS to DIR.")
        monkeypatch.setenv("ORCH_MODELS", TEST_MODELS)
        for model in models:
            if problem := model.problem():
                pytest.skip(problem)

    return need


@pytest.fixture(params=["system", "bundled"])
def each_ffmpeg(request, monkeypatch, _no_keys):
    """Runs a test under the system's ffmpeg and under imageio-ffmpeg's."""
    program = imageio_ffmpeg.get_ffmpeg_exe() if request.param == "bundled" else shutil.which("ffmpeg")
    if program is None:
        pytest.skip("this system has no ffmpeg of its own on PATH")
    monkeypatch.setenv("ORCH_FFMPEG", program)
