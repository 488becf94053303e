"""SubRip subtitles: each shot's dialogue, for as long as the shot is on screen."""

import math
import re
import unicodedata
from fractions import Fraction

from orchestrator.post.edit import Edit
from orchestrator.post.timeline import lay_out

#: The format has no escapes, so an unseen word joiner breaks up whatever a player would take for a tag or a time line.
_MARKUP = re.compile(r"<(?=/?[A-Za-z])|\{(?=\\|[A-Za-z]:)|\\(?=[Nnh])|--(?=>)")
_JOINER = "\u2060"


def to_srt(edit: Edit) -> str:
    timeline = lay_out(edit)
    cues: list[str] = []
    for placed in timeline.placements:
        # A blank line would end the cue.
        lines = filter(None, map(one_line, placed.event.dialogue.splitlines()))
        if words := _MARKUP.sub(rf"\g<0>{_JOINER}", "\n".join(lines)):
            # The words change in the middle of a dissolve.
            start = placed.start + placed.dissolve_in // 2
            end = placed.end - placed.dissolve_out + placed.dissolve_out // 2
            span = f"{_clock(start, timeline.rate)} --> {_clock(end, timeline.rate)}"
            cues.append(f"{len(cues) + 1}\n{span}\n{words}\n\n")
    return "".join(cues)


def one_line(text: str) -> str:
    """Composed letters, with single spaces in place of line breaks and other control characters."""
    plain = "".join(" " if unicodedata.category(mark) in ("Cc", "Cs") else mark for mark in text)
    return unicodedata.normalize("NFC", " ".join(plain.split()))


def _clock(frame: int, rate: Fraction) -> str:
    """Rounded down, so that the words are up on the shot's first frame and gone on the next shot's."""
    seconds, milliseconds = divmod(math.floor(frame * 1000 / rate), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"
