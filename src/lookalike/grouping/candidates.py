"""The pairs of pictures that are worth comparing: those with close fingerprints, in any orientation."""

from collections.abc import Callable, Iterable

import numpy as np

from lookalike.arrays import Codes, Ints
from lookalike.methods.fingerprint import MAX_ERROR, MAX_SHIFT, SIDE, error, orientations


class Neighbors:
    """Sorted by brightness, each picture needs comparing with a short stretch only."""

    def __init__(self, blocks: Iterable[tuple[Ints, Codes]]) -> None:
        nothing = np.empty(0, int), np.empty((0, 3 * SIDE * SIDE), np.uint8)
        contents, codes = map(np.concatenate, zip(nothing, *blocks, strict=True))
        brightness = codes.mean(axis=1)
        order = np.argsort(brightness, kind="stable")
        self._contents, self._codes, brightness = contents[order], codes[order], brightness[order]
        self._unoriented = _unoriented(self._codes)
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
        near = start + np.flatnonzero(
            error(self._unoriented[row], self._unoriented[start : self._ends[row]]) <= MAX_ERROR
        )
        if not len(near):
            return near
        errors = [error(turned, self._codes[near]) for turned in orientations(self._codes[row])]
        return np.asarray(near[np.min(errors, axis=0) <= MAX_ERROR])


def _unoriented(fingerprints: Codes) -> Codes:
    """Sort the values of the cells that turning swaps. That brings no two fingerprints further apart."""
    cells = np.arange(fingerprints.shape[1], dtype=np.uint8)
    result = fingerprints.copy()
    for swapped in {tuple(sorted(set(places))) for places in orientations(cells).T.tolist()}:
        result[:, swapped] = np.sort(fingerprints[:, swapped], axis=1)
    return result
