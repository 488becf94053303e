"""What a run does about faults that would pass from shot to shot."""

import numpy as np
import pytest

from tests.critic.test_decay import burn, scene
from tests.media import FPS, pan, read_clip, read_picture
from tests.shows import Show, shot, sid

TAKES, FRAMES = 5, 5 * FPS


def burnt(frames, shares):
    return np.array([burn(f.astype(np.float32), s).clip(0, 255) for f, s in zip(frames, shares, strict=True)], np.uint8)


def replay(root, studio, strength):
    """One long clip, cut into a chain of five-second takes. Each shares a frame with the next."""
    frames = pan(scene(), TAKES * FRAMES + 1, 0.1)
    frames = burnt(frames, np.linspace(0, strength, len(frames)))
    for at in range(TAKES):
        studio.script[sid(1, at + 1)] = [lambda _, at=at: frames[at * FRAMES : (at + 1) * FRAMES + 1]] * 3
    return Show(root, [shot(1, at + 1, duration=5) for at in range(TAKES)])


def test_a_burning_chain_is_stopped_before_its_last_take_and_can_start_afresh(tmp_path, studio):
    show = replay(tmp_path, studio, 0.8)
    show.render(code=1)
    bought = studio.calls()
    assert bought == [sid(1, at + 1) for at in range(len(bought))]
    assert 1 <= len(bought) < TAKES
    held = show.status()["shots"][len(bought)]
    assert held["state"] == "needs_review"
    assert all(words in held["reason"] for words in ("burn", f"orch retake {held['id']} --as-cut"))
    show.render(code=1)
    assert studio.calls() == []

    studio.script.clear()
    show.orch("retake", held["id"], "--as-cut", code=0)
    show.render("--shot", held["id"], code=None)
    assert [request.take_type for request in studio.requests] == ["CINEMATIC_CUT"]
    assert show.shots()[held["id"]]["state"] == "approved"


def test_a_clean_chain_is_not_stopped(tmp_path, studio):
    show = replay(tmp_path, studio, 0)
    show.render()
    assert len(studio.calls()) == TAKES
    assert [row["repairs"] for row in show.status()["shots"]] == [[]] * TAKES


def test_a_slight_burn_that_each_take_adds_to_its_tail_is_graded_away(tmp_path, studio):
    for at in range(2, 6):
        studio.script[sid(1, at)] = [lambda frames: burnt(frames, np.linspace(0, 0.08, len(frames)))]
    show = Show(tmp_path, [shot(1, at, duration=1.5) for at in range(1, 6)])
    show.render()
    film = read_clip(show.root / show.status()["film"]).astype(float)
    assert [row["repairs"] for row in show.status()["shots"]][1:] == [["APPLY_COLOR_MATCH"]] * 4
    assert film[-1].std() == pytest.approx(film[0].std(), rel=0.08)


def stamped(frames):
    frames[-10:, 50:94, 106:150] = np.indices((44, 44)).sum(axis=0)[..., None] // 11 % 2 * 255
    return frames


@pytest.mark.parametrize(
    "spoil",
    [stamped, lambda frames: burnt(frames, np.linspace(-14, 4, len(frames)).clip(0, 1))],
    ids=["stamp", "burn"],
)
def test_a_spoilt_ending_is_trimmed_and_never_seeds_the_next_shot(tmp_path, studio, spoil):
    clean = pan(scene(), 144, 0.3)
    studio.script[sid(1, 1)] = [lambda _: spoil(clean.copy())]
    show = Show(tmp_path, [shot(1, 1, duration=6), shot(1, 2)])
    show.render()
    assert "TRIM_ENDS" in show.shots()[sid(1, 1)]["repairs"]
    start = read_picture(studio.requests[1].start_frame).astype(float)
    assert min(np.abs(start - frame)[50:94, 106:150].mean() for frame in clean[100:]) < 4
    assert len(studio.requests) == 2


def test_the_film_moves_on_at_every_frame_of_a_join_that_stalls_on_both_sides(tmp_path, studio):
    studio.script[sid(1, 1)] = [lambda frames: frames[[*range(21), 20, 20, 20]]]
    studio.script[sid(1, 2)] = [lambda frames: frames[[0, 0, 1, 0, *range(1, 21)]]]
    show = Show(tmp_path, [shot(1, 1), shot(1, 2)])
    show.render()
    film = read_clip(show.root / show.status()["film"]).astype(float)
    steps = np.abs(np.diff(film, axis=0)).mean(axis=(1, 2, 3))
    assert len(film) == 41
    assert steps.min() > 0.5
