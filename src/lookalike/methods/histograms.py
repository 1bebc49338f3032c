"""Counting, as several methods do it."""

import cv2
import numpy as np

from lookalike.arrays import Array


def joint_histogram(*planes: tuple[Array, int]) -> Array:
    """Count the combinations of values in some planes, each given with the number of values it has."""
    images, sizes = zip(*planes, strict=True)
    ranges = [end for size in sizes for end in (0, size)]
    counts: Array = cv2.calcHist(images, range(len(planes)), None, sizes, ranges)
    return counts.reshape(sizes)


def joint_histograms(*planes: tuple[Array, int]) -> Array:
    """The same for each of several pictures, which are the planes' rows. There may be at most 256 combinations."""
    (combined, combinations), *others = planes
    for values, size in others:
        combined, combinations = combined * size + values, combinations * size
    pictures = np.repeat(np.arange(len(combined), dtype=np.uint8), combined.shape[1]).reshape(combined.shape)
    return joint_histogram((pictures, len(combined)), (combined, combinations))
