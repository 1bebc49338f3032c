"""A tiny thumbnail of every picture, which rules out nearly all pairs before any file is read."""

import dataclasses
from collections.abc import Callable, Iterable

import cv2
import numpy as np

from lookalike.arrays import Codes, Floats, Ints, Pixels
from lookalike.methods import distances
from lookalike.methods.base import Describer

SIDE = 8
MAX_ERROR = 5.0  # the root mean square, in levels, that resizing and recompression stay under
MAX_SHIFT = 3.0  # likewise for the mean


@dataclasses.dataclass(frozen=True)
class Fingerprint(Describer):
    name = "fingerprint"

    def encode(self, picture: Pixels) -> bytes:
        # Averaging is quick only by a whole factor, which the first step provides.
        square = cv2.resize(picture, (8 * SIDE, 8 * SIDE), interpolation=cv2.INTER_LINEAR)
        return cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA).tobytes()


def error(fingerprint: Codes, rows: Codes) -> Floats:
    return np.sqrt(distances.total(distances.squared, fingerprint, rows) / len(fingerprint))


class Neighbors:
    """Pictures with close fingerprints. Sorted by brightness, each needs comparing with a short stretch only."""

    def __init__(self, blocks: Iterable[tuple[Ints, Codes]]) -> None:
        nothing = np.empty(0, int), np.empty((0, 3 * SIDE * SIDE), np.uint8)
        contents, codes = map(np.concatenate, zip(nothing, *blocks, strict=True))
        brightness = codes.mean(axis=1)
        order = np.argsort(brightness, kind="stable")
        self._contents, self._codes, brightness = contents[order], codes[order], brightness[order]
        self._starts = np.searchsorted(brightness, brightness - MAX_SHIFT).tolist()
        self._ends = np.searchsorted(brightness, brightness + MAX_SHIFT, "right").tolist()
        self._row_of = {content: row for row, content in enumerate(self._contents.tolist())}

    def of(self, content: int) -> list[int]:
        row = self._row_of.get(content)
        return [] if row is None else self._contents[self._near(row, self._starts[row])].tolist()

    def crowded(self, progress: Callable[[int, int], None]) -> list[int]:
        """The contents that have any neighbor."""
        crowded = np.zeros(len(self._codes), bool)
        for row in range(len(crowded)):
            if len(near := self._near(row, row + 1)):
                crowded[near] = crowded[row] = True
            if row % 1000 == 0:
                progress(row, len(crowded))
        return list(map(int, self._contents[crowded]))

    def _near(self, row: int, start: int) -> Ints:
        return start + np.flatnonzero(error(self._codes[row], self._codes[start : self._ends[row]]) <= MAX_ERROR)
