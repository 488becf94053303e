"""Wrapped text on a picture, in a font of this computer that can spell Vietnamese."""

import unicodedata
from functools import cache

from PIL import Image, ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Windows, macOS, then Linux. Pillow looks for each name in the system's font folders.
_SANS = ("segoeui.ttf", "arial.ttf", "Arial.ttf", "NotoSans-Regular.ttf", "DejaVuSans.ttf", "FreeSans.ttf")
_SERIF = ("times.ttf", "Times New Roman.ttf", "NotoSerif-Regular.ttf", "DejaVuSerif.ttf", "FreeSerif.ttf")
_LEADING = 1.35
#: More than any box holds, so that a prompt of any length is laid out at once.
_MOST_CHARACTERS = 1200
_PLAIN = str.maketrans("đĐ‘’“”–—", "dD''\"\"--")


def letter(
    picture: Image.Image,
    text: str,
    box: tuple[float, float, float, float],
    size: int,
    colour: tuple[int, int, int] = (255, 255, 255),
    serif: bool = False,
) -> None:
    """Draws `text` centred in `box` (left, top, right, bottom). Too much text is shrunk a little, then cut short."""
    left, top, right, bottom = box
    face = _find_face(_SERIF + _SANS if serif else _SANS + _SERIF)
    # Composed letters need no shaping engine, which Pillow lacks on most Windows machines.
    words = unicodedata.normalize("NFC", text[:_MOST_CHARACTERS]) if face else _without_accents(text[:_MOST_CHARACTERS])
    for share in (1.0, 0.85, 0.7):
        points = max(6, round(size * share))
        font = _load(face, points) if face else ImageFont.load_default(points)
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


def _load(face: str, points: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face, points, layout_engine=ImageFont.Layout.BASIC)


@cache
def _find_face(names: tuple[str, ...]) -> str | None:
    for name in names:
        try:
            font = _load(name, 24)
        except OSError:
            continue
        # Some editions of these fonts stop at Western European letters, and draw their box for the rest.
        if all(bytes(font.getmask(mark)) != bytes(font.getmask("\U0010ffff")) for mark in "ềựƠđ"):
            return str(font.path)
    return None


def _without_accents(text: str) -> str:
    """For Pillow's own font, in which `Kiều` is better read as `Kieu` than with a box in it."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.translate(_PLAIN)) if not unicodedata.combining(c))


def _wrap(paragraph: str, font: Font, width: float) -> list[str]:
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
