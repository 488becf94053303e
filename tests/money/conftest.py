import copy
import shutil

import pytest

from tests import standins
from tests.money.paid_show import PaidShow
from tests.money.story import SCENE_1, SCENE_2, priced_show, rows


@pytest.fixture
def google(monkeypatch):
    with standins.Google() as google:
        for variable, value in google.env.items():
            monkeypatch.setenv(variable, value)
        yield google


@pytest.fixture
def fal(monkeypatch):
    with standins.Fal() as fal:
        for variable, value in fal.env.items():
            monkeypatch.setenv(variable, value)
        yield fal


@pytest.fixture
def show(tmp_path, google, fast):
    """Whatever a test does, the key must be in no file of the show and in nothing that was printed."""
    show = PaidShow(tmp_path / "Truyện Kiều's tập 1")
    yield show
    files = [file for file in show.root.rglob("*") if file.is_file()]
    assert [file for file in files if standins.KEY.encode() in file.read_bytes()] == []
    assert standins.KEY not in show.transcript


@pytest.fixture(scope="session")
def _stories():
    return []


@pytest.fixture
def story(tmp_path, tmp_path_factory, _stories, studio, fast):
    """It is rendered once, and each test gets a copy."""
    if not _stories:
        _stories.append(priced_show(tmp_path_factory.mktemp("story"), rows(SCENE_1, SCENE_2)))
        _stories[0].render()
        assert len(studio.calls()) == 7
    show = copy.copy(_stories[0])
    show.root = shutil.copytree(show.root, tmp_path / "story")
    return show
