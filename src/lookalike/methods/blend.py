"""The default method: the color and angle histogram, joined with finer color, texture and layout."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from lookalike.arrays import Array, Codes, Floats, Pixels, blocks_of
from lookalike.methods import distances
from lookalike.methods.cah import sector_map
from lookalike.methods.colors import quantize
from lookalike.methods.embedding import Embedding, unit
from lookalike.methods.histograms import joint_histograms
from lookalike.methods.straightening import straightened
from lookalike.methods.texture import local_range, pattern_counts, shapes

PROJECTION_FILE = Path(__file__).with_name("blend.npy")  # made by scripts/fit_blend.py

LOOK = 192
_SIDE = 96
_AT_ONCE = 32  # pictures: enough to spread the cost of a call, and their planes still fit the processor's cache
_BANDS = np.repeat(np.arange(3, dtype=np.uint8), (_SIDE // 2) ** 2 // 3)
_QUARTERS = sector_map(_SIDE // 2, _SIDE // 2, 4).ravel()
_SATURATION_STEPS = np.digitize(np.arange(256), [16, 40, 80, 130, 190]).astype(np.uint8)
_CONTRAST_STEPS = np.digitize(np.arange(256), [6, 14, 28, 52, 96]).astype(np.uint8)
_COLOR_CONTRAST_STEPS = np.digitize(np.arange(256), [3, 5, 9, 16, 28]).astype(np.uint8)
_WAVES = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, -1, 1], [1, -1, 1, -1]], np.float32).T
_HARMONIC_OF_WAVE = np.eye(3, dtype=np.float32)[[0, 1, 1, 2]]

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
        return np.asarray(_signatures([picture])[0])

    def encode_batch(self, pictures: Sequence[Pixels]) -> Iterator[bytes]:
        for block in blocks_of(len(pictures), _AT_ONCE):
            yield from (row.tobytes() for row in self.pack(_signatures(pictures[block])))

    def pack(self, signature: Floats) -> Codes:
        layout = np.rint(signature[..., LOOK:] * (255 / _LAYOUT_SIZE)).astype(np.uint8)
        return np.concatenate([super().pack(signature[..., :LOOK]), layout], axis=-1)

    def unpack(self, codes: Codes) -> Floats:
        layout = codes[..., LOOK:] * np.float32(_LAYOUT_SIZE / 255)
        return np.concatenate([super().unpack(codes[..., :LOOK]), layout], axis=-1)

    def similarity(self, query: Codes, rows: Codes) -> Floats:
        layout_distance = distances.total(distances.squared, query[LOOK:], rows, first=LOOK)
        as_copy = 1 - layout_distance * (_LAYOUT_STRICTNESS / 255**2)
        return np.maximum(super().similarity(query[:LOOK], rows), as_copy)


def as_squares(pictures: Sequence[Pixels]) -> Array:
    return np.array([cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR) for picture in pictures])


def histograms(squares: Array) -> dict[str, Array]:
    """Plain counts, a row a picture: every square has as many pixels, so the projection can do the scaling."""
    small, fine = _halved(squares), _gray(squares)
    pixels = small.reshape(len(small), -1, 3)  # a row a picture, for all that looks at one pixel at a time
    medium, redness, blueness = (
        plane.reshape(small.shape[:3]) for plane in cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    )
    hue, saturation, value = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL))
    colors = quantize(pixels)
    contrast = _stepped(_halved(local_range(fine)), _CONTRAST_STEPS)
    color_contrast = _stepped(np.maximum(local_range(redness), local_range(blueness)), _COLOR_CONTRAST_STEPS)
    faint, strong = pattern_counts(fine, 6, 18)
    return {
        "hsv": joint_histograms((hue // 16, 16), (saturation // 64, 4), (value // 64, 4)),
        "hue": joint_histograms((hue // 8, 32), (_stepped(saturation, _SATURATION_STEPS), 6)),
        "color by angle": _angular_power(joint_histograms((colors, 37), (_QUARTERS, 4))),
        "color by band": joint_histograms((colors, 37), (_BANDS, 3)),
        "color edges": joint_histograms((color_contrast, 6), (contrast, 6)),
        "faint texture": shapes(faint, upright=True),
        "strong texture": shapes(strong, upright=False),
        "medium texture": shapes(*pattern_counts(medium, 6), upright=True),
        "coarse texture": shapes(*pattern_counts(_halved(medium), 8), upright=False),
        "color texture": np.hstack([shapes(*pattern_counts(plane, 2), upright=False) for plane in (redness, blueness)]),
    }


def _signatures(pictures: Sequence[Pixels]) -> Floats:
    squares = as_squares([straightened(picture) for picture in pictures])
    offset, projection = _projection()
    # The cube root lets rare things count beside common ones. This way to it is four times as quick as `cbrt`.
    roots = np.exp(np.log(np.hstack(list(histograms(squares).values())) + 1e-30) / 3)
    # One product a picture, since the rounding of a joint one would depend on the batch.
    looks = (roots[:, None] @ projection)[:, 0] + offset
    return np.hstack([unit(looks), _LAYOUT_SIZE * _layouts(squares)])


def _angular_power(by_quarter: Array) -> Array:
    """The color and angle histogram as three harmonics a color, which no turn or mirror changes."""
    roots = np.sqrt(by_quarter).reshape(len(by_quarter), -1, 4)
    return np.asarray(np.square(roots @ _WAVES) @ _HARMONIC_OF_WAVE).reshape(len(roots), -1)


def _layouts(squares: Array) -> Floats:
    """The lowest frequencies of brightness, and each channel's mean and deviation; all from 0 to 1."""
    thumbnails = _halved(_halved(squares))
    # A mirror only flips signs, and a quarter turn only swaps the two sides of the diagonal.
    waves = np.abs(_COSINES @ _gray(thumbnails) @ _COSINES.T) * _EMPHASIS
    waves = np.where(_BELOW_DIAGONAL, np.maximum(waves, waves.mT), np.minimum(waves, waves.mT))[:, _KEPT]
    colors = np.array([cv2.meanStdDev(thumbnail) for thumbnail in thumbnails], np.float32).reshape(-1, 6) / 255
    return np.hstack([waves / np.sqrt(np.vecdot(waves, waves) + 100)[:, None], colors])  # the 100 keeps noise small


def _gray(squares: Array) -> Array:
    return cv2.cvtColor(squares.reshape(len(squares), -1, 3), cv2.COLOR_RGB2GRAY).reshape(squares.shape[:3])


def _stepped(planes: Array, steps: Array) -> Array:
    return cv2.LUT(planes.reshape(len(planes), -1), steps)


def _halved(planes: Array) -> Array:
    halved = cv2.resize(planes.reshape(-1, *planes.shape[2:]), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return halved.reshape(len(planes), -1, *halved.shape[1:])


@functools.cache
def _projection() -> tuple[Array, Array]:
    rows = np.load(PROJECTION_FILE).astype(np.float32)
    return rows[0], rows[1:]
