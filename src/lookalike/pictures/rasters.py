"""A file's frames at full size and depth, as they are stored, for comparing files rather than showing them."""

import contextlib
import dataclasses
from collections.abc import Iterator

import numpy as np
import simplejpeg
from PIL import Image
from PIL.ExifTags import Base as Tag

from lookalike.arrays import Array
from lookalike.pictures.appearance import ON_ITS_SIDE, Size, eight_bits, render, upright
from lookalike.pictures.coding import Coding, coding_of
from lookalike.pictures.headers import tiff_directory
from lookalike.pictures.opening import (
    any_failure_as_picture_error,
    deep_color_pages,
    is_deep_color,
    open_image,
    orientation_of,
    room_for,
)


@dataclasses.dataclass(frozen=True, eq=False)
class Raster:
    pixels: Array  # height x width x 3, or 4 if any part is transparent; 8 bits, with no profile or turn applied
    samples: Array | None  # all that the frame stores; None where our decoder drops some of it
    coding: Coding
    profile: bytes | None = None
    orientation: int = 1
    timing: tuple[object, object] = (None, None)  # its duration, and how often the animation plays

    @property
    def size(self) -> Size:
        """Upright."""
        height, width = self.pixels.shape[:2]
        return (height, width) if self.orientation in ON_ITS_SIDE else (width, height)

    def upright(self) -> Array:
        return upright(self.pixels, self.orientation)


def rasters(data: bytes, kind: str) -> Iterator[Raster]:
    """Each frame or page, of any format but RAW."""
    with any_failure_as_picture_error():
        if is_deep_color(data, kind):
            yield from _deep_color(data, kind)
            return
        image = open_image(data, "MPO" if kind == "JPEG" and b"MPF\0" in data[: 1 << 20] else kind)
        count, first = getattr(image, "n_frames", 1), (image.size, image.mode)
        for number in range(count):
            if count > 1:
                image.seek(number)
            if image.format != "MPO" or (image.size, image.mode) == first:  # the others are previews and maps
                with room_for(image.size):
                    raster = _raster(image, data, kind, is_animated=count > 1)
                yield raster


def _raster(image: Image.Image, data: bytes, kind: str, *, is_animated: bool) -> Raster:
    coding, profile = coding_of(image, data, kind), image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        samples = np.asarray(image)
        pixels = _rgb_or_rgba(eight_bits(samples))
        is_whole = coding.depth <= 8 * samples.itemsize and not image.has_transparency_data
        coding = coding._replace(depth=max(16, coding.depth))
    elif image.mode in ("CMYK", "LAB"):
        samples, pixels, is_whole = np.asarray(image), render(image, image.size), coding.depth == 8
        coding, profile = coding._replace(depth=2 * coding.depth), None  # RGB cannot hold what these do
    else:
        pixels = _first_jpeg(image, data) if coding.tables and not image.tell() else _rgb_or_rgba(image)
        samples, is_whole = _with_hidden_classes(image, pixels), coding.depth == 8
    timing = (image.info.get("duration"), image.info.get("loop")) if is_animated else (None, None)
    return Raster(pixels, samples if is_whole else None, coding, profile, orientation_of(image), timing)


def _deep_color(data: bytes, kind: str) -> Iterator[Raster]:
    image = None if kind == "TIFF" else open_image(data, kind)  # OpenCV turns a TIFF upright itself
    profile = image.info.get("icc_profile") if image else tiff_directory(data).get(Tag.InterColorProfile)
    for samples in deep_color_pages(data):
        coding = Coding(lossless=True, depth=8 * samples.itemsize)
        yield Raster(_rgb_or_rgba(eight_bits(samples)), samples, coding, profile, orientation_of(image) if image else 1)


def _first_jpeg(image: Image.Image, data: bytes) -> Array:
    with contextlib.suppress(ValueError):  # simplejpeg is quicker, but refuses any irregular file
        return np.asarray(simplejpeg.decode_jpeg(data))
    return _rgb_or_rgba(image)


def _rgb_or_rgba(image: Image.Image) -> Array:
    if image.has_transparency_data and (pixels := np.asarray(image.convert("RGBA")))[..., 3].min() < 255:
        return pixels
    return np.asarray(image.convert("RGB"))


def _with_hidden_classes(image: Image.Image, pixels: Array) -> Array:
    """A label mask may give several of its palette's numbers one color. Then the numbers count too."""
    if image.mode == "P" and len(image.getcolors() or ()) > len(image.convert("RGBA").getcolors() or ()):
        return np.dstack([pixels, np.asarray(image)])
    return pixels
