"""Counting, as several methods do it."""

import cv2

from lookalike.arrays import Array


def joint_histogram(*planes: tuple[Array, int]) -> Array:
    """Count the combinations of values in some planes, each given with the number of values it has."""
    images, sizes = zip(*planes, strict=True)
    ranges = [end for size in sizes for end in (0, size)]
    counts: Array = cv2.calcHist(images, range(len(planes)), None, sizes, ranges)
    return counts.reshape(sizes)
