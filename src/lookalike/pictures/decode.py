"""Bytes to a picture, at one size or several, by the cheapest decoder that gets it right."""

import contextlib
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from PIL import Image
from PIL.ExifTags import Base as Tag

from lookalike.arrays import Pixels
from lookalike.errors import PictureError, UsageError
from lookalike.pictures import jpeg, raw
from lookalike.pictures.appearance import (
    FLIPPED_ACROSS,
    FLIPPED_DOWN,
    ON_ITS_SIDE,
    Size,
    eight_bits,
    fit,
    render,
    renderer,
    shrink,
    to_srgb,
    upright,
)
from lookalike.pictures.formats import check_pixels
from lookalike.pictures.headers import jxl_header, tiff_directory
from lookalike.pictures.mending import mended
from lookalike.pictures.opening import (
    any_failure_as_picture_error,
    deep_color_pages,
    format_of,
    is_deep_color,
    open_image,
    orientation_of,
    room_for,
)

VERSION = 1  # part of every signature's key: raise it when a file would decode differently
WORKING_SIDE = 128
DAMAGE = "damage"  # the key in `Decoded.metadata` for a file that is garbled
_REGION_DETAIL = 4  # a region is decoded at this many times its side, or at full size

Region: TypeAlias = tuple[int, int, int, int]  # x, y, width, height, in the upright original's pixels
_Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the stored picture


class Picture(NamedTuple):
    pixels: Pixels
    width: int  # of the upright original
    height: int
    format: str


class Decoded(NamedTuple):
    pictures: list[Picture]  # one for each side
    metadata: Mapping[Any, Any]  # Pillow's `info`


def decode(data: bytes, side: int | None = WORKING_SIDE, region: Region | None = None) -> Picture:
    """The first or primary picture in a file, at most `side` pixels long (None: at full size)."""
    return decode_at(data, [side], region).pictures[0]


def decode_at(
    data: bytes, sides: Sequence[int | None], region: Region | None = None, *, allow_huge: bool = True
) -> Decoded:
    """The same pictures as `decode` gives for each side, from as few decodings as can give them."""
    if all(sides) and not region and (pictures := _from_plain_jpeg(data, sides)):
        return Decoded(pictures, {})
    with any_failure_as_picture_error(), contextlib.ExitStack() as stack:
        decoder = _decoder(
            data, lambda size: stack.enter_context(room_for(size, allow_huge)), all(sides) and not region
        )
        return Decoded([decoder.picture(side, region) for side in sides], decoder.image.info)


def from_image(image: Image.Image, side: int | None = WORKING_SIDE, region: Region | None = None) -> Picture:
    """A caller's own Pillow image, which is left as it was."""
    with any_failure_as_picture_error(), room_for(image.size):
        image.load()  # a TIFF turns upright in this, and drops its tag
        return _Decoder(image, image.format or "").picture(side, region)


class _Decoder:
    """JPEG and HEIF can decode a reduction alone, so for those `reopen` gives an image that is not yet decoded."""

    def __init__(self, image: Image.Image, kind: str, reopen: Callable[[], Image.Image] | None = None) -> None:
        self.image, self.kind, self._reopen = image, kind, reopen
        self._stored_size = self.original_size = image.size  # they differ for a RAW file's preview
        self.orientation = orientation_of(image)
        self._reductions: dict[Size, Image.Image] = {}
        self._renderers: dict[Size, Callable[[Size], Pixels]] = {}

    def picture(self, side: int | None, region: Region | None) -> Picture:
        width, height = self.original_size[::-1] if self.orientation in ON_ITS_SIDE else self.original_size
        pixels = self._part(side, region, (width, height)) if region else self._pixels(fit(self._stored_size, side))
        return Picture(upright(pixels, self.orientation), width, height, self.kind)

    def _part(self, side: int | None, region: Region, size: Size) -> Pixels:
        """Cut out before anything is converted, so that a small part of a huge picture takes no more memory."""
        box, detail = _stored_box(region, size, self.orientation), side and _REGION_DETAIL * side
        whole = self._reduction(fit(self._stored_size, detail and math.ceil(detail * max(size) / max(region[2:]))))
        left, top, right, bottom = (round(share * length, 6) for share, length in zip(box, whole.size * 2, strict=True))
        part = whole.crop((int(left), int(top), math.ceil(right), math.ceil(bottom)))
        return shrink(render(part, fit(part.size, detail)), fit(part.size, side))

    def _pixels(self, size: Size) -> Pixels:
        if (source := self._reduction(size)).size not in self._renderers:
            self._renderers[source.size] = renderer(source)
        return self._renderers[source.size](size)

    def _reduction(self, size: Size) -> Image.Image:
        """At least this large."""
        if not self._reopen:
            return self.image
        image = self._reopen() if self._reductions else self.image
        image.draft(None, size)
        return self._reductions.setdefault(image.size, image)


