"""Local ternary patterns (Tan and Triggs 2010)."""

import functools

import cv2
import numpy as np

from lookalike.arrays import Array
from lookalike.methods.histograms import joint_histogram

_BITS = np.array([[1, 2, 4], [8, 0, 16], [32, 64, 128]], np.uint8)


class PatternCounter:
    """Counts the shapes that each pixel's clearly brighter, and clearly darker, neighbors form.

    Small planes cost more in calls than in pixels, so they are laid out on one sheet and done together.
    """

    def __init__(self, tiles: list[tuple[int, int, int, list[int]]]) -> None:
        """Each tile is the top, left and side of a square plane, and the differences that count as clear in it.

        With several of those, its rows take turns at them.
        """
        self._tiles = [np.s_[top : top + side, left : left + side] for top, left, side, _ in tiles]
        self._shape = max(rows.stop for rows, _ in self._tiles), max(columns.stop for _, columns in self._tiles)
        self._thresholds = np.zeros(self._shape, np.uint8)
        self._samples = np.full(self._shape, 255, np.uint8)  # which plane and threshold each pixel counts for
        self._sample_count = 0
        for top, left, side, thresholds in tiles:
            for turn, threshold in enumerate(thresholds):
                inner = np.s_[top + 1 + turn : top + side - 1 : len(thresholds), left + 1 : left + side - 1]
                self._thresholds[inner], self._samples[inner] = threshold, self._sample_count
                self._sample_count += 1

    def count(self, planes: list[Array]) -> Array:
        """For each plane and threshold, 256 patterns of brighter neighbors, then as many of darker ones."""
        height, width = self._shape
        # As one long line, each of the nine neighbors is the same line shifted.
        line = np.zeros((height + 2) * width + 2, np.uint8)
        neighbors: Array = np.ndarray((3, 3, height * width), np.uint8, line, strides=(width, 1, 1))
        sheet = neighbors[1, 1].reshape(self._shape)
        for tile, plane in zip(self._tiles, planes, strict=True):
            sheet[tile] = plane
        brighter = self._patterns(neighbors > cv2.add(sheet, self._thresholds).ravel())
        darker = self._patterns(neighbors < cv2.subtract(sheet, self._thresholds).ravel())
        counts = [joint_histogram((self._samples, self._sample_count), (one, 256)) for one in (brighter, darker)]
        return np.hstack(counts)

    def _patterns(self, differs: Array) -> Array:
        bits = differs.view(np.uint8)
        bits *= _BITS[..., None]
        return np.asarray(np.bitwise_or.reduce(bits.reshape(9, *self._shape)))


def shapes(counts: Array, *, upright: bool) -> Array:
    """Add up the patterns that are mirror images of each other, and unless `upright`, turns."""
    return np.bincount(_shape_of_pattern(upright), counts)


@functools.cache
def _shape_of_pattern(upright: bool) -> Array:
    grids = (np.arange(256)[:, None, None] & _BITS) > 0
    forms = [np.rot90(side, turn, (1, 2)) for side in (grids, grids[..., ::-1]) for turn in range(1 if upright else 4)]
    _, shape = np.unique((np.array(forms) * _BITS).sum(axis=(2, 3)).min(axis=0), return_inverse=True)
    return np.concatenate([shape, shape + shape.max() + 1])  # the brighter, then the darker
