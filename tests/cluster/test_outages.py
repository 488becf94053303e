"""Whatever is missing or dies, the wait ends in a message with the cure."""

import json
import shutil
import socket
import sys
import time
from functools import partial

import psutil
import pytest

from orchestrator import InputError
from orchestrator.cluster import connect, executor
from tests import standins
from tests.cluster.rig import CHECKOUT, Rig, wait_until
from tests.shows import Show, shot

pytestmark = pytest.mark.slow


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path / "rig") as rig:
        yield rig


@pytest.fixture
def impatient(monkeypatch):
    return lambda: monkeypatch.setattr(executor, "TIMEOUT_SECONDS", 2.0)


@pytest.fixture
def show(tmp_path, studio):
    return Show(tmp_path / "show", [shot(1, 1)])


def refusal(show, address):
    return " ".join(show.render("--cluster", address, code=2).text.split())


def test_without_the_extra(show, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "orch-film[cluster]" in refusal(show, "127.0.0.1:1")


@pytest.mark.parametrize("address", ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_what_is_no_address(show, address):
    assert "host and port" in refusal(show, address)


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_no_scheduler(show, impatient, listening):
    impatient()
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        assert "No Dask scheduler answers" in refusal(show, f"127.0.0.1:{port.getsockname()[1]}")


def test_no_workers_then_none_with_comfyui_then_the_last_is_killed(rig, show, studio, impatient, monkeypatch):
    impatient()
    assert "has no workers" in refusal(show, rig.address)
    monkeypatch.setattr(executor, "TIMEOUT_SECONDS", 60)

    (worker,) = rig.joined(rig.worker())
    with standins.ComfyUI() as drivers:
        table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in drivers.settings(show.root).items())
        comfy = Show(show.root, [shot(1, 1)], "comfyui", extra=f"[renderers.comfyui]\n{table}")
        assert "--resources comfyui=1" in refusal(comfy, rig.address)
    with connect(rig.address) as workers:
        impatient()
        with pytest.raises(InputError, match="offers the resource 'comfyui'"):
            workers.submit_needing("comfyui", partial(int)).result()

    show = Show(show.root, [shot(1, 1)])
    studio.script[shot(1, 1)["id"]] = [lambda frames: (worker.kill(), frames)[1]]
    assert "has no workers" in refusal(show, rig.address)
    show.render()
    assert len(studio.calls()) == 1


def test_a_late_worker_with_other_code_then_a_scheduler_that_freezes_then_one_that_is_killed(
    rig, show, studio, impatient, tmp_path, monkeypatch
):
    rig.joined(rig.worker())
    for package in ("orchestrator", "critic", "detectors"):
        shutil.copytree(CHECKOUT / package, tmp_path / "old" / package, ignore=shutil.ignore_patterns("*.jpg"))
    (tmp_path / "old/critic/retired.py").write_text("LIMIT = 1\n", encoding="utf-8")
    with connect(rig.address) as workers:
        (late,) = rig.joined(rig.worker("--resources", "late=1", code=tmp_path / "old"))
        with pytest.raises(InputError, match=r"orch's code is \w+ there and \w+ here"):
            workers.submit_needing("late", partial(int)).result()
        late.kill()
        wait_until(lambda: not workers.offers("late"))

    scheduler = psutil.Process(rig.scheduler.pid)
    with connect(rig.address) as workers:
        impatient()
        scheduler.suspend()
        with pytest.raises(InputError, match="stopped answering"):
            workers.submit(time.sleep, 0).result()
    scheduler.resume()
    monkeypatch.setattr(executor, "TIMEOUT_SECONDS", 5)

    studio.script[shot(1, 1)["id"]] = [lambda frames: (scheduler.kill(), frames)[1]]
    assert "stopped answering" in refusal(show, rig.address)
    show.render()
    assert len(studio.calls()) == 1
