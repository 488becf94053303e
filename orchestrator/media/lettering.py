"""Wrapped text on a picture, in Noto Sans, which has every Vietnamese accent."""

import unicodedata

import fontpkg
from PIL import Image, ImageDraw, ImageFont

_LEADING = 1.35
#: More than any box holds, so that a prompt of any length is laid out at once.
_MOST_CHARACTERS = 1200


def letter(
    picture: Image.Image,
    text: str,
    box: tuple[float, float, float, float],
    size: int,
    colour: tuple[int, int, int] = (255, 255, 255),
) -> None:
    """Draws `text` centred in `box` (left, top, right, bottom). Too much text is shrunk a little, then cut short."""
    left, top, right, bottom = box
    # Composed letters need no shaping engine, which Pillow lacks on most Windows machines.
    words = unicodedata.normalize("NFC", text[:_MOST_CHARACTERS])
    for share in (1.0, 0.85, 0.7):
        points = max(6, round(size * share))
        font = ImageFont.truetype(fontpkg.path("Noto Sans"), points)
        lines = [line for paragraph in words.splitlines() for line in _wrap(paragraph, font, right - left)]
        room = max(1, int((bottom - top) / (points * _LEADING)))
        if len(lines) <= room:
            break
    if len(lines) > room or len(text) > _MOST_CHARACTERS:
        lines = lines[:room]
        lines[-1:] = [line[:-3].rstrip() + "..." for line in lines[-1:]]
    pen = ImageDraw.Draw(picture)
    for row, line in enumerate(lines):
        middle = (top + bottom) / 2 + (row - (len(lines) - 1) / 2) * points * _LEADING
        pen.text(((left + right) / 2, middle), line, fill=colour, font=font, anchor="mm")


def _wrap(paragraph: str, font: ImageFont.FreeTypeFont, width: float) -> list[str]:
    """Breaks at spaces, and inside a word only when it is wider than the box."""
    lines = [""]
    for character in " ".join(paragraph.split()):
        line = lines[-1] + character
        if len(line) > 1 and font.getlength(line) > width:
            kept, space, carried = line.rpartition(" ")
            lines[-1:] = [kept, carried] if space else [line[:-1], character]
        else:
            lines[-1] = line
    return lines
