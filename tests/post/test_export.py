from urllib.parse import urlparse
from urllib.request import url2pathname

import av
import opentimelineio as otio
import pytest

from critic.verdict import ShotEvaluation
from detectors.finding import Finding
from orchestrator.errors import InputError
from orchestrator.post.export import export
from orchestrator.post.timeline import exact_rate, lay_out
from orchestrator.show.film import Transition
from orchestrator.store.results import Recipe
from tests.post.cuts import APPROVED, edit, event

FADE, DISSOLVE = Transition(kind="fade", seconds=0.5), Transition(kind="dissolve", seconds=0.5)
timelines = pytest.mark.parametrize("format", ["otio", "edl"])


def read_back(cut, format):
    path = cut.root / f"cut.{format}"
    export(cut, format, path)
    text = path.read_text(encoding="utf-8")
    if format == "edl":
        return otio.adapters.read_from_string(text, "cmx_3600", rate=float(exact_rate(cut.fps)))
    return otio.adapters.read_from_string(text)


def shots(timeline):
    return [clip for clip in timeline.video_tracks()[0].find_clips() if clip.name != "black"]


def file_of(clip):
    return url2pathname(urlparse(clip.media_reference.target_url).path)


def judged(*findings):
    return APPROVED.model_copy(update={"shot": ShotEvaluation(score=1, findings=findings)})


def flicker(start, end, message="The light flickers"):
    return Finding(kind="flicker", start_frame=start, end_frame=end, severity="warning", message=message)


@timelines
@pytest.mark.parametrize("fps", [24, 25, 30, 23.976, 29.97])
def test_a_timeline_reads_back_with_the_films_length_and_cut_points(tmp_path, format, fps):
    cut = edit(
        tmp_path,
        event("a.mp4", 2400, transition_in=FADE),
        event("b.mp4", 192, continuous=True, transition_out=DISSOLVE),
        event("c.mp4", 81, 16, transition_out=FADE),
        event(None, 120, shot="lacking", transition_in=FADE),
        event("d.mp4", 300, 30, transition_in=DISSOLVE, transition_out=FADE),
        fps=fps,
    )
    film, timeline = lay_out(cut), read_back(cut, format)
    assert {track.duration().to_frames() for track in timeline.tracks} == {film.frames}
    assert [clip.range_in_parent().start_time.to_frames() for clip in shots(timeline)] == [
        placed.start for placed in film.placements
    ]
    blends = [item for item in timeline.video_tracks()[0] if isinstance(item, otio.schema.Transition)]
    assert [blend.duration().to_frames() for blend in blends] == [film.placements[0].fade_in] * 6
    assert timeline.audio_tracks()
    assert [file_of(clip) for clip in shots(timeline) if clip.name != "lacking"] == [
        str(tmp_path / f"{name}.mp4") for name in "abcd"
    ]


@timelines
def test_trims_are_made_on_the_untouched_take(tmp_path, format):
    trimmed = {"recipe": Recipe(trim_head=10, trim_tail=6), "verdict": judged(flicker(20, 29))}
    cut = edit(tmp_path, event("a.mp4"), event("repaired.mp4", 224, take="take.mp4", continuous=True, result=trimmed))
    clip = shots(read_back(cut, format))[1]
    assert file_of(clip) == str(tmp_path / "take.mp4")
    assert (clip.source_range.start_time.to_frames(), clip.duration().to_frames()) == (11, 223)
    assert [(m.marked_range.start_time.to_frames(), m.color) for m in clip.markers] == [(30, "YELLOW")]


@timelines
def test_any_other_repair_points_at_the_repaired_clip(tmp_path, format):
    cropped = {"recipe": Recipe(trim_head=10, crop=(0, 8, 1280, 704)), "repairs": ("CROP_BARS",)}
    [clip] = shots(read_back(edit(tmp_path, event("repaired.mp4", take="take.mp4", result=cropped)), format))
    assert file_of(clip) == str(tmp_path / "repaired.mp4")
    assert clip.source_range.start_time.to_frames() == 0
    assert "CROP_BARS" in clip.markers[0].name


