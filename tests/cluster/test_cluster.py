"""A real scheduler and two workers, each with a ComfyUI of its own."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from orchestrator import InputError
from orchestrator.cluster import connect
from orchestrator.cluster import worker as on_worker
from orchestrator.cluster.dispatch import write_marker
from orchestrator.store.layout import Layout
from tests import standins
from tests.cluster.rig import Rig, wait_until
from tests.faults import blacked
from tests.media import pan, read_clip, write_clip
from tests.shows import Show, orch, shot, sid

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The workers look for the driver's folder `here` in `there`."""
    folder = tmp_path_factory.mktemp("site")
    here, there = folder / "here", folder / "there"
    with Rig(folder) as rig, standins.ComfyUI() as first, standins.ComfyUI() as second:
        environment = {"ORCH_MOUNTS": f"{here}={there}"}
        gpus = first, second
        rig.joined(*(rig.worker("--resources", "comfyui=1", ORCH_COMFYUI_URL=g.url, **environment) for g in gpus))
        yield SimpleNamespace(rig=rig, cluster=("--cluster", rig.address), gpus=gpus, here=here, there=there)


@pytest.fixture
def gpus(site):
    for gpu in site.gpus:
        gpu.recover()
        gpu.bills.clear()
    return site.gpus


@pytest.fixture
def clips(tmp_path):
    for seed in range(4):
        write_clip(tmp_path / f"Kiều's {seed}.mp4", blacked(pan(seed, 24), 10, 14) if seed == 2 else pan(seed, 24))
    (tmp_path / "broken.mp4").write_bytes(b"not a clip")
    return tmp_path


def comfy_show(root, server, shots, extra=""):
    root.mkdir(parents=True, exist_ok=True)
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.settings(root).items())
    return Show(root, shots, "comfyui", extra=f"[renderers.comfyui]\n{table}poll_seconds = 0.01\n{extra}")


def frozen_end(frames):
    frames[-12:] = frames[-12]
    return frames


def test_qa_equals_the_local_one(site, clips):
    arguments = ("qa", clips, "--scene", "--json", "--offline", "--no-cache")
    local, remote = orch(*arguments), orch(*arguments, *site.cluster)
    assert (remote.code, remote.out) == (1, local.out)
    assert len(remote.out.splitlines()) == 5


def test_a_render_equals_the_local_one_though_a_worker_is_killed_midway(site, studio, tmp_path, monkeypatch):
    shots = [shot(1, 1, duration=2), shot(1, 2), shot(2, 1, "kim_trong")]
    local, remote = Show(tmp_path / "local", shots), Show(tmp_path / "Truyện Kiều's tập 1", shots)
    studio.script[sid(1, 1)] = [frozen_end, frozen_end]
    local.render()

    # The only free worker gets the first take, and is killed as it opens the file.
    trap = tmp_path / "trap.py"
    trap.write_text("import av, psutil\nav.open = lambda *_, **__: psutil.Process().kill()\n", encoding="utf-8")
    (victim,) = site.rig.joined(site.rig.worker("--preload", trap))
    release = tmp_path / "release"
    with connect(site.rig.address) as workers, ThreadPoolExecutor(1) as aside:
        held = [workers.submit_needing("comfyui", partial(wait_until, release.exists)) for _ in site.gpus]
        aside.submit(lambda: (victim.wait(120), release.touch()))
        result = remote.render(*site.cluster)
        assert all(future.result() for future in held)

    assert victim.poll() is not None
    assert "has left" in result.text
    assert remote.shots() == local.shots()
    assert remote.shots()[sid(1, 1)]["repairs"] == ["TRIM_STATIC"]
    assert remote.status()["scenes"] == local.status()["scenes"]
    assert len(studio.calls()) == 6
    ours, theirs = (read_clip(show.root / show.status()["film"]).astype(int) for show in (local, remote))
    assert ours.shape == theirs.shape
    assert abs(ours - theirs).mean() < 1  # x264 gives other bytes on another number of threads


def test_each_box_renders_on_its_own_comfyui(site, gpus, tmp_path):
    both_busy = threading.Barrier(2, timeout=60)
    for gpu in gpus:
        gpu.script("submit", lambda call, work: (both_busy.wait(), work())[1])
    with standins.ComfyUI() as drivers:
        show = comfy_show(tmp_path, drivers, [shot(1, 1), shot(1, 2), shot(2, 1)])
        show.render(*site.cluster)
    assert drivers.calls == []
    assert sorted(len(gpu.bills) for gpu in gpus) == [1, 2]
    assert show.states() == ["approved"] * 3


