import json

import pytest

from orchestrator.renderers.protocol import Failed, Lost, Unavailable
from tests.renderers.services import rigged
from tests.standins import Reply, error
from tests.standins.comfyui import WORKFLOW


@pytest.fixture
def rig(tmp_path, monkeypatch):
    with rigged("comfyui", tmp_path, monkeypatch) as rig:
        yield rig


def test_the_take_is_mapped_into_the_workflow(rig):
    renderer = rig.build(fps=16, frame_step=4, width="50.width", negative_prompt=["7.text", "8.text"])
    renderer.submit(rig.request(duration=5, seed=77))
    inputs = {key: node["inputs"] for key, node in rig.service.bills[0].items()}
    assert (inputs["3"]["seed"], inputs["50"]["length"], inputs["50"]["width"]) == (77, 81, 256)
    assert inputs["7"]["text"].startswith("blurry, cuts, ")
    assert inputs["8"]["text"].startswith("cuts, ")
    assert inputs["52"]["image"] in rig.service.pictures


def test_scenery_never_starts_from_the_picture_saved_in_the_workflow(rig):
    rig.build().submit(rig.request(start_frame=None))
    (graph,) = rig.service.bills
    assert "52" not in graph
    assert "start_image" not in graph["50"]["inputs"]


def test_scenery_can_have_a_workflow_of_its_own(rig):
    text_only = {key: node for key, node in WORKFLOW.items() if key != "52"}
    text_only["50"] = {"class_type": "EmptyLatentVideo", "inputs": {"length": 1}}
    (rig.stage.root / "text.json").write_text(json.dumps(text_only), encoding="utf-8")
    renderer = rig.build(text_workflow="text.json")
    for request in (rig.request(start_frame=None), rig.request()):
        renderer.submit(request)
    assert [graph["50"]["class_type"] for graph in rig.service.bills] == ["EmptyLatentVideo", "WanImageToVideo"]
    assert "text.json" in rig.build(text_workflow="text.json", width="50.width").problems()[0]


def test_a_continuous_take_needs_somewhere_to_put_its_start_frame(rig):
    with pytest.raises(Failed, match="start_frame ="):
        rig.build(start_frame=[]).submit(rig.request(take_type="CONTINUOUS_TAKE"))
    assert not rig.service.calls


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"workflow": ""}, "names no `workflow`"),
        ({"workflow": "gone.json"}, "gone.json"),
        ({"prompt": []}, "where the prompt goes"),
        ({"prompt": "6"}, "NODE.INPUT"),
        ({"prompt": "99.text"}, "6 (Prompt v1.2)"),
        ({"prompt": "CLIPTextEncode.text"}, "several nodes"),
        ({"seed": "3.noise_seed"}, "It has seed, positive"),
        ({"prompt": "3.positive"}, "from another node"),
        ({"output": "61"}, "`output`"),
    ],
)
def test_a_wrong_mapping_is_named_before_anything_is_sent(rig, options, words):
    renderer = rig.build(**options)
    (problem,) = renderer.problems()
    assert words in problem
    with pytest.raises(Unavailable):
        renderer.submit(rig.request())
    assert not rig.service.calls


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"nodes": [], "links": []}', "editor's own format"),
        ("{", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("[]", "not a workflow"),
        (json.dumps(WORKFLOW | {"1": 5}), "node 1 has no class_type"),
    ],
)
def test_a_wrong_file_says_how_to_export_the_right_one(rig, text, words):
    (rig.stage.root / "wan.json").write_text(text, encoding="utf-8")
    (problem,) = rig.build().problems()
    assert all(part in problem for part in ("wan.json", words, "Export (API)"))


def test_the_servers_refusal_names_the_node(rig):
    with pytest.raises(Failed, match=r"node 52 \(LoadImage\): Value not in list") as raised:
        rig.build(start_frame=[]).submit(rig.request())
    assert not raised.value.billed


def test_errors_in_an_accepted_workflow_explain_a_missing_video(rig):
    errors = {"60": {"class_type": "SaveVideo", "errors": [{"message": "Required input is missing", "details": "fps"}]}}
    rig.service.script("submit", lambda call, work: Reply(work(ending="empty").body | {"node_errors": errors}))
    renderer = rig.build()
    with pytest.raises(Failed, match=r"Required input is missing: fps.*text_workflow"):
        renderer.poll(renderer.submit(rig.request(start_frame=None)))


def test_only_the_named_output_counts(rig):
    renderer = rig.build(output="LoadImage")
    with pytest.raises(Failed, match="no video"):
        renderer.poll(renderer.submit(rig.request()))


def test_a_failed_upload_is_not_a_lost_job(rig):
    rig.service.script("upload", error(500))
    with pytest.raises(Unavailable, match="start frame"):
        rig.build().submit(rig.request())


def test_a_restart_loses_the_job(rig):
    renderer = rig.build()
    job = renderer.submit(rig.request())
    rig.service.jobs.clear()
    with pytest.raises(Lost, match="restarted"):
        renderer.poll(job)


def test_the_environment_names_the_server_and_only_another_machine_is_hosted(rig, monkeypatch):
    assert rig.build(url="http://gpu.invalid:8188").terms.hosted
    monkeypatch.setenv("ORCH_COMFYUI_URL", f"{rig.service.url}/")
    renderer = rig.build(url="http://127.0.0.1:0")
    assert not renderer.terms.hosted
    assert renderer.poll(renderer.submit(rig.request()))
