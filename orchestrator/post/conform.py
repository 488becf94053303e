"""Brings any clip to the film's size, rate and colour."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path

from orchestrator.media.ffmpeg import Stream, source
from orchestrator.post.sources import Source

#: Within this share of the film's shape a clip is cropped to fill it: bars that thin look like a fault.
_NEARLY_THE_SHAPE = 0.03
_PROBE_SIZES = count(5_000_000)


@dataclass(frozen=True)
class Format:
    width: int
    height: int
    rate: Fraction


def conformed(clip: Source, film: Format) -> Stream:
    """The picture from its first frame, as limited-range BT.709 at a constant rate. ffmpeg turns it upright."""
    size = _fitted(clip.size, film)
    # Were the filters started afresh when a clip changes size midway, they would lose count of its frames.
    picture = _reading(clip.path, reinit_filter=0)["V:0"].setpts("PTS-STARTPTS").filter("fps", str(film.rate))
    if clip.hdr:
        return _framed(_tone_mapped(picture.filter("scale", *size)), size, film)
    # Left to change the matrix, scale goes through 8-bit RGB, which is slow and a level dark.
    matrix = clip.matrix.removesuffix("nc")
    picture = picture.filter(
        "scale",
        *size,
        flags="lanczos+accurate_rnd",
        in_color_matrix=matrix,
        out_color_matrix=matrix,
        in_range="pc" if clip.full_range else "tv",
        out_range="tv",
    ).filter("format", "yuv420p")
    if matrix != "bt709":
        picture = picture.filter("colorspace", all="bt709", iall="bt709", ispace=clip.matrix, irange="tv", fast=1)
    return _framed(picture, size, film)


def conformed_still(path: Path, film: Format) -> Stream:
    """One frame, from a PNG of the film's size."""
    picture = _reading(path, f="png_pipe", framerate=str(film.rate)).video
    picture = picture.filter("scale", out_color_matrix="bt709", out_range="tv").filter("format", "yuv420p")
    return _framed(picture, (film.width, film.height), film)


def _reading(path: Path, **options: object) -> Stream:
    # ffmpeg-python takes equal inputs for one, and then refuses a graph that shows a clip twice, as around a dissolve.
    # A probe size one byte larger each time keeps them apart.
    return source(path, probesize=next(_PROBE_SIZES), threads=1, **options)


def _fitted(size: tuple[int, int], film: Format) -> tuple[int, int]:
    small, large = sorted((film.width / size[0], film.height / size[1]))
    scale = large if large / small <= 1 + _NEARLY_THE_SHAPE else small
    return max(2, 2 * round(size[0] * scale / 2)), max(2, 2 * round(size[1] * scale / 2))


def _framed(picture: Stream, size: tuple[int, int], film: Format) -> Stream:
    picture = picture.filter("setparams", colorspace="bt709", color_primaries="bt709", color_trc="bt709", range="tv")
    if size[0] > film.width or size[1] > film.height:
        picture = picture.filter("crop", film.width, film.height)
    elif size != (film.width, film.height):
        picture = picture.filter("pad", film.width, film.height, -1, -1)
    return picture.filter("setsar", 1)


def _tone_mapped(picture: Stream) -> Stream:
    # 203 nits is reference white in ITU-R BT.2408.
    linear = picture.filter("zscale", transfer="linear", npl=203).filter("format", "gbrpf32le")
    mapped = linear.filter("zscale", primaries="bt709").filter("tonemap", "mobius", desat=0)
    # Mastering metadata would tell a player that the film is still HDR.
    mapped = mapped.filter("sidedata", mode="delete")
    return mapped.filter("zscale", transfer="bt709", matrix="bt709", range="tv").filter("format", "yuv420p")