class _JpegDecoder(_Decoder):
    def __init__(self, image: Image.Image, data: bytes) -> None:
        super().__init__(image, "JPEG", functools.partial(open_image, data, "JPEG"))
        self._quick = jpeg.QuickJpeg(data, image.size)

    def _pixels(self, size: Size) -> Pixels:
        if self.image.mode not in ("RGB", "L") or (pixels := self._quick.at_least(size)) is None:
            self.image.info[DAMAGE] = self._quick.damage
            return super()._pixels(size)
        is_gray, profile = self.image.mode == "L", self.image.info.get("icc_profile")
        pixels = shrink(pixels, size, lossy=not is_gray)  # as stored signatures have it
        return to_srgb(Image.fromarray(pixels[..., 0] if is_gray else pixels), profile) if profile else pixels


def _from_plain_jpeg(data: bytes, sides: Sequence[int | None]) -> list[Picture] | None:
    """What `_JpegDecoder` would give. For a small file, Pillow's look at the header takes a fifth of the time."""
    if not (quick := jpeg.without_metadata(data)):
        return None
    check_pixels(*quick.size)
    pictures = []
    for size in (fit(quick.size, side) for side in sides):
        if (pixels := quick.at_least(size)) is None:
            return None
        pictures.append(Picture(shrink(pixels, size, lossy=True), *quick.size, "JPEG"))
    return pictures


def _decoder(data: bytes, make_room: Callable[[Size], None], is_reduced: bool) -> _Decoder:
    kind = format_of(data)
    if kind == "RAW" or (kind == "TIFF" and raw.tiff_may_be_raw(data)):
        if developed := raw.develop(data):
            decoder = _Decoder(developed.open(), "RAW", developed.open)
            decoder.original_size, decoder.orientation = developed.sensor_size, developed.orientation
            return decoder
        if kind == "RAW":
            raise PictureError("this camera's RAW format is not supported; export it as DNG or JPEG")
    if kind in ("TIFF", "JXL"):  # opening these may already decode them
        make_room(_announced_size(data, kind))
    if kind == "TIFF" and is_deep_color(data, kind):  # which Pillow may refuse; OpenCV turns it upright itself
        return _deep_color(data, kind, {"icc_profile": tiff_directory(data).get(Tag.InterColorProfile)})
    data = mended(data, kind) if kind == "JPEG" else data  # its quick decoder takes the bytes
    image = open_image(data, kind)
    if kind == "JPEG" and is_reduced and "progressive" not in image.info:
        check_pixels(*image.size)  # it is never held at full size
    else:
        make_room(image.size)
    if kind == "JPEG":
        return _JpegDecoder(image, data)
    if is_deep_color(data, kind):
        return _deep_color(data, kind, {key: value for key, value in image.info.items() if key != "transparency"})
    if kind in ("TIFF", "PNG"):
        image.load()  # a TIFF then turns upright and drops the tag, and a PNG may have metadata after its pixels
    return _Decoder(image, kind, functools.partial(open_image, data, kind) if kind == "HEIF" else None)


def _deep_color(data: bytes, kind: str, metadata: dict[Any, Any]) -> _Decoder:
    image = eight_bits(deep_color_pages(data, 1)[0])
    image.info = metadata
    return _Decoder(image, kind)


def _announced_size(data: bytes, kind: str) -> Size:
    if kind == "JXL":
        return jxl_header(data)[:2]
    tags = tiff_directory(data)
    return tags[Tag.ImageWidth], tags[Tag.ImageLength]


def _stored_box(region: Region, size: Size, orientation: int) -> _Box:
    x, y, width, height = region if len(region) == 4 else (0, 0, 0, 0)
    if not (0 <= x < x + width <= size[0] and 0 <= y < y + height <= size[1]):
        raise UsageError(f"the region must be X,Y,W,H in pixels, inside the {size[0]}x{size[1]} picture")
    left = size[0] - x - width if orientation in FLIPPED_ACROSS else x
    top = size[1] - y - height if orientation in FLIPPED_DOWN else y
    box = left / size[0], top / size[1], (left + width) / size[0], (top + height) / size[1]
    return (box[1], box[0], box[3], box[2]) if orientation in ON_ITS_SIDE else box
