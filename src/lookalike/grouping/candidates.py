"""The pairs of pictures that are worth comparing. Each picture proposes only a few, however many look like it."""

import itertools
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from lookalike.arrays import Codes, Ints
from lookalike.grouping.neighbors import nearest_pairs
from lookalike.matching.inspection import Inspection
from lookalike.matching.resemblance import same_shape, sketches_agree
from lookalike.methods.fingerprint import MAX_ERROR, MAX_SHIFT, SIDE, orientations
from lookalike.store.records import File

ContentPair = tuple[int, int]  # the lower id first

_BY_FINGERPRINT, _BY_SKETCH = 8, 5  # nearest others of each picture
_BLOCK_PAIRS = 20_000


def stacked(blocks: Iterable[tuple[Ints, Codes]]) -> tuple[Ints, Codes]:
    """All the contents of a matrix, and their signatures."""
    parts = list(blocks) or [(np.empty(0, int), np.empty((0, 3 * SIDE * SIDE), np.uint8))]
    return np.concatenate([contents for contents, _ in parts]), np.concatenate([codes for _, codes in parts])


def close_fingerprints(contents: Ints, codes: Codes) -> Iterator[ContentPair]:
    """In any orientation."""
    pairs = nearest_pairs(codes, _BY_FINGERPRINT, MAX_ERROR * codes.shape[1] ** 0.5, _unoriented)
    for block in np.array_split(pairs, 1 + len(pairs) // _BLOCK_PAIRS) if len(pairs) else ():
        first, second = codes[block[:, 0]], codes[block[:, 1]].astype(np.float32)
        errors = np.min([np.mean((turned - second) ** 2, axis=1) for turned in orientations(first)], axis=0)
        is_close = (errors <= MAX_ERROR**2) & (np.abs(np.mean(first - second, axis=1)) <= MAX_SHIFT)
        yield from map(tuple, np.sort(contents[block[is_close]]).tolist())


def likely_same(crowd: list[File], inspections: Mapping[int, Inspection]) -> set[ContentPair]:
    """Among pictures that look alike from afar, as pages and screenshots all do, go by their sketches."""
    crowd = [file for file in crowd if file.content in inspections and len(inspections[file.content].sketches)]
    if len(crowd) < 2:
        return set()
    # A lossless file can only be the same as another of its size if their samples are, and then the first will do.
    firsts: dict[object, File] = {}
    pairs = [(firsts.setdefault(inspections[file.content].samples or file.content, file), file) for file in crowd]
    distinct = list(firsts.values())
    for form in (0, 2):  # as shown, and as stored
        sketches = np.array([inspections[file.content].sketches[form].ravel() for file in distinct])
        pairs += ((distinct[a], distinct[b]) for a, b in nearest_pairs(sketches, _BY_SKETCH, np.inf).tolist())
    # Among many copies of one photo, each is nearer to its siblings than to the original.
    originals = {max(distinct, key=lambda file: file.size), max(distinct, key=lambda file: file.width * file.height)}
    pairs += itertools.product(originals, distinct)
    return {
        (min(first.content, second.content), max(first.content, second.content))
        for first, second in set(pairs)
        if first != second and _may_be_same(first, second, inspections[first.content], inspections[second.content])
    }


def _may_be_same(first: File, second: File, ours: Inspection, theirs: Inspection) -> bool:
    sizes = [(max(file.width, file.height), min(file.width, file.height)) for file in (first, second)]
    # Lossless files of one size are equal or different, unless one is only shown turned.
    is_turned = any(not np.array_equal(*one.sketches[1:]) for one in (ours, theirs))
    are_unequal = ours.samples and theirs.samples and ours.samples != theirs.samples and not is_turned
    if not same_shape(*sizes) or (sizes[0] == sizes[1] and are_unequal):
        return False
    shortest = min(sizes[0][1], sizes[1][1])
    return any(sketches_agree(one, other, shortest) for one, other in zip(ours.sketches, theirs.sketches, strict=True))


def _unoriented(fingerprints: Codes) -> Codes:
    """Sort the values of the cells that turning swaps. That brings no two fingerprints further apart."""
    cells = np.arange(fingerprints.shape[1], dtype=np.uint8)
    result = fingerprints.copy()
    for swapped in {tuple(sorted(set(places))) for places in orientations(cells).T.tolist()}:
        result[:, swapped] = np.sort(fingerprints[:, swapped], axis=1)
    return result
