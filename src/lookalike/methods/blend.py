"""The default method: the color and angle histogram, joined with finer color, texture and layout."""

import dataclasses
import functools
from pathlib import Path

import cv2
import numpy as np

from lookalike.arrays import Array, Codes, Floats, Pixels
from lookalike.methods import distances
from lookalike.methods.cah import count_by_sector
from lookalike.methods.colors import quantize
from lookalike.methods.embedding import Embedding, unit
from lookalike.methods.histograms import joint_histogram
from lookalike.methods.straightening import straightened
from lookalike.methods.texture import PatternCounter, shapes

PROJECTION_FILE = Path(__file__).with_name("blend.npy")  # made by scripts/fit_blend.py

LOOK = 192
_SIDE = 96
_BANDS = np.repeat(np.arange(3, dtype=np.uint8), (_SIDE // 2) ** 2 // 3).reshape(_SIDE // 2, -1)
_SATURATION_STEPS = np.digitize(np.arange(256), [16, 40, 80, 130, 190]).astype(np.uint8)
_CONTRAST_STEPS = np.digitize(np.arange(256), [6, 14, 28, 52, 96]).astype(np.uint8)
_COLOR_CONTRAST_STEPS = np.digitize(np.arange(256), [3, 5, 9, 16, 28]).astype(np.uint8)
_THREE_BY_THREE = np.ones((3, 3), np.uint8)
_WAVES = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, -1, 1], [1, -1, 1, -1]], np.float32).T
_HARMONIC_OF_WAVE = np.eye(3, dtype=np.float32)[[0, 1, 1, 2]]
# Brightness at three scales, then the two color differences.
_TEXTURES = PatternCounter(
    [(0, 0, 96, [6, 18]), (96, 0, 48, [6]), (96, 48, 24, [8]), (144, 0, 48, [2]), (144, 48, 48, [2])]
)

_COSINES = np.cos(np.pi / 24 * np.outer(range(8), np.arange(24) + 0.5), dtype=np.float32) / np.float32(12**0.5)
_COSINES[0] /= 2**0.5
_FREQUENCY = np.hypot(*np.mgrid[:8, :8])
_KEPT = (_FREQUENCY > 0) & (_FREQUENCY < 8.5)  # 58 coefficients
_EMPHASIS = np.sqrt(_FREQUENCY, dtype=np.float32)
_BELOW_DIAGONAL = np.tri(8, dtype=bool)
_LAYOUT_SIZE = 0.1  # beside the look's 1, so that clusters and neighborhoods go by the look
_LAYOUT_STRICTNESS = 6  # unrelated layouts lie at a squared distance of 0.2 or so, copies under 0.005


@dataclasses.dataclass(frozen=True)
class Blend(Embedding):
    """Color, texture and layout in 256 bytes, the same for a picture and its mirror image.

    The first 192 numbers are its look, which finds pictures of the same kind. The other 64 are its layout,
    which recognizes a copy that was turned, or whose texture was lost to resizing or compression.
    """

    name = "blend"
    version = 2

    def describe(self, picture: Pixels) -> Floats:
        square = as_square(straightened(picture))
        offset, projection = _projection()
        counts = np.concatenate(list(histograms(square).values()), axis=None, dtype=np.float32)
        look = np.cbrt(counts) @ projection + offset  # the root lets rare things count beside common ones
        return np.concatenate([unit(look), _LAYOUT_SIZE * _layout(square)])

    def pack(self, signature: Floats) -> Codes:
        layout = np.rint(signature[LOOK:] * (255 / _LAYOUT_SIZE)).astype(np.uint8)
        return np.concatenate([super().pack(signature[:LOOK]), layout])

    def unpack(self, codes: Codes) -> Floats:
        layout = codes[..., LOOK:] * np.float32(_LAYOUT_SIZE / 255)
        return np.concatenate([super().unpack(codes[..., :LOOK]), layout], axis=-1)

    def similarity(self, query: Codes, rows: Codes) -> Floats:
        layout_distance = distances.total(distances.squared, query[LOOK:], rows, first=LOOK)
        as_copy = 1 - layout_distance * (_LAYOUT_STRICTNESS / 255**2)
        return np.maximum(super().similarity(query[:LOOK], rows), as_copy)


def as_square(picture: Pixels) -> Array:
    return cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)


def histograms(square: Pixels) -> dict[str, Array]:
    """Plain counts: every square has as many pixels, so the projection can do the scaling."""
    small = _halved(square)
    fine = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
    medium, redness, blueness = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb))
    hue, saturation, value = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2HSV_FULL))
    colors = quantize(small)
    contrast = cv2.LUT(_halved(_local_range(fine)), _CONTRAST_STEPS)
    color_contrast = cv2.LUT(cv2.max(_local_range(redness), _local_range(blueness)), _COLOR_CONTRAST_STEPS)
    textures = _TEXTURES.count([fine, medium, _halved(medium), redness, blueness])
    return {
        "hsv": joint_histogram((hue // 16, 16), (saturation // 64, 4), (value // 64, 4)),
        "hue": joint_histogram((hue // 8, 32), (cv2.LUT(saturation, _SATURATION_STEPS), 6)),
        "color by angle": _angular_power(colors),
        "color by band": joint_histogram((colors, 37), (_BANDS, 3)),
        "color edges": joint_histogram((color_contrast, 6), (contrast, 6)),
        "faint texture": shapes(textures[0], upright=True),
        "strong texture": shapes(textures[1], upright=False),
        "medium texture": shapes(textures[2], upright=True),
        "coarse texture": shapes(textures[3], upright=False),
        "color texture": np.concatenate([shapes(counts, upright=False) for counts in textures[4:]]),
    }


def _angular_power(colors: Array) -> Array:
    """The color and angle histogram as three harmonics a color, which no turn or mirror changes."""
    return np.asarray(np.square(np.sqrt(count_by_sector(colors, 37, 4)) @ _WAVES) @ _HARMONIC_OF_WAVE)


def _layout(square: Pixels) -> Floats:
    """The lowest frequencies of brightness, and each channel's mean and deviation; all from 0 to 1."""
    thumbnail = _halved(_halved(square))
    # A mirror only flips signs, and a quarter turn only swaps the two sides of the diagonal.
    waves = np.abs(_COSINES @ cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY) @ _COSINES.T) * _EMPHASIS
    waves = np.where(_BELOW_DIAGONAL, np.maximum(waves, waves.T), np.minimum(waves, waves.T))[_KEPT]
    colors = np.concatenate(cv2.meanStdDev(thumbnail), axis=None, dtype=np.float32) / 255
    return np.concatenate([waves / np.sqrt(waves @ waves + 100), colors])  # the 100 keeps noise small


def _halved(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _local_range(plane: Array) -> Array:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _THREE_BY_THREE)


@functools.cache
def _projection() -> tuple[Array, Array]:
    rows = np.load(PROJECTION_FILE).astype(np.float32)
    return rows[0], rows[1:]
