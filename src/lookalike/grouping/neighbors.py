"""Each row's nearest others, in time that grows little faster than their number."""

import numpy as np

from lookalike.arrays import Array, Floats, Ints

_EXACT_UP_TO = 20_000
_BLOCK_ROWS = 1024
_AXES = 32
_ROWS_A_CLUSTER, _PROBES = 300, 8


def nearest_pairs(rows: Array, count: int, farthest: float) -> Ints:
    """Pairs of row numbers, the lower first, of which one is among the other's `count` nearest.

    No pair within `farthest` is dropped for its distance, but some further ones may be kept.
    """
    count = min(count + 1, len(rows))  # each finds itself too
    squares, others = _exactly(rows, count) if len(rows) <= _EXACT_UP_TO else _in_clusters(_reduced(rows), count)
    row, column = np.nonzero((squares <= farthest**2) & (others >= 0) & (others != np.arange(len(rows))[:, None]))
    return np.unique(np.sort(np.column_stack([row, others[row, column]]), axis=1), axis=0)


def _exactly(rows: Array, count: int) -> tuple[Floats, Ints]:
    points = rows.astype(np.float32) - (rows.mean(axis=0, dtype=np.float32) if len(rows) else 0)
    norms = np.einsum("ij,ij->i", points, points)
    squares, others = np.empty((len(rows), count), np.float32), np.empty((len(rows), count), int)
    for block in (slice(start, start + _BLOCK_ROWS) for start in range(0, len(rows), _BLOCK_ROWS)):
        distances = norms - 2 * points[block] @ points.T
        others[block] = np.argpartition(distances, count - 1, axis=1)[:, :count]
        squares[block] = np.take_along_axis(distances, others[block], axis=1) + norms[block, None]
    return squares, others


def _reduced(rows: Array) -> Floats:
    """On their main axes, which brings no two further apart."""
    sample = rows[:: len(rows) // _EXACT_UP_TO].astype(np.float32)
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, -_AXES:].astype(np.float32)
    return np.concatenate(
        [block.astype(np.float32) @ axes for block in np.array_split(rows, len(rows) // _EXACT_UP_TO)]
    )


def _in_clusters(points: Floats, count: int) -> tuple[Floats, Ints]:
    import faiss

    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(points.shape[1]), points.shape[1], len(points) // _ROWS_A_CLUSTER)
    index.nprobe, index.cp.niter, index.cp.max_points_per_centroid = _PROBES, 6, 40
    index.train(points)
    index.add(points)
    squares, others = index.search(points, count)
    return squares, others
