import av
import numpy as np
import pytest

from detectors import scan
from tests.media import RATE, pan, tone, write_clip


@pytest.fixture
def hear(tmp_path):
    """Three seconds of picture, at 8 frames a second."""
    frames = pan(1, 24, 2)[:, :36, :64]
    return lambda sound: scan(write_clip(tmp_path / "clip.mp4", frames, 8, sound))


def findings(scanned):
    return [(found.kind, found.severity, found.start_frame, found.end_frame) for found in scanned.findings]


def test_no_track_is_no_finding(hear):
    scanned = hear(None)
    assert (scanned.audio, scanned.findings) == (None, ())


def test_a_reference_tone_reads_as_the_standard_says(hear):
    scanned = hear(tone(3, 997, 0.1))
    assert scanned.findings == ()
    assert scanned.audio.loudness == pytest.approx(-23.01, abs=0.15)
    assert -20.5 < scanned.audio.peak < -15  # AAC overshoots at the onset
    assert scanned.audio.seconds == pytest.approx(3, abs=0.05)
    assert np.median(scanned.audio.levels) == pytest.approx(-23, abs=0.3)


def test_loudness_is_weighted_as_the_ear_hears(hear):
    assert hear(tone(3, 6000, 0.1)).audio.loudness == pytest.approx(-19.7, abs=0.3)


def test_silence_and_quiet_are_only_noted(hear):
    assert findings(hear(tone(3, level=0))) == [("silence", "info", 0, 23)]
    assert findings(hear(tone(3, level=0.004))) == [("loudness", "info", 0, 23)]


def test_a_drop_out(hear):
    sound = tone(3)
    sound[round(1.3 * RATE) : round(1.6 * RATE)] = 0
    assert findings(hear(sound)) == [("dropout", "warning", 10, 12)]


def test_a_pause_between_notes_is_no_drop_out(hear):
    note = tone(1.5) * np.exp(-np.arange(round(1.5 * RATE), dtype=np.float32) / RATE * 9)
    assert findings(hear(np.tile(note, 2))) == []


def test_a_gated_pause_between_words_is_no_drop_out(hear):
    decibels = np.interp(np.arange(3 * RATE) / RATE, [1.3, 1.34, 1.6, 1.61], [0, -58, -58, 0])
    assert findings(hear(tone(3) * (10 ** (decibels / 20)).astype(np.float32))) == []


def test_clipping_is_an_error_and_one_loud_bang_is_not(hear):
    sound = tone(3)
    sound[RATE : 2 * RATE] = np.clip(tone(1, level=3), -1, 1)
    assert ("clipping", "error", 8, pytest.approx(16, abs=1)) in findings(hear(sound))
    sound[RATE + 1000 : 2 * RATE] *= 0.1
    assert [severity for _, severity, *_ in findings(hear(sound))] == ["info"]


def test_a_tone_that_just_touches_full_scale_is_not_clipped(hear):
    assert "error" not in [severity for _, severity, *_ in findings(hear(tone(3, level=0.99)))]


def test_length(hear):
    assert findings(hear(tone(2.95))) == []
    assert findings(hear(tone(2))) == [("audio_length", "warning", 16, 23)]


def test_a_track_that_does_not_decode(tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", pan(1, 24), sound=tone(1))
    data = bytearray(clip.read_bytes())
    with av.open(str(clip)) as container:
        for packet in list(container.demux(audio=0))[5:-5]:
            data[packet.pos : packet.pos + packet.size] = b"\x55" * packet.size
    clip.write_bytes(data)
    assert findings(scan(clip)) == [("audio_broken", "error", 0, 23)]
