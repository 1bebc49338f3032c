"""Whether two aligned pictures were made from one exposure.

An edit moves every pixel by one affine map and keeps the fine detail. Between two shots the camera or the subject
moves, so the detail differs, or whole regions lie a fraction of a pixel beside the best such map.
"""

from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array, Floats, Pixels
from lookalike.matching.canvas import on_one_canvas

_CANVAS_PIXELS = 200_000
_BAND = 0.8, 2.0  # Gaussian widths, in pixels; anything finer is mostly compression and resampling
_BLURS = 0.6, 1.0, 1.5, 2.2, 3.2
_WINDOW = 13
_SQUARE = _WINDOW, _WINDOW
_CELLS = 400
_FLAT = 1e-4  # a corner's strength where there is only rounding
_WEAK = 0.03  # of the strong corners: below it, those of a smooth background track noise and JPEG blocks
_FEWEST_CORNERS = 6
_NEIGHBORS = 4

# Set on edits of unlabeled photos, against other shots in every second scene and against stop signs.
_LEAST_CORRELATION = 0.75  # the noisiest copy had 0.80
_MOST_OFFSET = 0.4  # copies had up to 0.30, and different signs of one design 0.49 or more
_MOST_DRIFT = 0.06  # copies had up to 0.037, and the steadiest other shot 0.088


class Agreement(NamedTuple):
    """Of the finest detail that both pictures have, at the corners where it is strongest."""

    correlation: float
    offset: float  # how far a corner lies off the best affine map, in pixels
    drift: float  # that part of the offset which neighboring corners share, as they do not share noise


_NONE = Agreement(0, np.inf, np.inf)


def same_exposure(query: Pixels, other: Pixels, matrix: Floats) -> bool:
    """For pictures read at `CHECK_SIDE`, which `overlay.evidence` has accepted with this matrix."""
    correlation, offset, drift = agreement(query, other, matrix)
    return correlation >= _LEAST_CORRELATION and offset <= _MOST_OFFSET and drift <= _MOST_DRIFT


def agreement(query: Pixels, other: Pixels, matrix: Floats) -> Agreement:
    """Each figure is a median, so a caption or watermark over some corners changes little."""
    grays = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32) for picture in (query, other)]
    canvas = on_one_canvas(grays[0], grays[1], matrix, _CANVAS_PIXELS, at_coarser=True)
    first, second = _band(canvas.inner), _band(canvas.warped())
    corners = _corners(first, second, canvas.covered())
    if len(corners) < _FEWEST_CORNERS:
        return _NONE
    canvas = canvas._replace(matrix=canvas.matrix @ _affine(corners, _tracked(first, second, corners, levels=1)))
    second = _band(canvas.warped(cv2.INTER_CUBIC))
    corners = _corners(first, second, canvas.covered())
    if len(corners) < _FEWEST_CORNERS:
        return _NONE
    first, second = _equally_sharp(first, second, corners)
    moved = _tracked(first, second, corners, levels=0)
    offsets = moved - cv2.transform(corners[None], _affine(corners, moved)[:2])[0]
    correlation, offset = np.median([_correlations(first, second, corners), np.hypot(*offsets.T)], axis=1).tolist()
    return Agreement(correlation, offset, _drift(corners, offsets))


def _band(plane: Array) -> Array:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), _BAND[0]) - cv2.GaussianBlur(plane, (0, 0), _BAND[1]))


def _corners(first: Array, second: Array, covered: Array) -> Floats:
    """The best in each cell of a grid, and of those the stronger half. Lettering on one picture alone gives none."""
    strength = np.minimum(*(cv2.cornerMinEigenVal(band, 7) for band in (first, second)))
    strength *= cv2.erode(covered.view(np.uint8), np.ones((_WINDOW + 4,) * 2, np.uint8), borderValue=[0])
    if not strength.any():
        return np.empty((0, 2), np.float32)
    cell = max(5, round((covered.sum() / _CELLS) ** 0.5))
    rows, columns = (length // cell for length in strength.shape)
    grid = strength[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell)
    cells = grid.swapaxes(1, 2).reshape(rows * columns, cell * cell)
    peaks = cells.max(axis=1)
    count = min(np.count_nonzero(peaks > _FLAT) // 2, np.count_nonzero(peaks > _WEAK * np.percentile(peaks, 95)))
    best = np.argsort(-peaks)[:count]
    y, x = np.multiply(np.divmod(best, columns), cell) + np.divmod(cells[best].argmax(axis=1), cell)
    return np.column_stack([x, y]).astype(np.float32)


def _tracked(first: Array, second: Array, corners: Floats, levels: int) -> Floats:
    """Where each corner lies in the second picture (Lucas and Kanade), whatever its contrast there."""
    before, after = (
        cv2.convertScaleAbs((band / np.sqrt(_local(band**2) + 0.05)).clip(-3, 3), alpha=40, beta=128)
        for band in (first, second)
    )
    moved, *_ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=_SQUARE, maxLevel=levels)
    return np.asarray(moved, np.float32)


def _affine(corners: Floats, moved: Floats) -> Floats:
    matrix, _ = cv2.estimateAffine2D(corners, moved, method=cv2.LMEDS)
    return np.eye(3) if matrix is None else np.vstack([matrix, (0, 0, 1)])  # none if they lie on a line


def _equally_sharp(first: Array, second: Array, corners: Floats) -> tuple[Array, Array]:
    """With one of them blurred for as long as that brings them closer, since an edit may have blurred the other."""
    best, closest = (first, second), np.median(_correlations(first, second, corners))
    for sharper, softer in (best, best[::-1]):
        for width in _BLURS:
            blurred = cv2.GaussianBlur(sharper, (0, 0), width)
            if (correlation := np.median(_correlations(blurred, softer, corners))) <= closest:
                break
            best, closest = (blurred, softer), correlation
    return best


def _correlations(first: Array, second: Array, corners: Floats) -> Array:
    left, top = (corners.astype(int) - _WINDOW // 2).T
    one, other = (np.lib.stride_tricks.sliding_window_view(band, _SQUARE)[top, left] for band in (first, second))
    shared, *energies = ((a * b).sum(axis=(1, 2)) for a, b in ((one, other), (one, one), (other, other)))
    return np.asarray(shared / np.sqrt(energies[0] * energies[1] + 1e-6))


def _drift(corners: Floats, offsets: Floats) -> float:
    apart = np.abs(corners[:, None] - corners).max(axis=2)
    # Windows that overlap share their noise too.
    neighbors = np.argsort(np.where(apart < _WINDOW, np.inf, apart), axis=1)[:, :_NEIGHBORS]
    return float(np.median((offsets[:, None] * offsets[neighbors]).sum(axis=2)).clip(0) ** 0.5)


def _local(plane: Array) -> Array:
    return cv2.blur(plane, _SQUARE).clip(0)
