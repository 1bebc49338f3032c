"""Search by color: how much of a picture is near each of some wanted colors."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import cv2
import numpy as np
from PIL import ImageColor

from lookalike.arrays import Array, Codes, Floats, Pixels
from lookalike.errors import UsageError
from lookalike.methods.base import Describer

Colors: TypeAlias = Sequence[str] | Mapping[str, float]

MAX_COLORS = 16
_STEPS = 8  # of each of red, green and blue
# Degrees of hue, respaced: the eye tells reds and yellows apart far better than greens or blues.
_HUES, _RESPACED = [0, 60, 150, 200, 250, 360], [0, 85, 150, 205, 230, 360]
_HUE_TOLERANCE = 23
_SHARE_OF_CODE = (np.arange(256, dtype=np.float32) / 255) ** 2


@dataclasses.dataclass(frozen=True)
class ColorShares(Describer):
    """The square root of a picture's share in each cell of the RGB cube."""

    name = "colors"

    def encode(self, picture: Pixels) -> bytes:
        counts = cv2.calcHist([picture], [0, 1, 2], None, [_STEPS] * 3, [0, 256] * 3)
        return np.asarray(np.rint(255 * np.sqrt(counts / counts.sum())), np.uint8).tobytes()


class Palette:
    """Wanted colors, as `COLOR[:PERCENT]` or a mapping. Those without a share divide what is left."""

    def __init__(self, colors: Colors) -> None:
        if isinstance(colors, str):
            colors = [colors]
        elif isinstance(colors, Mapping):
            colors = [f"{color}:{share}" for color, share in colors.items()]
        if not 1 <= len(colors) <= MAX_COLORS:
            raise UsageError(f"give from 1 to {MAX_COLORS} colors")
        wanted: dict[tuple[int, ...], float] = {}
        parsed = [_parse(color) for color in colors]
        stated = [share for _, share in parsed if share]
        if len(stated) < len(parsed) and sum(stated) >= 100:
            raise UsageError("the shares leave nothing for a color without one; give every color a share")
        for rgb, share in parsed:
            wanted[rgb] = wanted.get(rgb, 0) + (share or (100 - sum(stated)) / (len(parsed) - len(stated)))
        self._shares = np.array(list(wanted.values())) / max(100, sum(wanted.values()))
        nearness = np.array([_nearness(rgb) for rgb in wanted], np.float32).T
        # A cell counts once, even if it is near two of the colors.
        emphasis = nearness**4 + np.float32(1e-30)
        self._credit = nearness.max(axis=1, keepdims=True) * emphasis / emphasis.sum(axis=1, keepdims=True)

    def match(self, rows: Codes) -> Floats:
        """The overlap of found and wanted shares, over their union: 1 when they are the same."""
        found = cv2.LUT(rows, _SHARE_OF_CODE) @ self._credit
        # The roots make some of each color worth more than all of one.
        common = np.sqrt(np.minimum(found, self._shares) * self._shares).sum(1) ** 2 / self._shares.sum()
        overlap: Floats = common / np.maximum(found, self._shares).sum(1)
        return overlap.round(5)  # the last digits depend on where a row lies in the matrix


def _parse(text: str) -> tuple[tuple[int, ...], float | None]:
    color, has_share, percent = text.strip().partition(":")
    try:
        rgb = ImageColor.getrgb(color)[:3]
        share = float(percent.removesuffix("%")) if has_share else None
    except ValueError:
        raise UsageError(f"cannot understand the color '{text}'; write it as orange:40 or #1e90ff:60") from None
    if max(rgb) > 255 or (share is not None and not (math.isfinite(share) and 0 < share <= 100)):
        raise UsageError(f"'{text}' is out of range; a share is above 0 and at most 100")
    return rgb, share


def _nearness(rgb: tuple[int, ...]) -> Array:
    """How much each cell counts as this color: 1 for its own cell."""
    centers = (np.indices((_STEPS,) * 3).reshape(3, -1).T + 0.5) * (256 / _STEPS)
    (hue, saturation, value), (wanted_hue, wanted_saturation, wanted_value) = (_hsv(centers), _hsv(np.array([rgb])))
    # The less color there is, the less its hue matters, and the more any tint shows.
    colorful = np.minimum(3 * wanted_saturation * wanted_value, 1)
    gaps = [
        ((hue - wanted_hue + 180) % 360 - 180) * colorful / _HUE_TOLERANCE,
        (saturation * np.sqrt(value) - wanted_saturation * np.sqrt(wanted_value)) / (0.18 + 0.18 * colorful),
        (value - wanted_value) / (0.2 + 0.16 * colorful),
    ]
    distance = np.linalg.norm(gaps, axis=0)
    own_cell = np.ravel_multi_index([channel * _STEPS // 256 for channel in rgb], (_STEPS,) * 3)
    return np.asarray(np.exp(-np.maximum(distance**3 - distance[own_cell] ** 3, 0) / 3))


def _hsv(rgb: Array) -> Array:
    hue, saturation, value = cv2.cvtColor((rgb[None] / 255).astype(np.float32), cv2.COLOR_RGB2HSV)[0].T
    return np.array([np.interp(hue, _HUES, _RESPACED), saturation, value])
