"""The color and angle histogram of Alnabriss and Abuhaiba (2014)."""

import dataclasses
import functools
from typing import Literal, NamedTuple

import numpy as np

from lookalike.arrays import Array, Codes, Floats, Pixels
from lookalike.errors import UsageError
from lookalike.methods import distances
from lookalike.methods.base import Method
from lookalike.methods.colors import COLOR_COUNT, Quantizer, Space, quantize, swatches
from lookalike.methods.histograms import joint_histogram

MAX_SECTORS = 360


class Explanation(NamedTuple):
    quantized: Pixels  # the picture in its few colors
    swatches: Pixels  # one for each of those
    histogram: Floats  # the signature, a row a color


@dataclasses.dataclass(frozen=True)
class ColorAngleHistogram(Method):
    """How much of each of 37 colors lies in each sector around the center."""

    name = "cah"

    space: Space = "hsv"
    colors: Quantizer = "nonuniform"
    sectors: int = 8
    rotation: Literal["peak", "best", "none"] = "peak"
    distance: Literal["paper", "euclidean", "chi2"] = "paper"

    def __post_init__(self) -> None:
        if not 1 <= self.sectors <= MAX_SECTORS:
            raise UsageError(f"sectors must be from 1 to {MAX_SECTORS}, not {self.sectors}")

    def signature_options(self) -> dict[str, object]:
        turned = self.rotation != "none"
        return {"space": self.space, "colors": self.colors, "sectors": self.sectors, "turned": turned}

    def describe(self, picture: Pixels) -> Floats:
        colors = quantize(picture, self.space, self.colors)
        counts = count_by_sector(colors, COLOR_COUNT[self.colors], self.sectors)
        if self.rotation != "none":
            counts = turn_to_peak(counts)
        height, width = colors.shape
        if height % 2 and width % 2:
            # The center pixel has no angle. Adding it after the turn keeps the turn exact.
            counts[colors[height // 2, width // 2], 0] += 1
        signature: Floats = counts.ravel() / counts.max()
        return signature

    def explain(self, picture: Pixels) -> Explanation:
        shown = swatches(self.space, self.colors)
        quantized = shown[quantize(picture, self.space, self.colors)]
        return Explanation(quantized, shown, self.describe(picture).reshape(-1, self.sectors))

    def pack(self, signature: Floats) -> Codes:
        # Zero has a rule of its own in equation 8, so no count may round to it.
        return np.maximum(np.rint(255 * signature), signature > 0).astype(np.uint8)

    def unpack(self, codes: Codes) -> Floats:
        return codes / np.float32(255)

    def coordinates(self, codes: Codes) -> Floats:
        # The root spreads small counts, much as the rule for zero does.
        return np.sqrt(self.unpack(codes))

    def variants(self, query: Codes) -> Codes:
        if self.rotation != "best":
            return query[None]
        blocks = query.reshape(-1, self.sectors)
        sides = (blocks, blocks[:, ::-1])
        return np.array([np.roll(side, step, 1).ravel() for side in sides for step in range(self.sectors)])

    def similarity(self, query: Codes, rows: Codes) -> Floats:
        if self.distance == "paper":
            return distances.total(distances.paper, query, rows) * 255.0**-2
        if self.distance == "euclidean":
            return np.sqrt(distances.total(distances.squared, query, rows)) / -255
        return distances.total(distances.chi2, query, rows) / -distances.CHI2_UNIT

    def score(self, similarity: Floats, query: Codes, lowest: float) -> Floats:
        """The paper's min-max rule, as if the query and an empty histogram were among the pictures."""
        highest, empty = self.similarity(query, np.stack([query, np.zeros_like(query)]))
        lowest = min(lowest, empty)
        scores: Floats = np.clip((similarity - lowest) / (highest - lowest), 0, 1)
        return scores


def count_by_sector(colors: Array, color_count: int, sectors: int) -> Array:
    """Pixels of each color in each sector. A pixel at the very center is left out."""
    sector = sector_map(*colors.shape, sectors)
    return joint_histogram((colors.astype(sector.dtype, copy=False), color_count), (sector, sectors))


@functools.lru_cache(maxsize=256)
def sector_map(height: int, width: int, sectors: int) -> Array:
    """Equation 5: each pixel's sector, counter-clockwise from the right; the center gets `sectors`."""
    up = (height - 1) / 2 - np.arange(height)[:, None]
    right = np.arange(width) - (width - 1) / 2
    turns = np.arctan2(up, right) / (2 * np.pi)
    sector = np.floor(turns * sectors + 1e-9) % sectors  # a sector includes its starting edge
    return np.where((up == 0) & (right == 0), sectors, sector).astype(np.min_scalar_type(sectors))


def turn_to_peak(counts: Array) -> Array:
    """Turn every color's block by the same step, so that the largest count comes first in its block."""
    steps = np.flatnonzero(counts.max(axis=0) == counts.max())
    turned = [np.concatenate([counts[:, step:], counts[:, :step]], axis=1) for step in steps]
    # A tie goes to the greatest result, which is the same however the picture was turned.
    return turned[0] if len(turned) == 1 else max(turned, key=lambda option: option.tolist())
