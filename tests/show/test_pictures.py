import numpy as np
import pytest
from PIL import Image

from detectors import scan
from orchestrator.show import pictures
from tests.media import pan, picture, read_picture, write_clip, write_picture
from tests.shows import Show, portrait, shot


def test_a_tall_portrait_is_not_squashed_and_its_margins_are_no_letterbox(tmp_path):
    tall = picture(1, 720, 1280)
    tall[440:840, 160:560] = (0, 0, 255)
    pictures.fit(write_picture(tmp_path / "tall.png", tall), tmp_path / "fitted.png", 640, 360)
    fitted = read_picture(tmp_path / "fitted.png")
    middle = fitted[:, 219:421]
    rows, columns = np.nonzero((middle[..., 2] > 250) & (middle[..., 1] < 5))
    assert fitted.shape == (360, 640, 3)
    assert abs(np.ptp(rows) - np.ptp(columns)) <= 2
    assert "letterbox" not in {found.kind for found in scan(write_clip(tmp_path / "a.mp4", pan(fitted, 12))).findings}


def test_a_phone_picture_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert pictures.inspect(tmp_path / "a.jpg")[:2] == (20, 40)


def test_what_is_not_a_picture_is_refused(tmp_path):
    (tmp_path / "secret.png").write_text("GEMINI_API_KEY=abc", encoding="utf-8")
    with pytest.raises(ValueError, match="not a readable picture"):
        pictures.inspect(tmp_path / "secret.png")


def test_a_huge_picture_is_refused(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    with pytest.raises(ValueError, match="over the limit"):
        pictures.inspect(tmp_path / "huge.png")


@pytest.mark.parametrize("margins", [(0.02, 0.02, 0.02, 0.02), (0.1, 0, 0, 0.05)])
def test_another_characters_cropped_portrait_is_no_start_frame(tmp_path, margins):
    show = Show(tmp_path, [shot(1, 1, start_frame="crop.png")], "inbox")
    with Image.open(tmp_path / portrait("kim_trong")) as whole:
        left, top, right, bottom = (share * side for share, side in zip(margins, whole.size * 2, strict=True))
        whole.crop((left, top, whole.width - right, whole.height - bottom)).save(tmp_path / "crop.png")
    assert "belongs to Kim Trọng" in show.orch("plan", "ep01", code=0).out
