"""Films and exports are made again for nothing, and never at the cost of a person's file."""

import pytest

from tests.post.cuts import zeroed
from tests.shows import SHOT_LIST, Show, shot

FILM = "episodes/ep01/out/ep01.mp4"


@pytest.fixture
def show(tmp_path, studio):
    show = Show(tmp_path, [shot(1, 1, dialogue="Trăm năm")])
    show.render()
    studio.calls()
    return show


def test_a_damaged_film_is_found_and_made_again_for_nothing(show, studio):
    film = show.root / FILM
    whole = film.read_bytes()
    for damaged in (b"", zeroed(whole)):
        film.write_bytes(damaged)
        assert show.status()["film"] is None
        show.render()
        assert (film.read_bytes(), show.status()["film"], studio.calls()) == (whole, FILM, [])


def test_ones_own_cut_and_a_film_of_another_shape_are_moved_aside(show):
    film = show.root / FILM
    whole = film.read_bytes()
    for cut in (b"my cut", b"my second cut"):
        film.write_bytes(cut)
        assert "kept as ep01_kept" in show.render().text
    show.replace("orch.toml", "[film]", "[film]\ncrf = 30")
    show.render()
    wide = film.read_bytes()
    show.replace("orch.toml", "256x144", "144x256")
    assert "--shape 9:16" in show.render().text
    aside = {path.name: path.read_bytes() for path in film.parent.iterdir() if path != film}
    assert aside == {"ep01_kept.mp4": b"my cut", "ep01_kept2.mp4": b"my second cut", "ep01_256x144.mp4": wide}
    assert wide != whole


def test_an_export_replaces_only_its_own_kind_as_orch_wrote_it(show):
    for name in ("cut.otio", "cut.otio", "words.srt", "mended.otio"):
        show.orch("export", "ep01", "-o", show.root / name, code=0)
    show.replace("mended.otio", "ep01", "mine")
    before = show.files()
    [take] = (show.root / "04_Assets/videos").iterdir()
    for name in (SHOT_LIST, "orch.toml", take, FILM, "words.srt", "mended.otio"):
        assert (
            str(show.root / name) in show.orch("export", "ep01", "--format", "otio", "-o", show.root / name, code=2).err
        )
    assert show.files() == before
