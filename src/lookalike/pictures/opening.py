"""Open a file with the decoder for its format, within the limits on memory."""

import contextlib
import importlib
import io
import threading
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag

from lookalike.arrays import Array
from lookalike.errors import LookalikeError, PictureError
from lookalike.pictures import profiles
from lookalike.pictures.appearance import Size
from lookalike.pictures.formats import MAX_PIXELS, check_pixels, sniff
from lookalike.pictures.headers import CUT_OFF, boxes, check_tiff_is_whole, in_boxes, tiff_directory
from lookalike.pictures.mending import large_profile, mended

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
    "JXL": ("lookalike.pictures.jxl", "JxlFile"),
    "PSD": ("PIL.PsdImagePlugin", "PsdImageFile"),
    "ICO": ("PIL.IcoImagePlugin", "IcoImageFile"),
    "PCX": ("PIL.PcxImagePlugin", "PcxImageFile"),
    "TGA": ("PIL.TgaImagePlugin", "TgaImageFile"),
}
_one_huge_picture = threading.RLock()


class HugePictureError(LookalikeError):
    """The picture takes so much memory that it must be decoded while nothing else is."""


def open_image(data: bytes, kind: str) -> Image.Image:
    """Pillow's view of a file of this format, for its metadata and frames."""
    module, name = _PLUGINS[kind]
    image: Image.Image = getattr(importlib.import_module(module), name)(io.BytesIO(mended(data, kind)))
    if not image.info.get("icc_profile") and (profile := _other_profile(image, data, kind)):
        image.info["icc_profile"] = profile
    return image


def _other_profile(image: Image.Image, data: bytes, kind: str) -> bytes | None:
    if kind in ("HEIF", "AVIF"):
        return profiles.named_in_boxes(in_boxes(data, b"meta"))
    if kind in ("JPEG", "MPO"):
        return profiles.named_in_exif(image.info.get("exif", b""))
    return large_profile(data) if kind == "PNG" else None


def format_of(data: bytes) -> str:
    kind = sniff(data, is_named_so=True)
    if kind is None:
        raise PictureError("not a picture in any supported format" if data else "the file is empty")
    if kind == "PSD" and (data[5] != 1 or data[23] > 8):
        raise PictureError("a Photoshop file of more than 8 bits, or a PSB, is not supported; export it as TIFF")
    if data[4:8] == b"ftyp":
        list(boxes(data))  # a thumbnail survives a cut, so its decoder would not notice one
    elif data[:4] in (b"II*\0", b"MM\0*"):
        check_tiff_is_whole(data)
    return kind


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
    for page in pages:  # in place, and for 64 bits too
        page[..., [0, 2]] = page[..., [2, 0]]
    return list(pages)


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation that its pixels still need."""
    # libjxl applies the codestream's orientation, unless it gives back the JPEG that the file was made from.
    if image.format == "JXL" and not getattr(image, "jpeg", False):
        return 1
    try:
        return int(image.getexif().get(Tag.Orientation, 1))
    except Exception:  # viewers show a picture whatever is wrong with its metadata
        return 1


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
