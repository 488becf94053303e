import pytest

from tests import standins
from tests.money.studio import Studio


@pytest.fixture
def google(monkeypatch):
    with standins.Google() as google:
        for variable, value in google.env.items():
            monkeypatch.setenv(variable, value)
        yield google


@pytest.fixture
def studio(tmp_path, google, capsys):
    """Whatever a test does, the key must be in no file of the show and in nothing that was printed."""
    studio = Studio(tmp_path / "Truyện Kiều's tập 1", capsys)
    yield studio
    files = [file for file in studio.root.rglob("*") if file.is_file()]
    assert [file for file in files if standins.KEY.encode() in file.read_bytes()] == []
    assert standins.KEY not in studio.transcript
