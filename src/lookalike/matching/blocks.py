"""Pictures as JPEG sees them: planes of brightness and color, in blocks of 8 x 8 frequencies."""

import cv2
import numpy as np

from lookalike.arrays import Array

SIDE = 8
_COSINES = np.asarray(cv2.dct(np.eye(SIDE, dtype=np.float32), flags=cv2.DCT_ROWS), np.float32)


def padded(pixels: Array, subsampling: tuple[int, int] = (1, 1)) -> Array:
    """To whole blocks."""
    right, below = (-length % (SIDE * factor) for length, factor in zip(pixels.shape[1::-1], subsampling, strict=True))
    return cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE) if right or below else pixels


def luma(pixels: Array) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def planes(pixels: Array, subsampling: tuple[int, int]) -> list[Array]:
    """Brightness, the two color differences at their own size, and any alpha; each padded to whole blocks."""
    (across, down), pixels = subsampling, padded(pixels, subsampling)
    brightness, *chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    chroma = [cv2.resize(one, None, fx=1 / across, fy=1 / down, interpolation=cv2.INTER_AREA) for one in chroma]
    return [brightness, *chroma, *([pixels[..., 3]] if pixels.shape[2] == 4 else [])]


def frequencies(plane: Array) -> Array:
    """Rows of blocks x 8 x columns of blocks x 8. A block's sum of squares is that of its pixels."""
    height, width = plane.shape
    centered = np.subtract(plane, 128, dtype=np.float32)
    down = _COSINES.T @ centered.reshape(height // SIDE, SIDE, width)
    return np.asarray(down.reshape(-1, SIDE) @ _COSINES).reshape(height // SIDE, SIDE, width // SIDE, SIDE)


def one_a_row(coefficients: Array) -> Array:
    """The result of `frequencies` as blocks x 64."""
    return coefficients.swapaxes(1, 2).reshape(-1, SIDE * SIDE)


def norms(coefficients: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("aibj,aibj->abj", coefficients, coefficients) @ np.ones(SIDE, np.float32)))


def extremes(pixels: Array) -> tuple[Array, Array]:
    """Each block's lowest and highest value, in each channel if there are several."""
    rows, line = pixels.reshape(-1, SIDE, *pixels.shape[1:]), np.ones((1, SIDE), np.uint8)
    lowest, highest = (
        cv2.erode(rows.min(axis=1), line, anchor=(0, 0)),
        cv2.dilate(rows.max(axis=1), line, anchor=(0, 0)),
    )
    return lowest[:, ::SIDE], highest[:, ::SIDE]


def clipped(lowest: Array, highest: Array) -> Array:
    """The blocks in which decoding may have cut off what overshot black or white."""
    return np.asarray(((lowest == 0) | (highest == 255))[..., :3].any(axis=2))