def test_a_profile_with_settings_of_its_own_renders_on_the_boxes_too(site, gpus, tmp_path):
    with standins.ComfyUI() as drivers:
        show = comfy_show(tmp_path, drivers, [shot(1, 1, profile="wide")], '[profiles.wide]\nwidth = "50.width"')
        show.render(*site.cluster)
    (graph,) = [graph for server in (drivers, *gpus) for graph in server.bills]
    assert (drivers.calls, graph["50"]["inputs"]["width"]) == ([], 256)


def test_a_comfyui_with_a_price_is_called_by_the_driver(site, gpus, tmp_path):
    with standins.ComfyUI() as rented:
        comfy_show(tmp_path, rented, [shot(1, 1)], "price_per_second = 0.1").render(*site.cluster, "--budget", 1)
    assert [len(server.bills) for server in (rented, *gpus)] == [1, 0, 0]


def test_a_box_whose_comfyui_fails_is_named_and_the_take_can_be_made_without_the_cluster(site, gpus, tmp_path):
    for gpu in gpus:
        gpu.script("upload", standins.error(503), times=None)
    with standins.ComfyUI() as drivers:
        show = comfy_show(tmp_path, drivers, [shot(1, 1)])
        assert "ORCH_COMFYUI_URL" in show.render(*site.cluster, code=2).text
        show.render()
    assert show.shots()[sid(1, 1)]["takes"] == 1


def test_a_copy_of_the_show_is_no_mount_and_nothing_is_ordered(site, studio):
    show = Show(site.here / "show", [shot(1, 1)])
    write_marker(show.root / Layout.mark)
    shutil.copytree(show.root, site.there / "show")
    text = show.render(*site.cluster, code=2).text
    assert "ORCH_MOUNTS" in text
    assert studio.calls() == []


def test_a_worker_finds_a_clip_under_its_own_mount_or_says_that_it_cannot(site):
    seen, unseen = (write_clip(site.here / name, pan(1, 24)) for name in ("seen.mp4", "unseen.mp4"))
    site.there.mkdir(exist_ok=True)
    shutil.copy(seen, site.there)
    assert orch("qa", seen, "--offline", "--no-cache", *site.cluster).code == 0
    refused = orch("qa", unseen, "--offline", "--no-cache", *site.cluster)
    assert (refused.code, "does not see" in " ".join(refused.text.split())) == (2, True)


def test_a_windows_drivers_folders_are_mapped_by_whole_names(monkeypatch):
    monkeypatch.setenv("ORCH_MOUNTS", r"Z:\shows\=/mnt/shows; Y:=/mnt/y")
    typed = (r"Z:\shows\a\b.mp4", r"Z:\shows", r"Z:\shows2", r"Y:\c")
    mapped = [on_worker.local_path(PureWindowsPath(path).as_posix()) for path in typed]
    assert mapped == [Path("/mnt/shows/a/b.mp4"), Path("/mnt/shows"), Path("Z:/shows2"), Path("/mnt/y/c")]
    monkeypatch.setenv("ORCH_MOUNTS", "/mnt/shows")
    with pytest.raises(InputError, match="DRIVER_FOLDER=WORKER_FOLDER"):
        on_worker.local_path("/a")


def test_another_version_is_refused_before_anything_is_ordered(site, studio, tmp_path, monkeypatch):
    newer = on_worker.versions() | {"orch-film": "99.0"}
    monkeypatch.setattr(on_worker, "versions", lambda: newer)
    text = " ".join(Show(tmp_path, [shot(1, 1)]).render(*site.cluster, code=2).text.split())
    assert text.count("99.0 here") == 2
    assert studio.calls() == []


def test_equal_calls_are_not_merged_and_errors_come_back_as_they_are(site):
    with connect(site.rig.address) as workers:
        assert len(set(workers.map(os.urandom, [8] * 4))) == 4
        with pytest.raises(ValueError, match="invalid literal"):
            workers.submit(int, "x").result()
    with pytest.raises(InputError, match="closed"):
        workers.submit(int, "1")
