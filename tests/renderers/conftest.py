import pytest

from tests.renderers.services import rigged


@pytest.fixture
def rig(request, tmp_path, monkeypatch):
    with rigged(request.param, tmp_path, monkeypatch) as rig:
        yield rig
