import json
import shutil

import pytest

from orchestrator.cli import main
from tests.faults import blacked
from tests.media import pan, write_clip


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


class Outcome:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(here, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run