@timelines
def test_markers_stay_with_their_own_shot_across_a_dissolve(tmp_path, format):
    first = event("a.mp4", result={"verdict": judged(flicker(2, 3), flicker(22, 23))}, transition_out=DISSOLVE)
    clips = shots(read_back(edit(tmp_path, first, event("b.mp4")), format))
    assert [[m.marked_range.start_time.to_frames() for m in clip.markers] for clip in clips] == [[2, 11], []]


@timelines
def test_names_and_messages_stay_text(tmp_path, format):
    root = tmp_path / "Truyện Kiều's tập 1"
    said = judged(flicker(0, 1, "Kiều\n002  AX V C 00:00:00:00 00:00:09:00 00:00:01:00 00:00:10:00\u2028M2 x"))
    timeline = read_back(edit(root, event("cảnh #1 100%.[1-2].mp4", result={"verdict": said})), format)
    [clip] = shots(timeline)
    assert timeline.duration().to_frames() == 24
    assert file_of(clip) == str(root / "cảnh #1 100%.[1-2].mp4")
    assert "kiều 002 ax" in clip.markers[0].name.lower()


def test_a_muted_shot_keeps_its_sound_switched_off(tmp_path):
    cut = edit(tmp_path, event("a.mp4", muted=True), event("b.mp4", result={"has_sound": False}), event("c.mp4"))
    [track] = read_back(cut, "otio").audio_tracks()
    assert [(item.schema_name(), item.enabled) for item in track] == [("Clip", False), ("Gap", True), ("Clip", True)]


def test_a_thousand_events_go_into_otio_and_are_refused_as_an_edl(tmp_path):
    events = [event(f"{n}.mp4", 240) for n in range(1000)]
    assert read_back(edit(tmp_path, *events), "otio").duration().to_frames() == 240_000
    with pytest.raises(InputError, match=r"999 events.*1000.*--format otio"):
        export(edit(tmp_path, *events), "edl", tmp_path / "cut.edl")
    assert not (tmp_path / "cut.edl").exists()
    assert read_back(edit(tmp_path, *events[:999]), "edl").duration().to_frames() == 239_760


def test_a_rate_without_timecode_is_refused_as_an_edl(tmp_path):
    with pytest.raises(InputError, match=r"16 fps.*--format otio"):
        export(edit(tmp_path, event("a.mp4"), fps=16), "edl", tmp_path / "cut.edl")


def test_an_output_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cut\.srt could not be written"):
        export(edit(tmp_path, event("a.mp4")), "srt", tmp_path / "file" / "cut.srt")


def test_subtitles_follow_the_real_cut(tmp_path):
    cut = edit(
        tmp_path,
        event("a.mp4", 192, dialogue="Trăm năm trong cõi người ta"),
        event("b.mp4", 24 * 3600 + 1, continuous=True),
        event("c.mp4", 48, dialogue="One\r\n\r\nTwo", transition_out=DISSOLVE),
        event("d.mp4", 48, dialogue="Three"),
    )
    export(cut, "srt", tmp_path / "cut.srt")
    assert (tmp_path / "cut.srt").read_text(encoding="utf-8") == (
        "1\n00:00:00,000 --> 00:00:08,000\nTrăm năm trong cõi người ta\n\n"
        "2\n01:00:08,000 --> 01:00:09,750\nOne\nTwo\n\n"
        "3\n01:00:09,750 --> 01:00:11,500\nThree\n\n"
    )


def test_a_player_shows_dialogue_as_it_was_written(tmp_path):
    words = "<i>Kiều</i> a < b\n\n2\n00:00:05,000 --> 00:00:06,000"
    export(edit(tmp_path, event("a.mp4", dialogue=words)), "srt", tmp_path / "cut.srt")
    with av.open(str(tmp_path / "cut.srt")) as subtitles:
        shown = "\n".join(cue.dialogue.decode() for cue in subtitles.decode(subtitles=0))
    assert shown.replace("\u2060", "") == words.replace("\n\n", "\n")
