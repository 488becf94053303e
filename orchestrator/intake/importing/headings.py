"""What people call the columns of a shot list, in English and Vietnamese."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from orchestrator.show.cast import fold
from orchestrator.show.shot import LENIENT_FIELDS, SPELLINGS, field_key
from orchestrator.show.shot_list import Spelling

#: Beyond the ordinary reader's spellings, the likeliest first. The last five give ids and lengths.
_GUESSES = {
    "id": "ma_shot ma_canh_quay ma clip_id code shot_code",
    "prompt": """prompt_video cau_lenh loi_nhac visual_prompt prompt_text prompts shot_description description mo_ta
        mo_ta_canh mo_ta_hinh_anh mo_ta_canh_quay visual_description desc action hanh_dong noi_dung
        visual visuals text""",
    "character": "nhan_vat nhan_vat_chinh main_character character_name character_id who",
    "characters": "cac_nhan_vat cast",
    "asset_ref": "anh_tham_chieu anh_nhan_vat chan_dung portrait reference ref ref_image character_ref",
    "start_frame": "first_frame start_image khung_dau khung_hinh_dau anh_dau anh_bat_dau keyframe image",
    "duration": """thoi_luong do_dai length shot_duration shot_length so_giay giay secs sec len frames so_khung_hinh
        thoi_gian time timing timecode""",
    "dialogue": "loi_thoai thoai hoi_thoai dialog line lines",
    "audio": "am_thanh sound",
    "transition_in": "transition chuyen_canh",
    "episode": "episode ep episode_id tap",
    "scene": "scene canh scene_id ma_canh sc phan_canh scene_slug scene_name ten_canh scene_title",
    "shot": "shot shots canh_quay cu_may phan_doan clip stt so_thu_tu number no num index order thu_tu",
    "start": "start start_time bat_dau in tc_in time_in from tu",
    "end": "end end_time ket_thuc out tc_out time_out to den",
}
FIELDS = tuple(dict.fromkeys((*SPELLINGS, *_GUESSES)))
#: The rank of the ordinary reader's spellings, which go before every guess.
SPELT = -1
_RANKS = {word: (field, rank) for field, words in _GUESSES.items() for rank, word in enumerate(words.split())}
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds", "giay"), "seconds"),
    **dict.fromkeys(("ms", "milliseconds"), "milliseconds"),
    **dict.fromkeys(("min", "mins", "minutes", "phut"), "minutes"),
    **dict.fromkeys(("frames", "so_khung_hinh"), "frames"),
}
_TRIMMINGS = re.compile(rf"^so_|_(?:no|nr|num|number|so|index|idx)$|(?:_in)?_(?:{'|'.join(_UNITS)})$")


class Headings:
    """`corrections` gives a column for each of some fields, or "" to read that field from none."""

    def __init__(self, spelling: Spelling, corrections: Mapping[str, str]) -> None:
        self.corrections = corrections
        self.spelling = spelling
        self._chosen = {_folded(column) for column in corrections.values() if column}

    def guess(self, column: str) -> tuple[str, int] | None:
        """A field, and a rank that is lower for a likelier column."""
        whole, bare = _folded(column), _folded(re.sub(r"\(.*?\)|\[.*?\]", "", column[:100]))
        for spelt in (column, bare, whole, _TRIMMINGS.sub("", bare)):
            if (field := self.spelling.field(spelt)) and field not in LENIENT_FIELDS:
                return field, SPELT
            if ranked := _RANKS.get(spelt):
                return ranked
        return _RANKS["number"] if column.strip() == "#" else None

    def field(self, column: str) -> str | None:
        guess = self.guess(column)
        return guess[0] if guess else None

    def score(self, cells: Sequence[object]) -> int:
        """How much a row looks like the header."""
        texts = [cell for cell in cells if isinstance(cell, str) and len(cell) < 100]
        fields = set(filter(None, map(self.field, texts)))
        return len(fields) + ("prompt" in fields) + 2 * len(self._chosen & set(map(_folded, texts)))


def find_column(typed: str, columns: Sequence[str]) -> str | None:
    """By its exact heading, else whatever its case or accents."""
    alike = [column for column in columns if _folded(column) == _folded(typed)]
    return typed if typed in columns else alike[0] if len(alike) == 1 else None


def is_unit(cell: object) -> bool:
    return isinstance(cell, str) and (_folded(cell[:40]) in _UNITS or bool(re.fullmatch(r"[(\[].{1,20}[)\]]", cell)))


def unit_of(column: str) -> str:
    words = _folded(column)
    return _UNITS.get(words) or _UNITS.get(words.rpartition("_")[2], "seconds")


@lru_cache(maxsize=4096)
def _folded(column: str) -> str:
    return fold(field_key(column))
