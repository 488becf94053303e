import base64
import re

import cv2
import numpy as np

from orchestrator.qa.strip import CURVE_POINTS, _curve


def test_the_report_shows_each_finding_with_its_evidence(run, here):
    assert run("qa", "black.mp4", "gone.mp4", "--report", "out/report.html").code == 1
    page = (here / "out/report.html").read_text(encoding="utf-8")
    assert "00:00:20-00:00:22" in page
    assert "unreadable" in page
    assert page.count("<polyline") == 2
    evidence = re.findall(r'base64,([^"]+)" alt="Frame (\d+)"', page.partition('class="evidence"')[2])
    pictures = {int(n): cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), 0) for data, n in evidence}
    assert {frame: bool(picture.mean() < 5) for frame, picture in pictures.items()} == {
        19: False,
        20: True,
        21: True,
        22: True,
        23: False,
    }


def test_the_report_stands_alone_and_keeps_names_as_text(run, here):
    run("qa", "clean.mp4", "<script>alert(1)<b>.mp4", "--scene", "--report", "report.html")
    page = (here / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))


def test_the_report_is_the_same_bytes_from_a_cache_with_or_without_pictures(run, here):
    run("qa", ".")
    run("qa", ".", "--report", "a.html")
    run("qa", ".", "--report", "b.html")
    run("qa", ".", "--report", "c.html", "--no-cache")
    assert len({(here / name).read_bytes() for name in ("a.html", "b.html", "c.html")}) == 1


def test_a_report_that_cannot_be_written_still_leaves_the_results(run):
    done = run("qa", "clean.mp4", "--json", "--report", "black.mp4/report.html")
    assert (done.code, len(done.lines)) == (2, 1)
    assert "report.html" in done.err


def test_one_black_frame_in_an_hour_stays_on_the_curve():
    luma = np.full(86_400, 255.0)
    luma[54_321] = 0
    points = _curve(luma, 255).split()
    assert "54321.5,100.0" in points
    assert len(points) <= CURVE_POINTS
