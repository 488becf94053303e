import random

import av
import pytest

from orchestrator.media.integrity import is_whole
from tests.media import pan, picture, tone, write_clip, write_picture

FORMS = {
    "plain.mp4": {},
    "fast_start.mp4": {"movflags": "faststart"},
    "fragments.mp4": {"movflags": "frag_keyframe+empty_moov"},
    "clip.mkv": {},
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "source.mp4", pan(1, 72), sound=tone(3))


def repack(source, target, options):
    with av.open(source) as old, av.open(target, "w", options=options) as new:
        streams = {stream: new.add_stream_from_template(stream) for stream in old.streams}
        for packet in old.demux():
            if packet.dts is not None:
                packet.stream = streams[packet.stream]
                new.mux(packet)
    return target


@pytest.mark.parametrize("name", FORMS)
def test_a_clip_is_whole_and_no_part_of_it_is(source, tmp_path, name):
    clip = repack(source, tmp_path / name, FORMS[name])
    data = clip.read_bytes()
    assert is_whole(clip)
    for tenths in range(8):
        kept = data[: len(data) * tenths // 10]
        for damaged in (kept, kept.ljust(len(data), b"\0")):
            clip.write_bytes(damaged)
            assert not is_whole(clip), (tenths, len(damaged))


def test_what_is_no_clip_is_not_whole(tmp_path):
    page = tmp_path / "page.mp4"
    page.write_text("<html><body>Sign in to use this network</body></html>")
    still = write_picture(tmp_path / "still.png", picture(1)).rename(tmp_path / "still.mp4")
    assert not any(map(is_whole, (page, still, tmp_path / "missing.mp4", tmp_path)))


@pytest.mark.parametrize("name", FORMS)
def test_no_garbled_file_raises(source, tmp_path, name):
    clip, dice = repack(source, tmp_path / name, FORMS[name]), random.Random(1)
    data, answers = clip.read_bytes(), set()
    for _ in range(40):
        at = dice.choice([dice.randrange(100), dice.randrange(len(data))])
        clip.write_bytes(data[:at] + dice.randbytes(50) + data[at + 50 :])
        answers.add(is_whole(clip))
    assert answers == {True, False}
