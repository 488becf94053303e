import json
import shutil

import pytest

from tests.faults import blacked
from tests.media import pan, write_clip
from tests.shows import orch


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    write_clip(folder / "clean.mp4", pan(1))
    write_clip(folder / "black.mp4", blacked(pan(2), 20, 23))
    return folder


@pytest.fixture
def here(footage, tmp_path, monkeypatch):
    """The current folder, with clean.mp4 and black.mp4 (frames 20 to 22) in it."""
    folder = shutil.copytree(footage, tmp_path / "Truyện Kiều's tập 1")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def run(here):
    def run(*arguments):
        result = orch(*arguments)
        if "--json" in arguments:
            result.lines = [json.loads(line) for line in result.out.splitlines()]
        return result

    return run
