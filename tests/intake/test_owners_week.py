"""A half-made production of 103 shots is brought in, finished by hand, and put away."""

import json
import os
from pathlib import Path

import pytest

from tests.media import pan, picture, read_picture, write_clip, write_picture
from tests.shows import SHOT_LIST, orch, sid

CAST = {
    "Thúy Kiều": "04_Assets/characters/01_Main_Protagonists/thuy_kieu_maiden_16yo_720p.png",
    "Kim Trọng": "04_Assets/characters/01_Main_Protagonists/kim_trong_18yo_720p.png",
    "Đạm Tiên": "04_Assets/characters/02_Others/dam_tien_ghost_720p.png",
}
WIDTH, HEIGHT, FRAMES = 128, 72, 12
MADE, PREMATURE = 20, 29


def build(root):
    """Scenes of four shots, in two chains of two. Each cut has a frame of its own, as keyframes give."""
    rows, names = [], list(CAST)
    for seed, path in enumerate(CAST.values()):
        write_picture(root / path, picture(1000 + seed, WIDTH, HEIGHT))
    for index in range(103):
        name, shot = names[index // 2 % 3], sid(index // 4 + 1, index % 4 + 1)
        wrong = names[(index // 2 + 1) % 3] if index % 10 == 1 else None
        row = {"shot_id": shot, "muse_prompt": f"{name} bước đi, lần {index}", "duration": "0.5s"}
        rows.append(row | {"character_anchor": name, "character_asset_ref": CAST[wrong or name].replace("/", "\\")})
        if index % 2 == 0:
            frames = [picture(index, WIDTH, HEIGHT)]
            rows[-1]["start_frame"] = f"04_Assets/keyframes/{shot}/start.png"
            write_picture(root / rows[-1]["start_frame"], frames[0])
        if index < MADE or index == PREMATURE:
            frames = pan(frames[-1], FRAMES)
            write_clip(root / f"04_Assets/videos/{shot}_10s_v1.mp4", frames)
    (root / SHOT_LIST).parent.mkdir(parents=True)
    (root / SHOT_LIST).write_text(json.dumps({"shots": rows}, ensure_ascii=False, indent=2), encoding="utf-8-sig")
    return [row["shot_id"] for row in rows]


def media():
    files = (path for path in Path().rglob("*") if path.is_file() and "orch-" not in path.parts[0])
    return {path: path.read_bytes() for path in files}


def answer(*arguments, code):
    result = orch(*arguments, "--json")
    assert result.code == code, result.text
    return json.loads(result.out)


@pytest.mark.slow
def test_from_init_to_archive(tmp_path, monkeypatch, fast):
    root = tmp_path / "Truyện Kiều's tập 1"
    shots = build(root)
    monkeypatch.chdir(root)
    assert orch("init").code == 0

    problems = answer("episode", "check", "ep01", code=1)["problems"]
    assert [p["shot"] for p in problems if p["kind"] == "safeguard"] == shots[1::10]
    assert [p["shot"] for p in problems if p["kind"] == "premature"] == [shots[PREMATURE]]
    fixed = answer("episode", "check", "ep01", "--fix", code=1)
    assert (len(fixed["fixed"]), {p["kind"] for p in fixed["problems"]}) == (11, {"stray", "premature"})
    assert answer("episode", "sync-to-master", code=0)["episodes"][0]["shots"] == 103
    adoption = answer("episode", "adopt", "ep01", "--offline", code=1)
    assert (len(adoption["adopted"]), len(adoption["obstacles"])) == (MADE, 1)

    asked = []
    for _ in range(2):
        for card in (row for row in answer("render", "ep01", "--offline", code=1)["shots"] if row["card"]):
            asked.append(card["id"])
            start = read_picture(next(Path(card["card"]).glob("start_*")))
            download = write_clip(f"episodes/ep01/inbox/download ({len(asked)}).mp4", pan(start, FRAMES))
            os.utime(download, (0, 0))  # it finished downloading long ago
    status = answer("render", "ep01", "--offline", code=0)
    assert sorted(asked) == shots[MADE:]
    assert (status["film"], status["generations"]) == ("episodes/ep01/out/ep01.mp4", 103 - MADE)

    before = media()
    answer("episode", "archive", "ep01", code=0)
    assert not list(Path("04_Assets").rglob("*.mp4"))
    assert len(list(Path("04_Assets").rglob("*.png"))) == len(CAST) + 52
    assert orch("render", "ep01").code == 2
    answer("episode", "restore", "ep01", code=0)
    assert media() == before
    assert answer("status", "ep01", code=0)["film"] == status["film"]
