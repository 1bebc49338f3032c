"""The first paper's color quantizers, in exact integer arithmetic.

Hue depends only on (R - G, G - B), and the rest only on the darkest channel and the brightness. So two small
tables classify any pixel, and the rules below run once, on the tables.
"""

import functools
from typing import Literal

import cv2
import numpy as np

from lookalike.arrays import Array, Ints, Pixels

Space = Literal["hsv", "hsi"]
Quantizer = Literal["nonuniform", "uniform"]

COLOR_COUNT = {"nonuniform": 37, "uniform": 36}
_HUE_ENDS = [22, 45, 70, 155, 186, 260, 330]  # degrees, each part of the range that it ends
_HUE_CODES = np.array([2, 1, 0, 5, 4, 6, 3, 2])
_HUELESS = 128  # flags black, white and the greys in the tone table


def quantize(picture: Pixels, space: Space = "hsv", quantizer: Quantizer = "nonuniform") -> Array:
    """Each pixel's color number."""
    red, green, blue = cv2.split(picture)
    darkest = cv2.min(cv2.min(red, green), blue)
    brightness = cv2.max(cv2.max(red, green), blue) if space == "hsv" else picture.sum(2, dtype=np.int16)
    tone = _look_up(_tones(space, quantizer), brightness.astype(np.int16), darkest.astype(np.int16))
    shifted = green.astype(np.int16) + 255
    hue = _look_up(_hues(space, quantizer), shifted - blue, shifted - red)
    return cv2.add(tone, hue, dst=tone & (_HUELESS - 1), mask=(tone < _HUELESS).view(np.uint8))


@functools.cache
def swatches(space: Space, quantizer: Quantizer) -> Pixels:
    """For each color number, the mean of the colors that it stands for."""
    cube = (np.indices((52, 52, 52)).reshape(3, 52, -1).transpose(1, 2, 0) * 5).astype(np.uint8, order="C")
    numbers = quantize(cube, space, quantizer)
    members = (cube[numbers == number] for number in range(COLOR_COUNT[quantizer]))
    return np.array([colors.sum(axis=0) // max(1, len(colors)) for colors in members], np.uint8)


def _look_up(table: Array, columns: Array, rows: Array) -> Array:
    return cv2.remap(table, cv2.merge([columns, rows]), None, cv2.INTER_NEAREST)


@functools.cache
def _tones(space: Space, quantizer: Quantizer) -> Array:
    """What saturation and value give to the color number, by darkest channel and brightness."""
    channels = 1 if space == "hsv" else 3
    full = 255 * channels
    darkest, bright = np.ogrid[:256, : full + 1]
    chroma = bright - channels * darkest  # s = chroma / bright and v = bright / full: equations 2 and 3
    if quantizer == "uniform":
        return np.asarray(2 * (2 * chroma > bright) + (2 * bright > full), np.uint8)
    pale = 5 * chroma <= bright
    return np.select(
        [5 * bright <= full, pale & (5 * bright > 4 * full), pale],
        [_HUELESS + 0, _HUELESS + 36, _HUELESS + (10 * bright - 2 * full) // full + 1],
        2 * (20 * chroma > 13 * bright) + (10 * bright > 7 * full) + 8,  # equation 4, less its 4H
    ).astype(np.uint8)


@functools.cache
def _hues(space: Space, quantizer: Quantizer) -> Array:
    """4H, by G - R and G - B."""
    above_blue = np.arange(-255, 256, dtype=np.int32)
    red, green, blue = -above_blue[:, None], np.zeros(1, np.int32), -above_blue
    hue = (_hexagon_hue if space == "hsv" else _circle_hue)(red, green, blue)
    # Every threshold is a whole degree, so rounding toward the side that includes it loses nothing.
    if quantizer == "uniform":
        return np.asarray(4 * (np.floor(hue + 1e-9).astype(np.int32) % 360 // 40), np.uint8)
    code_of_degree = _HUE_CODES[np.searchsorted(_HUE_ENDS, np.arange(360))].astype(np.uint8)
    return np.asarray(4 * code_of_degree[np.ceil(hue - 1e-9).astype(np.int32)])  # below 0 counts from the end


def _hexagon_hue(red: Ints, green: Ints, blue: Ints) -> Array:
    high = np.maximum(np.maximum(red, green), blue)
    chroma = np.maximum(high - np.minimum(np.minimum(red, green), blue), 1)
    sixths = np.select([high == red, high == green], [green - blue, blue - red + 2 * chroma], red - green + 4 * chroma)
    return np.asarray(60 * sixths / chroma)


def _circle_hue(red: Ints, green: Ints, blue: Ints) -> Array:
    """Equation 1, over the full circle."""
    return np.asarray(np.degrees(np.arctan2(np.sqrt(3.0) * (green - blue), (red - green) + (red - blue))))
