"""Whether two pictures look the same at their common size. This is the generous test, which only groups files.

Resizing and compression leave errors all over a picture, and a change leaves them in one place. So a pair
passes when no place stands out from its own general error.
"""

import cv2
import numpy as np

from lookalike.arrays import Array, Pixels
from lookalike.methods.fingerprint import MAX_SHIFT

SKETCH_SIDE = 64
_BAND_PIXELS = 2_000_000
_SMALLEST_SIDE = 32  # a thumbnail below this could be a copy of almost anything
_KIND_OF_CONTRAST = np.digitize(np.arange(256), [1, 4, 12, 32, 80])
_MOST_GENERAL_ERROR = 2 + 0.04 * np.arange(256)  # in levels, by contrast: what strong compression leaves
_STAND_OUT = 3  # times the general error
_FLOOR = 4.5  # levels that never count
_SLACK, _RESIZED_SLACK = 0.04, 0.18  # of the local contrast: resizing moves edges a little


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one size is the other reduced, give or take the rounding."""
    (width, height), (large_width, large_height) = sorted((first, second), key=max)
    if max(width, height) < min(_SMALLEST_SIDE, max(large_width, large_height)):
        return False
    return abs(width * large_height - height * large_width) <= 1.01 * max(large_width, large_height)


def sketch(pixels: Array) -> Array:
    return cv2.resize(pixels, (SKETCH_SIDE, SKETCH_SIDE), interpolation=cv2.INTER_AREA)


def sketches_agree(first: Array, second: Array, shortest_side: int) -> bool:
    """A quick no. The fewer pixels a cell of a sketch averages, the more error it keeps."""
    return cv2.norm(first, second, cv2.NORM_INF) <= 6 + 7000 / shortest_side


def look_the_same(first: Pixels, second: Pixels, *, resized: bool, lossless: bool = False) -> bool:
    """`resized` and `lossless` are about the two files, of which these pixels may be reductions."""
    if lossless:  # then faint values are no noise, but as telling as a label mask's
        darkest, brightest = min(first.min(), second.min()), max(first.max(), second.max())
        first, second = ((one - darkest) * (255 // max(1, int(brightest - darkest))) for one in (first, second))
    slack = _RESIZED_SLACK if resized else _SLACK
    height, width = min(first.shape[:2], second.shape[:2], key=max)
    a, b = (cv2.resize(one, (width, height), interpolation=cv2.INTER_AREA) for one in (first, second))
    if np.abs(np.subtract(cv2.mean(a), cv2.mean(b))).max() > MAX_SHIFT:
        return False
    rows = -(-height // -(-height * width // _BAND_PIXELS))
    # The bands overlap, since the very edge of each is not judged.
    return all(
        _bands_agree(a[max(0, top - 8) : top + rows], b[max(0, top - 8) : top + rows], slack)
        for top in range(0, height, rows)
    )


def _bands_agree(first: Array, second: Array, slack: float) -> bool:
    planes_a, planes_b = (cv2.split(cv2.cvtColor(one, cv2.COLOR_RGB2YCrCb)) for one in (first, second))
    colors = zip(planes_a[1:], planes_b[1:], strict=True)
    # JPEG stores color at half the size, and more coarsely.
    return _agree(planes_a[0], planes_b[0], slack, 1) and all(
        _agree(_halved(plane_a), _halved(plane_b), _RESIZED_SLACK, 1.5) for plane_a, plane_b in colors
    )


def _agree(first: Array, second: Array, slack: float, coarseness: float) -> bool:
    a, b = (cv2.GaussianBlur(plane.astype(np.float32), (0, 0), 1.0) for plane in (first, second))
    both = (a + b) / 2
    error = np.abs(_less_resampling(a - b, both))
    if coarseness == 1 and error.mean() > 0.1 + 0.3 * both.std():
        return False  # two nearly black or blank frames, whose faint detail is all that they have
    contrast: Array = cv2.morphologyEx(cv2.convertScaleAbs(both), cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))
    # Errors grow with contrast, so each place is judged among places like it.
    step = 1 + error.size // 100_000 | 1
    kinds, sample = _KIND_OF_CONTRAST[contrast.ravel()[::step]], error.ravel()[::step]
    by_kind = [sample[kinds == kind] for kind in range(_KIND_OF_CONTRAST[-1] + 1)]
    usual = np.array([np.percentile(errors, 90) if len(errors) > 100 else np.inf for errors in by_kind])
    general = np.minimum(usual[_KIND_OF_CONTRAST], coarseness * _MOST_GENERAL_ERROR)
    allowed = _FLOOR + _STAND_OUT * general + slack * np.arange(256)
    excess = error - cv2.LUT(contrast, allowed.astype(np.float32))
    return bool((excess[1:-1, 1:-1] <= 0).all())  # each program resizes the very edge in its own way


def _less_resampling(difference: Array, picture: Array) -> Array:
    """Take out what one overall change of sharpness, and a shift within a pixel, account for."""
    orders = ((1, 0, 0.5), (0, 1, 0.5), (2, 0, 1), (0, 2, 1))
    effects = [cv2.Sobel(picture, cv2.CV_32F, across, down, ksize=1, scale=scale) for across, down, scale in orders]
    step = 1 + difference.size // 100_000 | 1
    sample = np.stack([effect.ravel()[::step] for effect in effects], axis=1)
    amounts = np.linalg.lstsq(sample, difference.ravel()[::step])[0].clip(-0.6, 0.6)
    return np.asarray(difference - sum(amount * effect for amount, effect in zip(amounts, effects, strict=True)))


def _halved(plane: Array) -> Array:
    size = (plane.shape[1] + 1) // 2, (plane.shape[0] + 1) // 2
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
