"""What is left of the difference between a file and its prediction, once its compression is allowed for.

A JPEG rounds each frequency of each block to a multiple of a step, so its source lies within half a step of it
everywhere. Other encoders and resizers leave a little more, but evenly. An edit leaves more in one place.
"""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array
from lookalike.matching import blocks
from lookalike.pictures.coding import JpegTables

# Excess is the root of a block's sum of squares, so a shift of the whole block by one level makes 8.
_ROUNDING = 4.0
_STAND_OUT = 3.5  # times the excess that nine in ten blocks of the same contrast stay under
_ABOVE_THE_REST = 1.5  # plain copies in WebP and AVIF stay under 1.4, 24 times in 25
_EDGE_SLACK = 0.25  # for each level of contrast, where the other program's work is not ours to the bit
_CONTRAST_CLASS = np.digitize(np.arange(256), [2, 6, 14, 32, 80])
_FEWEST_BLOCKS = 20  # for a class to have a usual excess of its own
# Compression errs at all frequencies, and a retouched spot mostly at the low ones.
_WEIGHTS = np.float32(1) / np.maximum(1, np.hypot(*np.mgrid[:8, :8], dtype=np.float32) / 2)


class Excess(NamedTuple):
    """For each block of one plane."""

    size: Array  # with the low frequencies counting most
    plain: Array  # with all counting alike
    contrast: Array


def excesses(file: Array, predicted: Array, remade: Array, tables: JpegTables | None) -> list[Excess]:
    """One for each plane. `remade` is the prediction after the file's own compression."""
    subsampling = tables.subsampling if tables else (2, 2)
    each = (blocks.planes(_padded_like(predicted, one, subsampling), subsampling) for one in (file, predicted, remade))
    found = []
    for number, planes in enumerate(zip(*each, strict=True)):
        own, expected = map(blocks.frequencies, planes[:2])
        gap = np.abs(own - expected)
        if tables:
            steps = _tiled(tables.chroma if number else tables.luma, own)
            # Thrifty encoders round toward zero by up to a further step, which only loses detail.
            rounding = steps * (np.float32(0.5) + (np.abs(own) < np.abs(expected)))
            # Clipping and chroma subsampling do more than that, and do it to `remade` too.
            gap = np.maximum(gap - np.maximum(rounding, np.abs(blocks.frequencies(planes[2]) - expected)), 0)
        lowest, highest = blocks.extremes(cv2.addWeighted(planes[0], 0.5, planes[1], 0.5, 0))
        contrast = np.maximum(highest - lowest, cv2.dilate(highest - lowest, np.ones((3, 3), np.uint8)) // 3)
        size, plain = blocks.norms(gap * _tiled(_WEIGHTS, own)), blocks.norms(gap)
        found.append(Excess(size.ravel(), plain.ravel(), contrast.ravel()))
    return found


def allowances(sample: Iterable[list[Excess]], tables: JpegTables | None, *, is_exact: bool) -> list[Array]:
    """For each plane, the excess that a block may have at each contrast, judged from a sample of the picture.

    It `is_exact` if we make most of the file again to the bit.
    """
    contrasts, found = np.arange(256), []
    # Resizing a flat area rounds nothing, so without compression it stays equal. That keeps label masks apart.
    rounding = _ROUNDING if tables else np.minimum(_ROUNDING, 0.1 + 2 * contrasts)
    for number, parts in enumerate(zip(*sample, strict=True)):
        size, _, contrast = map(np.concatenate, zip(*parts, strict=True))
        classes = (size[_CONTRAST_CLASS[contrast] == kind] for kind in range(_CONTRAST_CLASS[-1] + 1))
        usual = np.array([np.percentile(one, 90) if len(one) >= _FEWEST_BLOCKS else 0 for one in classes])
        usual = np.maximum.accumulate(np.maximum(usual, np.percentile(size, 90) / 2))
        # A frequency that the other program rounded the other way spills into the pixels around it.
        step = (tables.chroma if number in (1, 2) else tables.luma)[:2, :2].mean() if tables else 0
        slack = (0.2 if is_exact else 1) * (step + _EDGE_SLACK * contrasts)
        found.append(rounding + _STAND_OUT * usual[_CONTRAST_CLASS] + slack)
    return found


def ceiling(sample: Iterable[list[Excess]]) -> float:
    """For a format without tables. Its encoder spreads its errors evenly, so no block's is far above the rest."""
    errors = np.concatenate([planes[0].plain for planes in sample])
    usual = np.percentile(errors[errors > 0], 97) if errors.any() else 0
    return float(2 * _ROUNDING + _ABOVE_THE_REST * usual)


def _padded_like(predicted: Array, pixels: Array, subsampling: tuple[int, int]) -> Array:
    """To whole blocks, with no difference from the prediction outside the picture."""
    whole = blocks.padded(predicted, subsampling)
    if whole is predicted:
        return pixels
    whole[: pixels.shape[0], : pixels.shape[1]] = pixels
    return whole


def _tiled(table: Array, like: Array) -> Array:
    """Repeated along a row of blocks, which NumPy runs through far quicker than 8 values at a time."""
    return np.tile(table[:, None], (1, like.shape[2], 1))
