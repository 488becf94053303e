"""Getting models, and going on without them. The hub's real client talks to a stand-in."""

import hashlib
import json

import pytest
from huggingface_hub import constants

from detectors.learned.catalogue import SFACE, YUNET
from tests.media import pan, picture, write_clip, write_picture
from tests.shows import orch
from tests.standins.hub import Hub
from tests.standins.server import error

WEIGHTS = b"not really weights"
(FILE,) = YUNET.files


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.setenv("ORCH_MODELS", str(tmp_path / "mô hình"))
    monkeypatch.setitem(YUNET.files, FILE, hashlib.sha256(WEIGHTS).hexdigest())
    with Hub({(YUNET.repo, FILE): WEIGHTS}) as server:
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        template = f"{server.url}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield server


@pytest.fixture
def why_unchecked(tmp_path):
    """Runs `orch qa` with a portrait. The clip must pass, with its identity unchecked."""
    clip, face = write_clip(tmp_path / "a.mp4", pan(1, 12)), write_picture(tmp_path / "kim.png", picture(1))

    def run(*flags):
        done = orch("qa", clip, "--portrait", face, "--json", *flags)
        verdict = json.loads(done.out)["verdict"]
        assert (done.code, "identity" in verdict["checked"]) == (0, False)
        return verdict["why_unchecked"]["identity"]

    return run


def state_in_doctor():
    return next(part["state"] for part in json.loads(orch("doctor", "--json").out)["parts"] if "yunet" in part["part"])


def test_fetch_downloads_once_and_mends_a_half_file(hub):
    assert state_in_doctor() == "absent"
    assert [orch("models", "fetch", "yunet").code for _ in range(2)] == [0, 0]
    assert len(hub.sent("download")) == 1
    (YUNET.folder / FILE).write_bytes(WEIGHTS[:5])
    assert state_in_doctor() == "fault"
    assert orch("models", "fetch", "yunet").code == 0
    assert (YUNET.folder / FILE).read_bytes() == WEIGHTS
    assert json.loads(orch("models", "list", "--json").out)["models"][0]["problem"] is None


def test_one_failed_download_does_not_stop_the_others(hub):
    done = orch("models", "fetch", "sface", "yunet")
    assert (done.code, SFACE.repo in done.err, YUNET.problem()) == (1, True, None)


def test_another_file_than_the_pinned_one_is_never_used(hub, why_unchecked):
    hub.files[YUNET.repo, FILE] = b"something else"
    assert orch("models", "fetch", "yunet").code == 1
    assert "is the wrong file. Run `orch models fetch`" in why_unchecked()


def test_an_unknown_name_gets_the_nearest(hub):
    done = orch("models", "fetch", "yunnet")
    assert (done.code, "yunet" in done.err, hub.calls) == (2, True, [])


def test_a_model_comes_on_first_need_but_never_offline(hub, why_unchecked):
    assert "Run `orch models fetch`" in why_unchecked("--offline")
    assert hub.calls == []
    assert "does not load" in why_unchecked()
    assert (YUNET.folder / FILE).read_bytes() == WEIGHTS


def test_a_hub_that_is_down_is_asked_once_and_the_run_goes_on(hub, why_unchecked):
    hub.script("metadata", error(403), times=None)
    assert "could not be downloaded" in why_unchecked()
    assert "could not be downloaded" in why_unchecked()
    assert len([call for call in hub.calls if FILE in call.path]) == 1
