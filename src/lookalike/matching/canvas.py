"""Bring two aligned pictures onto one grid of pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array, Floats


class Canvas(NamedTuple):
    """The picture that lies within the other, and that other, at one scale."""

    inner: Array
    outer: Array
    matrix: Floats  # 3 x 3, from the inner one's pixels to the outer one's

    def warped(self, interpolation: int = cv2.INTER_LINEAR) -> Array:
        """The outer picture, on the inner one's pixels."""
        flags, size = interpolation | cv2.WARP_INVERSE_MAP, self.inner.shape[1::-1]
        return cv2.warpAffine(self.outer, self.matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def covered(self) -> Array:
        """Which of those pixels the outer picture reaches."""
        ones, flags = np.ones(self.outer.shape[:2], np.uint8), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(ones, self.matrix[:2], self.inner.shape[1::-1], flags=flags) > 0


def on_one_canvas(query: Array, other: Array, matrix: Floats, pixels: int, *, at_coarser: bool = False) -> Canvas:
    """Of at most so many pixels, and if `at_coarser`, with no more than either picture has for that part."""
    inner, outer = query, other
    if abs(np.linalg.det(matrix[:, :2])) * _extent(query) > _extent(other):
        inner, outer, matrix = outer, inner, np.asarray(cv2.invertAffineTransform(matrix), float)
    scale, outer_side = abs(np.linalg.det(matrix[:, :2])) ** 0.5, max(outer.shape[:2])
    side = min((pixels / _extent(inner)) ** 0.5, max(inner.shape[:2]), outer_side * scale if at_coarser else np.inf)
    first, second = _resized(inner, side), _resized(outer, min(outer_side, side / scale))
    to_place, from_place = _pixel_to_place(first, inner), np.linalg.inv(_pixel_to_place(second, outer))
    return Canvas(first, second, from_place @ np.vstack([matrix, (0, 0, 1)]) @ to_place)


def _extent(picture: Array) -> float:
    return float(min(picture.shape[:2]) / max(picture.shape[:2]))


def _resized(layers: Array, side: float) -> Array:
    factor = side / max(layers.shape[:2])
    size = max(1, round(layers.shape[1] * factor)), max(1, round(layers.shape[0] * factor))
    return cv2.resize(layers, size, interpolation=cv2.INTER_AREA)


def _pixel_to_place(resized: Array, original: Array) -> Array:
    down, across = np.divide(original.shape[:2], resized.shape[:2]) / max(original.shape[:2])
    return np.array([[across, 0, across / 2], [0, down, down / 2], [0, 0, 1]])
