"""Each row's nearest others, in time that grows little faster than their number."""

from collections.abc import Callable, Iterator

import numpy as np

from lookalike.arrays import Array, Floats, Ints, blocks_of

Place = Callable[[Array], Array]  # turns rows into the points that are compared, a block at a time

_EXACT_UP_TO = 20_000
_BLOCK_ROWS = 256
_AXES = 32
_ROWS_A_CLUSTER, _SAMPLES_A_CLUSTER, _PROBES = 300, 30, 8


def nearest_pairs(rows: Array, count: int, farthest: float, place: Place = np.asarray) -> Ints:
    """Pairs of row numbers, the lower first, of which one is among the other's `count` nearest.

    No pair within `farthest` is dropped for its distance, but some further ones may be kept.
    """
    pairs, start = [np.empty(0, int)], 0
    for squares, others in nearest(rows, count, place):
        row, column = np.nonzero((squares <= farthest**2) & (others >= 0))
        lower, higher = np.sort([start + row, others[row, column]], axis=0)
        pairs.append((lower * len(rows) + higher)[lower != higher])
        start += len(others)
    return np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), len(rows)))


def nearest(rows: Array, count: int, place: Place, axes: int = _AXES) -> Iterator[tuple[Floats, Ints]]:
    """For a block of rows at a time, the squared distances and the numbers of themselves and their nearest others.

    Those are in no order, and -1 stands for none. A large set is compared on so many of its main axes.
    """
    count = min(count + 1, len(rows))
    return (
        _exactly(place(rows), count) if len(rows) <= _EXACT_UP_TO else _in_clusters(_reduced(rows, place, axes), count)
    )


def _exactly(rows: Array, count: int) -> Iterator[tuple[Floats, Ints]]:
    points = rows.astype(np.float32) - (rows.mean(axis=0, dtype=np.float32) if len(rows) else 0)
    norms = np.einsum("ij,ij->i", points, points)
    for block in blocks_of(len(rows), _BLOCK_ROWS):
        distances = norms - 2 * points[block] @ points.T
        others = np.argpartition(distances, count - 1, axis=1)[:, :count].copy()  # a view would keep it all
        yield np.take_along_axis(distances, others, axis=1) + norms[block, None], others


def _reduced(rows: Array, place: Place, count: int) -> Array:
    """On their main axes, which brings no two further apart; and in 16 bits, so that a million take 64 MB."""
    sample = place(rows[:: len(rows) // _EXACT_UP_TO]).astype(np.float32)
    center, axes = sample.mean(axis=0), np.linalg.eigh(np.cov(sample.T))[1][:, -count:].astype(np.float32)
    points = np.empty((len(rows), axes.shape[1]), np.float16)
    for block in blocks_of(len(rows), _EXACT_UP_TO):
        points[block] = (place(rows[block]) - center) @ axes
    return points


def _in_clusters(points: Array, count: int) -> Iterator[tuple[Floats, Ints]]:
    import faiss

    lists, axes = len(points) // _ROWS_A_CLUSTER, points.shape[1]
    index = faiss.IndexIVFScalarQuantizer(
        faiss.IndexFlatL2(axes), axes, lists, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_L2, False
    )
    index.nprobe, index.cp.niter, index.cp.min_points_per_centroid = _PROBES, 6, 1
    index.train(points[:: _ROWS_A_CLUSTER // _SAMPLES_A_CLUSTER])
    for block in blocks_of(len(points), _EXACT_UP_TO):
        index.add(points[block])
    return (index.search(points[block], count) for block in blocks_of(len(points), _EXACT_UP_TO))
