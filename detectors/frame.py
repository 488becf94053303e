"""One decoded picture, as a player would show it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, Interpolation
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
#: Swap the axes, then step down the rows and along the columns by these.
Turn = tuple[bool, int, int]
UPRIGHT: Turn = (False, 1, 1)

_PLANAR = {f"yuv{full}{layout}p" for full in ("", "j") for layout in ("420", "422", "440", "444")}
#: The weights of red and blue in luma, by FFmpeg's colour space number. Untagged video is BT.601, as in ffmpeg.
_WEIGHTS = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601 = (0.299, 0.114)
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def turn_of(picture: av.VideoFrame) -> Turn:
    """Reads the display matrix itself, because `rotation` alone loses a mirror."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    a, b, _, c, d = np.frombuffer(matrix, np.int32, 5).tolist()
    if abs(b) > abs(a):
        return True, -1 if b < 0 else 1, -1 if c < 0 else 1
    return False, -1 if d < 0 else 1, -1 if a < 0 else 1


class _Planar(NamedTuple):
    planes: list[Pixels]
    full_range: bool
    colorspace: int


def _to_planar(picture: av.VideoFrame) -> _Planar:
    name = picture.format.name
    if name not in _PLANAR:
        if name.startswith(("yuv", "nv", "p0")):
            picture = picture.reformat(format="yuv420p", interpolation=Interpolation.POINT, threads=1)
        else:
            picture = picture.reformat(
                format="yuv444p", dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.JPEG, threads=1
            )
    buffers: Sequence[Any] = picture.planes  # PyAV's stubs do not say that a plane is a buffer
    planes = [np.ndarray((p.height, p.width), np.uint8, p, 0, (p.line_size, 1)) for p in buffers]
    return _Planar(planes, picture.color_range == ColorRange.JPEG or name.startswith("yuvj"), picture.colorspace)


class Frame:
    """Nothing is converted or copied until it is asked for."""

    def __init__(self, picture: av.VideoFrame, index: int, time: float, turn: Turn, size: tuple[int, int]) -> None:
        self.index = index
        self.time = time
        """Seconds since the first frame."""
        self.size = size
        """Width and height as displayed."""
        self.turn = turn
        self._picture = picture
        self._planar: _Planar | None = None

    @property
    def duration(self) -> float:
        """How long it is shown, or 0 when the file does not say."""
        return float(self._picture.duration * (self._picture.time_base or 0))

    @property
    def key(self) -> bool:
        """Whether the encoder started afresh here, which shifts every pixel a little."""
        return self._picture.key_frame

    @property
    def between(self) -> bool:
        """Whether it is a B-frame, predicted from both sides."""
        return self._picture.pict_type == PictureType.B

    @property
    def full_range(self) -> bool:
        """Whether black is 0 in the planes. Usually it is 16."""
        return self._opened().full_range

    @property
    def weights(self) -> tuple[float, float]:
        """The shares of red and blue in luma."""
        return _WEIGHTS.get(self._opened().colorspace, _BT601)

    @property
    def planes(self) -> list[Pixels]:
        """Y, U and V in 8 bits, as stored: not yet turned upright."""
        return self._opened().planes

    @property
    def luma(self) -> Pixels:
        """An upright view of the Y plane, whose pixels need not be square."""
        return self.upright(self.planes[0])

    def upright(self, pixels: Pixels) -> Pixels:
        if self.turn == UPRIGHT:
            return pixels
        swap, down, along = self.turn
        return (pixels.swapaxes(0, 1) if swap else pixels)[::down, ::along]

    def bgr(self, width: int | None = None) -> Pixels:
        """The picture with square pixels, at its displayed size or scaled to `width`."""
        converted = self._picture.reformat(format="bgr24", interpolation=_EXACT, threads=1)
        pixels = np.ascontiguousarray(self.upright(np.asarray(converted.to_ndarray(), np.uint8)))
        size = self.size if width is None else (width, max(1, round(width * self.size[1] / self.size[0])))
        if size == pixels.shape[1::-1]:
            return pixels
        method = cv2.INTER_AREA if size[0] <= pixels.shape[1] else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)

    def _opened(self) -> _Planar:
        # Not a cached_property, which on Python 3.11 has one lock for all threads.
        if self._planar is None:
            self._planar = _to_planar(self._picture)
        return self._planar
