"""Move up the candidates whose nearest neighbors are also near the query.

Likeness spreads along the graph of nearest neighbors (Zhou and others 2004), and two pictures are close when
it spreads from both to the same places. Links weaken steeply with distance, so that a pair of true matches is
not drawn into a large group of fair ones.
"""

import numpy as np

from lookalike.arrays import Codes, Floats, Ints
from lookalike.methods.base import Method

POOL = 200  # fixed, so that a short list of results is the start of a long one
_NEIGHBORS = 15
_STEEPNESS = 22
_SPREAD = 0.95
_DIRECT_WEIGHT = 0.35
_COPY = 0.95  # from this likeness up, a picture keeps its place


def rerank(method: Method, examples: Codes, weights: Floats, codes: Codes, likeness: Floats) -> Ints:
    """The new place of each candidate, best first. Candidates with one signature share a place."""
    pooled = likeness >= likeness[:POOL][-1]
    keys = [row.tobytes() for row in codes[pooled]]
    # Sorted by value alone, so that the order of indexing does not reach the arithmetic.
    distinct = sorted(set(zip((-likeness[pooled]).tolist(), keys, strict=True)))
    pool = [key for _, key in distinct[:POOL]]
    direct = -np.array([value for value, _ in distinct[: len(pool)]])

    example_keys = [row.tobytes() for row in examples]
    node_of = {key: node for node, key in enumerate(dict.fromkeys(example_keys + pool))}
    reach = _reach(method.unpack(np.frombuffer(b"".join(node_of), np.uint8).reshape(len(node_of), -1)))
    shared_neighbors = reach[[node_of[key] for key in pool]] @ (weights @ reach[[node_of[key] for key in example_keys]])

    # The closest match stays first too: it may be a copy that an edit took further away.
    closest = next((value for value, key in zip(direct, pool, strict=True) if key not in example_keys), _COPY)
    merit = np.where(direct >= min(_COPY, closest), 10 + direct, shared_neighbors + _DIRECT_WEIGHT * direct)
    ordered = [pool[at] for at in np.argsort(-merit, kind="stable")] + [key for _, key in distinct[len(pool) :]]
    place_of = {key: place for place, key in enumerate(ordered)}
    return np.concatenate([[place_of[key] for key in keys], places(likeness)[~pooled]])


def places(falling: Floats) -> Ints:
    """Each value's place; equal values share one."""
    return np.searchsorted(-falling, -falling)


def descending(scores: Floats) -> Floats:
    """The falling sequence that departs least from these scores."""
    return np.asarray((np.minimum.accumulate(scores) + np.maximum.accumulate(scores[::-1])[::-1]) / 2)


def _reach(vectors: Floats) -> Floats:
    """For each picture, a unit vector of how far it spreads to every other."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    cosines = vectors @ vectors.T
    closest = np.sort(cosines, axis=1)[:, -_NEIGHBORS - 1 :]
    near = (cosines >= closest[:, :1]).astype(np.float32)
    # A picture that is close to everything says little by being close to one more.
    crowding = closest.mean(axis=1) / 4
    links = (near + near.T) * np.exp(_STEEPNESS * (cosines - crowding - crowding[:, None]))
    np.fill_diagonal(links, 0)
    scale = 1 / np.sqrt(links.sum(axis=1) + 1e-30)
    spread = np.linalg.inv(np.eye(len(links), dtype=np.float32) - _SPREAD * links * scale * scale[:, None])
    reach = np.sqrt(spread.clip(0))
    return np.asarray(reach / np.linalg.norm(reach, axis=1, keepdims=True))
