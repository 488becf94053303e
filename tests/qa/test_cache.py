import os
import shutil
from pathlib import Path

import pytest

from orchestrator.qa import inspection
from tests.standins.local import LocalModel
from tests.standins.verdicts import verdict


@pytest.fixture
def scans(monkeypatch):
    """The names of the clips that have been decoded."""
    names, scan = [], inspection.scan
    monkeypatch.setattr(inspection, "scan", lambda path, settings: names.append(path.name) or scan(path, settings))
    return names


def test_a_second_run_decodes_nothing_and_prints_the_same(run, scans):
    first = run("qa", ".", "--json")
    assert run("qa", ".", "--json").out == first.out
    assert len(scans) == 2
    assert run("qa", ".", "--json", "--no-cache").out == first.out
    assert len(scans) == 4


def test_it_goes_by_content_not_by_name_or_date(run, here, scans):
    assert run("qa", "clean.mp4").code == 0
    before = (here / "clean.mp4").stat()
    (here / "clean.mp4").rename(here / "renamed.mp4")
    shutil.copy(here / "black.mp4", here / "clean.mp4")
    os.utime(here / "clean.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    lines = run("qa", "renamed.mp4", "clean.mp4", "--json").lines
    assert [(line["file"], line["verdict"]["approved"]) for line in lines] == [
        ("renamed.mp4", True),
        ("clean.mp4", False),
    ]
    assert scans == ["clean.mp4", "clean.mp4"]


def test_other_settings_or_another_critic_judge_again(run, here, scans, monkeypatch):
    run("qa", "clean.mp4")
    (here / "orch.toml").write_text("[critic]\nthreshold = 0.9\n", encoding="utf-8")
    run("qa", "clean.mp4")
    monkeypatch.setattr("orchestrator.qa.cache._critic_source_digest", lambda: "the next release")
    run("qa", "clean.mp4")
    assert len(scans) == 3


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe", b'{"verdict": 1}', b"[" * 100_000], ids=range(4))
def test_a_damaged_entry_is_replaced(run, scans, damage):
    first = run("qa", "black.mp4", "--json")
    (entry,) = Path(os.environ["ORCH_CACHE_DIR"]).rglob("*.json")
    entry.write_bytes(damage)
    assert run("qa", "black.mp4", "--json").out == run("qa", "black.mp4", "--json").out == first.out
    assert len(scans) == 2


def test_a_cache_that_cannot_be_written_stops_nothing(run, here, monkeypatch):
    monkeypatch.setenv("ORCH_CACHE_DIR", str(here / "black.mp4"))
    done = run("qa", "clean.mp4")
    assert (done.code, done.err) == (0, "")


def test_a_model_is_asked_once_and_only_about_clips_that_pass(run, here):
    with LocalModel() as model:
        model.script("critic", verdict(anatomy_and_physics=0.2, approved=False, faults=["Six fingers"]))
        settings = f'[critic]\ntiers = ["local"]\nrubric = "rules.txt"\n[critic.local]\nurl = "{model.url}/v1"\n'
        (here / "orch.toml").write_text(f'{settings}model = "eye"\n', encoding="utf-8")
        (here / "rules.txt").write_text("No watches.", encoding="utf-8")
        assert [line["verdict"]["tier"] for line in run("qa", ".", "--json").lines] == ["heuristic", "local"]
        assert "Six fingers" in run("qa", ".").out
        assert run("qa", "clean.mp4", "--offline").code == 0
        assert len(model.calls) == 1
        (here / "rules.txt").write_text("No phones.", encoding="utf-8")
        run("qa", ".")
        assert len(model.calls) == 2
