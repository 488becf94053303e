from pathlib import Path

import ffmpeg
import pytest

from orchestrator.errors import InputError
from orchestrator.media.ffmpeg import FfmpegError, executable, read, run, source, target, version
from tests.post.cuts import BUNDLED


def grey_frames():
    return ffmpeg.input("pipe:", f="rawvideo", s="16x16", pix_fmt="gray")


def test_the_bundled_program_serves_when_path_has_none(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert executable() == BUNDLED
    assert version().lstrip("n")[0].isdigit()


def test_a_wrong_choice_of_program_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("ORCH_FFMPEG", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="ORCH_FFMPEG"):
        executable()


@pytest.mark.parametrize("name", ["-y.mp4", "Kiều's 100%d [1].mp4", "concat:a.mp4"])
def test_any_name_is_just_a_file(tmp_path, monkeypatch, name):
    if Path(name).name != name or (":" in name and tmp_path.drive):
        pytest.skip("Windows has no such file names")
    monkeypatch.chdir(tmp_path)
    run(grey_frames().output(target(Path(name))), [bytes(256)] * 3)
    frames = read(source(Path(name)).output("pipe:", f="rawvideo", pix_fmt="gray"), 256)
    assert [len(frame) for frame in frames] == [256] * 3


def test_a_failure_gives_ffmpegs_reason_even_while_frames_are_being_fed(tmp_path):
    with pytest.raises(FfmpegError, match="No such file"):
        run(grey_frames().output(target(tmp_path / "absent" / "a.mp4")), iter(lambda: bytes(256), None))


def test_an_error_in_the_frames_reaches_the_caller(tmp_path):
    def frames():
        yield bytes(256)
        raise OSError("the take has gone")

    with pytest.raises(OSError, match="the take has gone"):
        run(grey_frames().output(target(tmp_path / "a.mp4")), frames())
