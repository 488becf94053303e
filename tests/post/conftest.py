import shutil

import imageio_ffmpeg
import pytest


@pytest.fixture(params=["system", "bundled"])
def each_ffmpeg(request, monkeypatch, _no_keys):
    """Runs a test under the system's ffmpeg and under imageio-ffmpeg's."""
    program = imageio_ffmpeg.get_ffmpeg_exe() if request.param == "bundled" else shutil.which("ffmpeg")
    if program is None:
        pytest.skip("this system has no ffmpeg of its own on PATH")
    monkeypatch.setenv("ORCH_FFMPEG", program)
