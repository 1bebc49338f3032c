"""The signatures of some pictures, and the scan for the best of them."""

import functools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from lookalike.arrays import Array, Codes, Floats, Ints, blocks_of
from lookalike.methods.base import Describer, Method
from lookalike.ranking import clusters
from lookalike.ranking.clusters import as_matrix
from lookalike.store.catalogue import Catalogue
from lookalike.store.derived import Derived

Likeness = Callable[[Codes], Floats]

_BLOCK_BYTES = 16 << 20


class Candidates(NamedTuple):
    """Pictures from the most alike down."""

    contents: Ints
    codes: Codes
    likeness: Floats
    lowest: float  # among all the pictures that were scored


class _Block(NamedTuple):
    contents: Ints
    codes: Codes
    rows: Ints | None  # those that count, if not all


class SignatureMatrix:
    def __init__(self, describer: Describer, wanted: Ints, catalogue: Catalogue, derived: Derived) -> None:
        """The pictures whose content ids are `wanted`."""
        self._clusters = clusters.clusters_for(describer, catalogue, derived) if isinstance(describer, Method) else None
        self._segments = derived.segments(describer.key, self._clusters.name if self._clusters else "plain", self._pack)
        self._wanted = wanted
        self._masks = [np.isin(segment["contents"], wanted, kind="table") for segment in self._segments]
        self.size = sum(int(mask.sum()) for mask in self._masks)
        self._stored = sum(map(len, self._masks))

    def __contains__(self, content: int | None) -> bool:
        return content is not None and content in self._wanted

    def best(self, likeness: Likeness, count: int, near: Codes | None = None) -> Candidates:
        """The `count` most alike, and any that tie with the last. With `near`, only its clusters are scored."""
        if near is not None and self._clusters and self.size >= clusters.WORTHWHILE_FROM:
            members = self._members(self._clusters.nearest(near, clusters.PROBES * self._stored // self.size))
            if len(members.contents) >= count:
                return _best_of(members, likeness, count)
        score = functools.partial(_best_of, likeness=likeness, count=count)
        return _merged(list((_threads().map if len(self._blocks) > 1 else map)(score, self._blocks)), count)

    def rows(self) -> Iterator[tuple[Ints, Codes]]:
        """All the contents and their signatures, a block at a time."""
        for contents, codes, rows in self._blocks:
            yield (contents, codes) if rows is None else (contents[rows], codes[rows])

    @functools.cached_property
    def _blocks(self) -> list[_Block]:
        blocks = []
        for segment, mask in zip(self._segments, self._masks, strict=True):
            for span in blocks_of(len(mask), max(1, _BLOCK_BYTES // segment["codes"].shape[1])):
                if mask[span].any():
                    rows = None if mask[span].all() else np.flatnonzero(mask[span])
                    blocks.append(_Block(segment["contents"][span], segment["codes"][span], rows))
        return blocks

    def _members(self, nearest: Ints) -> _Block:
        chosen = []
        for segment, mask in zip(self._segments, self._masks, strict=True):
            rows = _ranges(segment["starts"][nearest], segment["starts"][nearest + 1])
            chosen.append((segment, rows if self.size == self._stored else rows[mask[rows]]))
        contents = np.concatenate([segment["contents"][rows] for segment, rows in chosen])
        codes, start = np.empty((len(contents), chosen[0][0]["codes"].shape[1]), np.uint8), 0
        for segment, rows in chosen:  # straight into place; only "clip" spares NumPy a buffer
            segment["codes"].take(rows, axis=0, out=codes[start : (start := start + len(rows))], mode="clip")
        return _Block(contents, codes, None)

    def _pack(self, contents: Ints, signatures: list[bytes]) -> dict[str, Array]:
        """A segment's matrix; with clusters, the members of each lie together."""
        codes = as_matrix(signatures)
        signatures.clear()
        if not self._clusters:
            return {"codes": codes, "contents": contents}
        order, starts = _grouped(self._clusters.assign(codes), len(self._clusters))
        return {"codes": codes[order], "contents": contents[order], "starts": starts}


def _grouped(labels: Ints, count: int) -> tuple[Ints, Ints]:
    """The order that sorts by label, and where each label starts in it, with the end last."""
    order = np.argsort(labels, kind="stable")
    return order, np.searchsorted(labels[order], np.arange(count + 1))


def _ranges(starts: Ints, ends: Ints) -> Ints:
    """Several ranges, one after the other."""
    lengths = ends - starts
    return np.asarray(np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths))


def _merged(parts: list[Candidates], count: int) -> Candidates:
    if not parts:
        return Candidates(np.empty(0, int), np.empty((0, 0), np.uint8), np.empty(0), 0.0)
    contents, codes, likeness = (np.concatenate([part[field] for part in parts]) for field in range(3))
    top = _top(likeness, count)
    return Candidates(contents[top], codes[top], likeness[top], min(part.lowest for part in parts))


def _best_of(block: _Block, likeness: Likeness, count: int) -> Candidates:
    contents, codes, rows = block
    if rows is None:
        values = likeness(codes)
    else:  # scoring a row in place is cheaper than copying it, unless most are unwanted
        values = likeness(codes)[rows] if 2 * len(rows) > len(codes) else likeness(codes[rows])
    top = _top(values, count)
    chosen = top if rows is None else rows[top]
    return Candidates(contents[chosen], codes[chosen], values[top], float(values.min()))


def _top(values: Floats, count: int) -> Ints:
    """Ties are all kept, so that the order of indexing cannot decide between them."""
    top = np.arange(len(values)) if len(values) < 64 * count else np.flatnonzero(values >= _bar(values[::16], count))
    top = top[values[top] >= _bar(values[top], count)]
    return top[np.argsort(-values[top], kind="stable")]


def _bar(values: Floats, count: int) -> float:
    """The least of the best `count`. A sample's bar is no higher than the whole's, so it weeds out most cheaply."""
    return float(np.partition(values, -count)[-count]) if count < len(values) else -np.inf


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "scan")
