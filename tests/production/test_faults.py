"""Each fault ends in a finished job or a message with the cure, and nothing is bought twice."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from orchestrator.store.records import FORMAT
from tests.shows import Show, shot, sid

pytestmark = pytest.mark.usefixtures("fast")

A, B, C = sid(1, 1), sid(1, 2), sid(1, 3)
TAKE, RECORD = f"04_Assets/videos/{A}_1s_v1.mp4", f"orch-records/ep01/takes/{A}.v1.json"


@pytest.fixture
def show(tmp_path, studio):
    rows = [shot(1, 1), shot(1, 2), shot(1, 3, "kim_trong")]
    return Show(tmp_path / "show", rows, render="budget = 10", extra="[renderers.studio]\nprice_per_second = 1")


@pytest.fixture
def rendered(show, studio):
    show.render()
    studio.calls()
    return show


def failing(number, method, where):
    """Tests may run as root, whom no permission stops, so the error is raised in the system call's place."""

    def call(*arguments):
        if where in str(arguments):
            raise OSError(number, "the system's words", where)
        return method(*arguments)

    return call


def test_a_disk_that_fills_during_a_download_loses_nothing(show, studio, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(studio, "fetch", failing(errno.ENOSPC, studio.fetch, "videos"))
        assert "The disk is full" in show.render(code=2).err
    show.render()
    assert (sorted(studio.calls()), show.status()["spent"]) == ([A, B, C], 3)


def test_a_read_only_folder_is_found_before_anything_is_bought(show, studio, monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", failing(errno.EROFS, Path.write_bytes, "videos"))
    assert "read-only" in show.render(code=2).err
    assert studio.calls() == []


@pytest.mark.parametrize(("content", "cure"), [(b"{", "backup"), (b'{"format": 99}', "Upgrade orch")])
def test_a_record_that_cannot_be_read_stops_its_chain_and_is_left_as_it_is(rendered, studio, content, cure):
    (rendered.root / RECORD).write_bytes(content)
    assert cure in rendered.render(code=1).out
    assert rendered.states() == ["needs_review", "blocked", "approved"]
    assert (studio.calls(), (rendered.root / RECORD).read_bytes()) == ([], content)


def test_a_sync_clients_conflicted_copy_stops_its_shot(rendered, studio):
    shutil.copy(rendered.root / RECORD, rendered.root / RECORD.replace(".json", " (conflicted copy).json"))
    assert "sync conflict" in rendered.render(code=1).out
    assert studio.calls() == []


@pytest.mark.parametrize("replacement", [None, b"another clip"])
def test_a_take_that_is_deleted_or_replaced_is_not_bought_again_unasked(rendered, studio, replacement):
    path = rendered.root / TAKE
    take = path.read_bytes()
    path.write_bytes(replacement) if replacement else path.unlink()
    assert "Put it back" in rendered.render(code=1).out
    assert rendered.states() == ["needs_review", "approved", "approved"]
    path.write_bytes(take)
    rendered.render()
    assert studio.calls() == []


@pytest.mark.whole_run
def test_a_moved_show_without_its_cache_is_still_finished(rendered, studio, tmp_path):
    before, old = rendered.status(), str(rendered.root).encode()
    rendered.root = Path(shutil.move(rendered.root, tmp_path / "Truyện Kiều"))
    shutil.rmtree(rendered.root / ".orch-cache")
    rendered.render()
    assert (studio.calls(), rendered.status()) == ([], before)
    paths = (path for path in (rendered.root / "orch-records").rglob("*.json"))
    assert all(json.loads(path.read_bytes())["format"] == FORMAT for path in paths)
    assert not any(old in path.read_bytes() for path in (rendered.root / "orch-records/ep01/scenes").iterdir())


def test_the_log_tells_what_happened(rendered):
    (log,) = (rendered.root / "orch-records/logs").iterdir()
    text = log.read_text(encoding="utf-8")
    for event in (f"{A}.v1 sent to studio for $1.00", f"arrived as {TAKE}", f"{A} take 1 approved", "$3.00 spent"):
        assert event in text
