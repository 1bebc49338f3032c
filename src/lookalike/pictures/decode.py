"""Bytes to a picture, by the cheapest decoder that gets it right."""

import contextlib
import importlib
import io
import threading
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import simplejpeg
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.JpegImagePlugin import JpegImageFile

from lookalike.arrays import Array, Pixels
from lookalike.errors import LookalikeError, PictureError
from lookalike.pictures import raw
from lookalike.pictures.appearance import Size, eight_bits, fit, render, shrink, to_srgb, upright
from lookalike.pictures.formats import MAX_PIXELS, check_pixels, sniff
from lookalike.pictures.headers import CUT_OFF, boxes, check_tiff_is_whole, jxl_header, tiff_directory

VERSION = 1  # part of every signature's key: raise it when a file would decode differently
WORKING_SIDE = 128
HUGE_PIXELS = 64_000_000  # pictures above this are decoded one at a time

# Naming the plugins keeps out those of Pillow's that start other programs, and loads each on demand.
_PLUGINS = {
    "JPEG": ("PIL.JpegImagePlugin", "JpegImageFile"),
    "MPO": ("PIL.JpegImagePlugin", "jpeg_factory"),
    "PNG": ("PIL.PngImagePlugin", "PngImageFile"),
    "GIF": ("PIL.GifImagePlugin", "GifImageFile"),
    "WEBP": ("PIL.WebPImagePlugin", "WebPImageFile"),
    "TIFF": ("PIL.TiffImagePlugin", "TiffImageFile"),
    "BMP": ("PIL.BmpImagePlugin", "BmpImageFile"),
    "PPM": ("PIL.PpmImagePlugin", "PpmImageFile"),
    "JPEG2000": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    "AVIF": ("PIL.AvifImagePlugin", "AvifImageFile"),
    "HEIF": ("pillow_heif.as_plugin", "HeifImageFile"),
    "JXL": ("pillow_jxl.JpegXLImagePlugin", "JXLImageFile"),
}
_one_huge_picture = threading.RLock()


class Picture(NamedTuple):
    pixels: Pixels
    width: int  # of the upright original
    height: int
    format: str


class HugePictureError(LookalikeError):
    """The picture takes so much memory that it must be decoded while nothing else is."""


def decode(data: bytes, side: int | None = WORKING_SIDE, *, allow_huge: bool = True) -> Picture:
    """The first or primary picture in a file, at most `side` pixels long (None: at full size)."""
    with any_failure_as_picture_error():
        kind = _format_of(data)
        if kind == "RAW" or (kind == "TIFF" and raw.tiff_may_be_raw(data)):
            if developed := raw.develop(data):
                pixels = _reduced_early(developed.image, fit(developed.image.size, side))
                return _picture(pixels, developed.sensor_size, developed.orientation, "RAW")
            if kind == "RAW":
                raise PictureError("this camera's RAW format is not supported; export it as DNG or JPEG")
        if kind in ("TIFF", "JXL"):  # opening these may already decode them
            with room_for(_announced_size(data, kind), allow_huge):
                return _decode_whole(data, kind, side)
        image = open_image(data, kind)
        check_pixels(*image.size)
        if isinstance(image, JpegImageFile) and side and "progressive" not in image.info:
            return _decode_jpeg(image, data, side)  # never holds the full size
        with room_for(image.size, allow_huge):
            if isinstance(image, JpegImageFile):
                return _decode_jpeg(image, data, side)
            return _decode_whole(data, kind, side, image)


def from_image(image: Image.Image, side: int | None = WORKING_SIDE) -> Picture:
    """A caller's own Pillow image, which is left as it was."""
    with any_failure_as_picture_error(), room_for(image.size):
        pixels = render(image, fit(image.size, side))
        return _picture(pixels, image.size, orientation_of(image), image.format or "")


def open_image(data: bytes, kind: str) -> Image.Image:
    """Pillow's view of a file of this format, for its metadata and frames."""
    module, name = _PLUGINS[kind]
    image: Image.Image = getattr(importlib.import_module(module), name)(io.BytesIO(data))
    return image


def _format_of(data: bytes) -> str:
    kind = sniff(data)
    if kind is None:
        raise PictureError("not a picture in any supported format" if data else "the file is empty")
    if data[4:8] == b"ftyp":
        list(boxes(data))  # a thumbnail survives a cut, so its decoder would not notice one
    elif data[:4] in (b"II*\0", b"MM\0*"):
        check_tiff_is_whole(data)
    return kind


