"""Breaks text into cues of one or two lines, where a reader would pause."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»)\]」』]*$")
_CLAUSE_END = re.compile(r"[,;:—–，、；：][\"'”’»)\]」』]*$")
#: A cue that follows the speech stays up no longer than this, and does not reach over a longer pause, in seconds.
_LONGEST_CUE, _LONGEST_PAUSE = 7.0, 1.0
#: A cue that is spoken in less time is joined to its neighbour if it can be.
_BRIEF = 0.8


@dataclass(frozen=True)
class Piece:
    """What no line break may split: a word, or one sign of a script that has no spaces."""

    text: str
    #: What follows it: a space, a line break that the author made, or nothing.
    gap: str
    #: When it is spoken, in seconds of the film.
    start: float = 0.0
    end: float = 0.0

    @property
    def ends_phrase(self) -> bool:
        return self.gap == "\n" or bool(_SENTENCE_END.search(self.text) or _CLAUSE_END.search(self.text))


def one_line(text: str) -> str:
    """Composed letters, with single spaces in place of line breaks and other control characters."""
    plain = "".join(" " if unicodedata.category(mark) in ("Cc", "Cs") else mark for mark in text)
    return unicodedata.normalize("NFC", " ".join(plain.split()))


def columns(text: str) -> int:
    """A Chinese, Japanese or Korean sign takes the room of two letters, and as long to read."""
    return len(text) if text.isascii() else len(text) + sum(map(_is_wide, text))


def split_words(text: str, width: int) -> list[Piece]:
    pieces = []
    for line in text.splitlines():
        words = one_line(line).split()
        for number, word in enumerate(words, 1):
            *parts, last = _parts(word, width)
            pieces += [*(Piece(part, "") for part in parts), Piece(last, " " if number < len(words) else "\n")]
    return pieces


def group_into_cues(pieces: Sequence[Piece], width: int, *, follow_speech: bool) -> list[tuple[float, float, str]]:
    """Each cue's start, end and text. Of all the ways to group the pieces, this is the one with the best breaks."""
    # For each count of pieces: the least cost of showing them, and where the last cue then starts and what it says.
    best = [(0.0, 0, "")]
    for stop in range(1, len(pieces) + 1):
        choices = []
        for first in reversed(range(stop)):
            cue = pieces[first:stop]
            if (wrapped := _wrap(cue, width)) is None:
                break
            cost = 1 + wrapped[0] + _break_cost(cue[-1]) + (_timing_cost(cue) if follow_speech else 0)
            choices.append((best[first][0] + cost, first, wrapped[1]))
        best.append(min(choices))
    found, stop = [], len(pieces)
    while stop:
        _, first, text = best[stop]
        found.append((pieces[first].start, pieces[stop - 1].end, text))
        stop = first
    return found[::-1]


def _parts(word: str, width: int) -> Iterator[str]:
    """A word stays whole unless it is longer than a line, or its script may be broken between any two signs."""
    part = ""
    for sign in word:
        category = unicodedata.category(sign)
        # Korean has spaces, and is broken at them.
        ideographic = _is_wide(sign) and category.startswith("L") and not "가" <= sign <= "힣"
        if part and ideographic and unicodedata.category(part[-1]) not in ("Ps", "Pi"):
            yield part
            part = ""
        elif part and columns(part + sign) > width:
            # An accent goes with its letter.
            keep = -1 if category.startswith("M") and len(part) > 1 else len(part)
            yield part[:keep]
            part = part[keep:]
        part += sign
    yield part


def _wrap(cue: Sequence[Piece], width: int) -> tuple[float, str] | None:
    """The best way to set it on one or two lines, and its cost. None if it does not fit."""
    forced = [index for index, piece in enumerate(cue[:-1], 1) if piece.gap == "\n"]
    sizes = [columns(piece.text) + len(piece.gap) for piece in cue]
    total = sum(sizes) - len(cue[-1].gap)
    if not forced and (total <= width or len(cue) == 1):
        return 0.0, _joined(cue)
    least, best, used = math.inf, 0, 0
    for count, piece in enumerate(cue[:-1], 1):
        used += sizes[count - 1]
        upper, lower = used - len(piece.gap), total - used
        if upper <= width and lower <= width and forced in ([], [count]):
            cost = 0.2 * _break_cost(piece) + 0.5 * abs(upper - lower) / width
            if cost < least:
                least, best = cost, count
    return (least, f"{_joined(cue[:best])}\n{_joined(cue[best:])}") if best else None


def _break_cost(piece: Piece) -> float:
    if piece.gap == "\n" or _SENTENCE_END.search(piece.text):
        return 0.0
    return 0.4 if _CLAUSE_END.search(piece.text) else 1.8


def _timing_cost(cue: Sequence[Piece]) -> float:
    seconds = cue[-1].end - cue[0].start
    cost = 3.0 * (seconds > _LONGEST_CUE) + 1.0 * (seconds < _BRIEF)
    for piece, following in pairwise(cue):
        # A new line may be another speaker's, whose words should not be read before they are said.
        cost += 5.0 * (following.start - piece.end > _LONGEST_PAUSE) + 1.2 * (piece.gap == "\n")
    return cost


def _joined(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text + piece.gap for piece in pieces).rstrip()


def _is_wide(sign: str) -> bool:
    return unicodedata.east_asian_width(sign) in "WF"
