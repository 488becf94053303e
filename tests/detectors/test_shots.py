import numpy as np
import pytest

from detectors import ScanSettings, scan, split_shots, windows
from tests.media import pan, write_clip

NO_TEXT = ScanSettings.model_validate({"text": {"enabled": False}})


@pytest.fixture(scope="module")
def edit(tmp_path_factory):
    """Every kind of transition, in 200 frames."""
    frames = np.concatenate([pan(1, 40), pan(2, 50), pan(3, 50), pan(4, 60)]).astype(np.float32)
    ramp = np.linspace(0, 1, 14)[1:-1, None, None, None]
    frames[78:90] = frames[78:90] * (1 - ramp) + pan(3, 12, -0.6)[::-1] * ramp
    frames[124:136] *= 1 - ramp
    frames[136:140] = 0
    frames[140:152] *= ramp
    frames[170:190] = frames[170]
    frames[190:] = pan(4, 41)[31:]
    return write_clip(tmp_path_factory.mktemp("edit") / "edit.mp4", frames.round().astype(np.uint8))


def test_shots_and_transitions_tile_the_file(edit):
    scanned = scan(edit, NO_TEXT)
    shots = split_shots(scanned)
    assert [tuple(shot.model_dump().values()) for shot in shots] == [
        (0, 39, None, "cut"),
        (40, 77, "cut", "dissolve"),
        (90, 123, "dissolve", "fade_out"),
        (136, 139, "fade_out", "fade_in"),
        (152, 199, "fade_in", None),
    ]
    gradual = [found for found in scanned.findings if found.kind in ("dissolve", "fade_in", "fade_out")]
    covered = [frame for part in shots + gradual for frame in range(part.start_frame, part.end_frame + 1)]
    assert sorted(covered) == list(range(200))


@pytest.mark.parametrize("window", [44, 90, 140])
def test_the_borders_between_windows_change_nothing(edit, monkeypatch, window):
    whole = scan(edit, NO_TEXT)
    monkeypatch.setattr(windows, "WINDOW", window)
    monkeypatch.setattr(windows, "MARGIN", 30)
    windowed = scan(edit, NO_TEXT)
    spans = [[(f.kind, f.start_frame, f.end_frame) for f in scanned.findings] for scanned in (whole, windowed)]
    assert spans[0] == spans[1]
    assert {kind for kind, *_ in spans[0]} == {"cut", "dissolve", "fade_out", "black", "fade_in", "frozen"}
    assert whole.motion.tobytes() == windowed.motion.tobytes()


def test_a_scan_repeats_exactly_and_reports_progress(edit):
    told = []
    first, second = scan(edit, progress=lambda *counts: told.append(counts)), scan(edit, keep_thumbnails=True)
    assert first.findings == second.findings
    assert first.luma.tobytes() == second.luma.tobytes()
    assert (told[0], told[-1], sorted(told)) == ((0, 200), (200, 200), told)
