"""Portraits and start frames: reading them, recognising them, and fitting them to the show."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, pstdev

from PIL import Image, ImageChops, ImageEnhance, ImageFilter, ImageOps, ImageStat

from orchestrator.files import staged
from orchestrator.show.limits import MAX_FILE_BYTES, MAX_PICTURE_PIXELS

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "AVIF")
SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif"})
#: A picture this near the show's shape is cropped to it; any other is shown whole.
CROP_TOLERANCE = 0.08
_STAMP = 16
#: Mean differences in levels, between coarse stamps.
_SAME_CROP, _UNRELATED = 3.5, 22
_REFERENCE_SIDE = 1536


@dataclass(frozen=True)
class Picture:
    #: Within the show.
    path: str
    digest: str
    width: int
    height: int
    #: The picture at 16×16 in RGB, which survives saving it again in another format or size.
    stamp: bytes = b""
    #: A digest of the decoded pixels.
    pixels: str = ""
    #: By its name or its looks, it is a character sheet.
    is_sheet: bool = False

    def is_copy_of(self, other: "Picture") -> bool:
        return self.digest == other.digest or (bool(self.pixels) and self.pixels == other.pixels)

    def same_as(self, other: "Picture") -> bool:
        if self.is_copy_of(other):
            return True
        if not (self._has_detail and other._has_detail):
            return False
        if any(abs(a - b) > 10 for a, b in zip(self.stamp, other.stamp, strict=True)):
            return False
        return fmean(abs(a - b) for a, b in zip(self.stamp, other.stamp, strict=True)) < 1.5

    def is_crop_of(self, other: "Picture") -> bool:
        """Whether it is the other with up to a sixth cut from each side."""
        if not (self._has_detail and other._has_detail):
            return False
        wanted = self._part((0, 0, 0, 0))

        def distance(margins: tuple[float, ...]) -> float:
            return fmean(ImageStat.Stat(ImageChops.difference(wanted, other._part(margins))).mean)

        margins: tuple[float, ...] = min(((margin,) * 4 for margin in (0, 0.4, 0.9, 1.6)), key=distance)
        if distance(margins) > _UNRELATED:
            return False
        # Each edge in turn moves to where the two are most alike, in ever smaller steps.
        for step in (1, 0.5, 0.5, 0.25, 0.25, 0.1):
            for edge in range(4):
                tried = (min(max(margins[edge] + move, 0), _STAMP / 6) for move in (0, -step, step))
                margins = min(((*margins[:edge], margin, *margins[edge + 1 :]) for margin in tried), key=distance)
        return distance(margins) < _SAME_CROP

    def _part(self, margins: tuple[float, ...]) -> Image.Image:
        """Coarser than the stamp, so that a shift of less than one of its pixels can be followed."""
        left, top, right, bottom = margins
        stamp = Image.frombytes("RGB", (_STAMP, _STAMP), self.stamp)
        return stamp.resize((8, 8), Image.Resampling.BICUBIC, box=(left, top, _STAMP - right, _STAMP - bottom))

    @cached_property
    def _has_detail(self) -> bool:
        """Plain grounds and fine noise all shrink to the same stamp."""
        return bool(self.stamp) and pstdev(self.stamp[1::3]) > 12


def inspect(path: Path) -> tuple[int, int, bytes, str, bool]:
    """The fields of a Picture, from its width on. Raises ValueError, with the cause, unless it is a sound picture."""
    from orchestrator.show.character_sheet import is_sheet  # It loads numpy, which most commands never need.

    with opened(path) as image:
        stamp = image.resize((_STAMP, _STAMP), Image.Resampling.BOX).tobytes()
        pixels = hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest()[:32]
        return *image.size, stamp, pixels, is_sheet(path.name, image)


def fit(source: Path, target: Path, width: int, height: int) -> None:
    """Never stretches. The margins are a blur of the picture: a video model would keep black bars."""
    with opened(source) as image, staged(target) as draft:
        canvas = ImageOps.fit(image, (width, height), Image.Resampling.LANCZOS)
        if abs(image.width * height / (image.height * width) - 1) > CROP_TOLERANCE:
            canvas = ImageEnhance.Brightness(canvas.filter(ImageFilter.GaussianBlur(max(width, height) / 30))).enhance(
                0.9
            )
            whole = ImageOps.contain(image, (width, height), Image.Resampling.LANCZOS)
            canvas.paste(whole, ((width - whole.width) // 2, (height - whole.height) // 2))
        canvas.save(draft, compress_level=3)


def copy_for_reference(source: Path, target: Path) -> None:
    """Only pixels leave the machine: the copy has the picture's own shape, and none of its metadata."""
    with opened(source) as image, staged(target) as draft:
        image.thumbnail((_REFERENCE_SIDE, _REFERENCE_SIDE), Image.Resampling.LANCZOS)
        image.save(draft, compress_level=3)


@contextmanager
def opened(path: Path, side: int | None = None) -> Iterator[Image.Image]:
    """Upright and in RGB, with anything transparent laid over grey. A JPEG is shrunk to fit a `side` that is given."""
    too_large = (
        f"is over the limit of {MAX_PICTURE_PIXELS // 10**6} megapixels or {MAX_FILE_BYTES // 2**20} MB. Shrink it"
    )
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(too_large)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PICTURE_PIXELS:
                raise Image.DecompressionBombError
            if side and image.format == "JPEG":
                image.thumbnail((side, side), reducing_gap=1)  # which decodes only as much of it as is needed
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I;16"):
                upright = upright.point(lambda level: level / 257)
            flat = Image.alpha_composite(Image.new("RGBA", upright.size, "gray"), upright.convert("RGBA")).convert(
                "RGB"
            )
    except Image.DecompressionBombError:
        raise ValueError(too_large) from None
    except (OSError, SyntaxError, ValueError):
        raise ValueError("is not a readable picture. Save it again as PNG, JPEG or WebP") from None
    yield flat
