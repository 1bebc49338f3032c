"""Each pixel beside its eight neighbors: their range, and local ternary patterns (Tan and Triggs 2010)."""

import functools

import numpy as np

from lookalike.arrays import Array
from lookalike.methods.histograms import joint_histogram

_BITS = np.array([[1, 2, 4], [8, 0, 16], [32, 64, 128]], np.uint8)
_PLACES = np.argwhere(_BITS).tolist()
_AT_THE_BORDER = 255


def local_range(planes: Array) -> Array:
    """The brightest of each pixel and its neighbors, less the darkest. `planes` is pictures x side x side."""
    framed = np.pad(planes, ((0, 0), (1, 1), (1, 1)), "edge")
    around = [framed.ravel(), *_neighbors(framed)]
    ranges: Array = functools.reduce(np.maximum, around) - functools.reduce(np.minimum, around)
    return ranges.reshape(framed.shape)[:, 1:-1, 1:-1]


def pattern_counts(planes: Array, *thresholds: int) -> Array:
    """How often each pixel's clearly brighter neighbors, and its clearly darker ones, form each of 256 patterns.

    The result is thresholds x pictures x 512. A threshold is the difference that counts as clear; with several, the
    rows take turns at them.
    """
    count, centers, neighbors = len(planes), planes.ravel(), _neighbors(planes)
    margins, bins = _margins_and_bins(*planes.shape[:2], thresholds)
    limits = (np.greater, np.minimum(centers, ~margins) + margins), (np.less, np.maximum(centers, margins) - margins)
    counts = []
    for is_beyond, limit in limits:
        patterns = np.zeros_like(centers)
        for neighbor in reversed(neighbors):
            patterns += patterns  # quicker than a shift
            patterns += is_beyond(neighbor, limit).view(np.uint8)
        counts.append(joint_histogram((bins, len(thresholds) * count), (patterns.reshape(count, -1), 256)))
    return np.hstack(counts).reshape(len(thresholds), count, -1)


def shapes(counts: Array, *, upright: bool) -> Array:
    """Add up each picture's patterns that are mirror images of each other, and unless `upright`, turns."""
    return np.asarray(counts.reshape(-1, 256) @ _shape_of_pattern(upright)).reshape(len(counts), -1)


def _neighbors(planes: Array) -> list[Array]:
    """With all pixels in one line, each neighbor is that line shifted. At a plane's border they mean nothing."""
    side, padding = planes.shape[2], np.zeros(planes.shape[2] + 1, np.uint8)
    line = np.concatenate([padding, planes.ravel(), padding])
    return [line[row * side + column :][: planes.size] for row, column in _PLACES]


@functools.lru_cache(maxsize=6)
def _margins_and_bins(count: int, side: int, thresholds: tuple[int, ...]) -> tuple[Array, Array]:
    """For each pixel its threshold, and the histogram that it counts for."""
    pictures, rows, _ = np.indices((count, side, side))
    turns = (rows - 1) % len(thresholds)
    bins = (turns * count + pictures).astype(np.uint8)
    bins[:, [0, -1]] = bins[:, :, [0, -1]] = _AT_THE_BORDER
    return np.array(thresholds, np.uint8)[turns].ravel(), bins.reshape(count, -1)


@functools.cache
def _shape_of_pattern(upright: bool) -> Array:
    """A row a pattern, with a 1 in the column of its shape."""
    grids = (np.arange(256)[:, None, None] & _BITS) > 0
    forms = [np.rot90(side, turn, (1, 2)) for side in (grids, grids[..., ::-1]) for turn in range(1 if upright else 4)]
    least = (np.array(forms) * _BITS).sum(axis=(2, 3)).min(axis=0)
    return np.asarray(least[:, None] == np.unique(least), np.float32)
