import pytest

from orchestrator.errors import InputError
from orchestrator.qa.clips import find_clips
from orchestrator.qa.timecode import timecode


@pytest.fixture
def found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def found(files, *arguments):
        for name in files.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return " ".join(find_clips(arguments)).replace("\\", "/")

    return found


def test_a_folder_gives_its_videos_in_natural_order_at_any_depth(found):
    files = "a/shot10.mp4 a/Shot2.MOV a/scene10/x.mp4 a/scene9/x.mkv a/labels.json a/._shot1.mp4 a/.cache/y.mp4"
    assert found(files, "a") == "a/scene9/x.mkv a/scene10/x.mp4 a/Shot2.MOV a/shot10.mp4"


def test_names_keep_their_order_and_spelling_whatever_they_are(found):
    assert found("b.mp4 a.txt", "./b.mp4", "gone.mp4", "a.txt", "b.mp4") == "./b.mp4 gone.mp4 a.txt b.mp4"


def test_wildcards_are_expanded_as_powershell_does_not(found):
    assert found("[v2]/s10.mp4 [v2]/s9.mp4 [v2]/s1.mov v/s1.mp4", "[v2]/*.mp4") == "[v2]/s9.mp4 [v2]/s10.mp4"


@pytest.mark.parametrize(("argument", "words"), [("notes", "no video files"), ("*.mp4", "no file matches")])
def test_finding_nothing_is_an_error_and_not_a_pass(found, argument, words):
    with pytest.raises(InputError, match=words):
        found("notes/a.txt", argument)


@pytest.mark.parametrize(
    ("frame", "fps", "written"),
    [(0, 24, "00:00:00"), (239, 24, "00:09:23"), (1800, 29.97, "01:00:00"), (90001, 25, "1:00:00:01")],
)
def test_timecode(frame, fps, written):
    assert timecode(frame, fps) == written
