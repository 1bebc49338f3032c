"""What a file would show if it had been made from a source: resized, flattened and converted as programs do."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from PIL.Image import Resampling

from lookalike.arrays import Array
from lookalike.pictures.appearance import as_stored, same_colors, to_srgb
from lookalike.pictures.rasters import Raster

Window = tuple[int, int, int, int]  # left, top, right and bottom, in the file's stored pixels


class Resizer(NamedTuple):
    kernel: Resampling
    antialiased: bool = True  # OpenCV and graphics cards sample the source without smoothing it first
    sharpening: float = 0


RESIZERS = [
    *map(Resizer, (Resampling.LANCZOS, Resampling.BICUBIC, Resampling.BILINEAR, Resampling.BOX, Resampling.NEAREST)),
    Resizer(Resampling.BILINEAR, antialiased=False),
    Resizer(Resampling.BICUBIC, antialiased=False),
    Resizer(Resampling.BICUBIC, sharpening=-0.3),
    Resizer(Resampling.LANCZOS, sharpening=0.4),
    Resizer(Resampling.LANCZOS, sharpening=1),
]


@dataclasses.dataclass(frozen=True)
class Prediction:
    source: "_Source"
    convert: Callable[[Array], Array]
    resizer: Resizer = RESIZERS[0]

    @property
    def is_resized(self) -> bool:
        return self.source.scale != (1, 1)

    def __getitem__(self, window: Window) -> Array:
        return self.convert(cut(self._whole, window)) if min(self.source.scale) >= 1 else self.trial(window)

    def trial(self, window: Window) -> Array:
        """Cheap for a small window, but Pillow rounds a part a little differently from the whole."""
        return self.convert(self.source.resized(window, self.resizer))

    @functools.cached_property
    def _whole(self) -> Array:
        return (
            self.source.resized((0, 0, *self.source.file_size), self.resizer) if self.is_resized else self.source.pixels
        )


def predictions(file: Raster, source: Raster) -> Iterator[Prediction]:
    """One for each way in which a program may have treated the source's transparency and color profile."""
    turned = file.orientation != source.orientation
    pixels = as_stored(source.upright(), file.orientation) if turned else source.pixels
    channels = pixels.shape[2], file.pixels.shape[2]
    if channels == (4, 3):
        variants = [over(pixels, "white"), over(pixels, "black"), np.ascontiguousarray(pixels[..., :3])]
    else:
        variants = [premultiplied(pixels)] if channels[0] == channels[1] else []
    for variant in variants:
        prepared = _Source(variant, file.pixels.shape)
        if same_colors(file.profile, source.profile):
            yield Prediction(prepared, np.asarray)
        elif same_colors(file.profile, None):
            if not file.profile:  # dropped, and the samples left as they were
                yield Prediction(prepared, np.asarray)
            yield Prediction(prepared, functools.partial(_in_srgb, source.profile))


def cut(pixels: Array, window: Window) -> Array:
    left, top, right, bottom = window
    return pixels[top:bottom, left:right]


def premultiplied(pixels: Array) -> Array:
    """Lossy coders are free to change the colors that transparency hides."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA) if pixels.shape[2] == 4 else pixels


def over(pixels: Array, ground: str) -> Array:
    image = Image.fromarray(pixels)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, ground), image).convert("RGB"))


class _Source:
    def __init__(self, pixels: Array, file_shape: tuple[int, ...]) -> None:
        self.pixels = pixels
        self.file_size = file_shape[1], file_shape[0]
        self.scale = pixels.shape[1] / file_shape[1], pixels.shape[0] / file_shape[0]

    @functools.cached_property
    def _image(self) -> Image.Image:
        height, width, channels = self.pixels.shape
        return Image.frombytes("RGB" if channels == 3 else "RGBa", (width, height), self.pixels.data)

    def resized(self, window: Window, resizer: Resizer) -> Array:
        image, size = self._image, (window[2] - window[0], window[3] - window[1])
        left, top, right, bottom = np.minimum(np.multiply(window, self.scale * 2), image.size * 2).tolist()
        if resizer.antialiased:
            pixels = np.asarray(image.resize(size, resizer.kernel, (left, top, right, bottom)))
        else:
            pixels = np.asarray(
                image.transform(size, Image.Transform.EXTENT, (left, top, right, bottom), resizer.kernel)
            )
        if amount := resizer.sharpening:
            return cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), 0.7), -amount, 0)
        return pixels


def _in_srgb(profile: bytes | None, pixels: Array) -> Array:
    return np.dstack([to_srgb(Image.fromarray(pixels[..., :3]), profile), pixels[..., 3:]])
