import unicodedata

import pytest

from orchestrator.show.cast import Cast, Character

CAST = Cast(
    {
        "kim_trong": Character(name="Kim Trọng", aliases=["Chàng Kim"]),
        "thuy_kieu": Character(name="Thúy Kiều", aliases=["Thúy"]),
        "thuy_van": Character(name="Thúy Vân", aliases=["Vân"]),
        "dam_tien": Character(),
        "li": Character(name="李白"),
    }
)


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        (unicodedata.normalize("NFD", "Kim Trọng"), "kim_trong"),
        (" KIM-TRONG ", "kim_trong"),
        ("chàng kim", "kim_trong"),
        ("Thuý Kiều", "thuy_kieu"),
        ("Đạm Tiên", "dam_tien"),
        ("None", "none"),
    ],
)
def test_a_name_is_found_whatever_its_case_form_or_accents(typed, key):
    assert CAST.find(typed) == key


def test_a_stranger_gets_the_nearest_name():
    with pytest.raises(ValueError, match="Did you mean 'kim_trong'"):
        CAST.find("Kim Trang")


def test_accents_tell_two_people_apart_or_the_name_is_refused():
    cast = Cast({"a": Character(name="Vân"), "b": Character(name="Văn")})
    assert (cast.find("vân"), cast.find("Văn")) == ("a", "b")
    with pytest.raises(ValueError, match="could be a or b"):
        cast.find("Van")


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("Kim Trong's horse waits for THÚY KIỀU.", ("kim_trong", "thuy_kieu")),
        ("Thúy Vân smiles", ("thuy_van",)),
        ("A van passes, trời vẫn xanh, a kimono", ()),
        ("Van smiles", ("thuy_van",)),
        ("月下李白独酌", ("li",)),
    ],
)
def test_who_a_prompt_names(prompt, named):
    assert CAST.named_in(prompt) == named


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("Cận cảnh vân gỗ", ()),
        ("vườn kiều diễm", ()),
        ("Một buổi lễ trang trọng", ()),
        ("cảnh quan", ()),
        ("Thúy Kiều quan sát", ("kieu",)),
        ("Quan đến, thúy kiều quay đi", ("quan", "kieu")),
        ("A fox and the robot", ("fox", "robot")),
    ],
)
def test_a_lower_case_common_word_is_not_a_name(prompt, named):
    names = {"van": "Thúy Vân", "kieu": "Thúy Kiều", "trong": "Kim Trọng", "quan": "Vương Quan"}
    cast = {key: Character(name=name, aliases=[name.split()[1]]) for key, name in names.items()}
    cast |= {"fox": Character(name="Red Fox", aliases=["fox"]), "robot": Character()}
    assert Cast(cast).named_in(prompt) == named