def _announced_size(data: bytes, kind: str) -> Size:
    if kind == "JXL":
        return jxl_header(data)[:2]
    tags = tiff_directory(data)
    return tags[Tag.ImageWidth], tags[Tag.ImageLength]


def _decode_jpeg(image: JpegImageFile, data: bytes, side: int | None) -> Picture:
    original, size = image.size, fit(image.size, side)
    # The same choice of scale as Pillow's draft, so both decoders start from the same pixels.
    scale = next(n for n in (8, 4, 2, 1) if original[0] // n >= size[0] and original[1] // n >= size[1])
    pixels = None
    if image.mode == "RGB":
        # simplejpeg is quicker, but refuses any irregular file; Pillow decides about those.
        with contextlib.suppress(ValueError):
            width, height = -(-original[0] // scale), -(-original[1] // scale)
            pixels = shrink(simplejpeg.decode_jpeg(data, min_width=width, min_height=height), size, lossy=True)
            if profile := image.info.get("icc_profile"):
                pixels = to_srgb(Image.fromarray(pixels), profile)
    if pixels is None:
        pixels = _reduced_early(image, size)
    return _picture(pixels, original, orientation_of(image), "JPEG")


def _decode_whole(data: bytes, kind: str, side: int | None, image: Image.Image | None = None) -> Picture:
    if is_deep_color(data, kind):
        image = _decode_deep_color(data, image)
    image = image or open_image(data, kind)
    if kind == "TIFF":
        image.load()  # which turns it upright and drops the tag
    original = image.size
    pixels = _reduced_early(image, fit(original, side))
    return _picture(pixels, original, orientation_of(image), kind)


def _reduced_early(image: Image.Image, size: Size) -> Pixels:
    image.draft(None, size)
    return render(image, size)


def is_deep_color(data: bytes, kind: str) -> bool:
    """Pillow keeps only the top byte of 16-bit color, and cannot open float color at all."""
    if kind == "TIFF":
        tags = tiff_directory(data)
        return tags.get(Tag.PhotometricInterpretation) == 2 and tags.get(Tag.BitsPerSample, (1,))[0] > 8
    if kind == "PPM":
        return data[1:2] == b"6" and b"65535" in data[:256].split()[:16]
    return kind == "PNG" and data[24] == 16 and data[25] != 0


def deep_color_pages(data: bytes, count: int = 2**31 - 1) -> list[Array]:
    """The first `count` pages of such a file, as RGB or RGBA at their full depth."""
    done, pages = cv2.imdecodemulti(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, range=(0, count))
    if not done:
        raise PictureError("the file is damaged or cut off")
    return [cv2.cvtColor(one, cv2.COLOR_BGRA2RGBA if one.shape[2] == 4 else cv2.COLOR_BGR2RGB, one) for one in pages]


def _decode_deep_color(data: bytes, opened: Image.Image | None) -> Image.Image:
    image = eight_bits(deep_color_pages(data, 1)[0])
    if opened:
        image.info = {key: value for key, value in opened.info.items() if key != "transparency"}
    else:  # OpenCV turns a TIFF upright itself
        image.info = {"icc_profile": tiff_directory(data).get(Tag.InterColorProfile)}
    return image


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation that its pixels still need."""
    # libjxl applies the codestream's orientation, unless it gives back the JPEG that the file was made from.
    if image.format == "JXL" and not getattr(image, "jpeg", False):
        return 1
    try:
        return int(image.getexif().get(Tag.Orientation, 1))
    except Exception:  # viewers show a picture whatever is wrong with its metadata
        return 1


def _picture(pixels: Pixels, original: Size, orientation: int, kind: str) -> Picture:
    width, height = original[::-1] if orientation in (5, 6, 7, 8) else original
    return Picture(upright(pixels, orientation), width, height, kind)


@contextlib.contextmanager
def room_for(size: Size, allow_huge: bool = True) -> Iterator[None]:
    check_pixels(*size)
    if size[0] * size[1] <= HUGE_PIXELS:
        yield
        return
    if not allow_huge:
        raise HugePictureError
    with _one_huge_picture:
        # Pillow's own limit is below a phone's 200 megapixels. It belongs to our host, so put it back.
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


@contextlib.contextmanager
def any_failure_as_picture_error() -> Iterator[None]:
    try:
        yield
    except (LookalikeError, MemoryError):
        raise
    except Exception as error:  # a dozen decoders, each with errors of its own
        detail = " ".join(str(error).split()) or type(error).__name__
        raise PictureError(CUT_OFF if "truncated" in detail.lower() else f"the file is damaged ({detail})") from error
