"""Which pictures share keypoints with a query: a vote among each point's nearest neighbors."""

import numpy as np

from lookalike.arrays import Array, Floats, Ints
from lookalike.methods.keypoints import BITS, Keypoints, Points, stored_points
from lookalike.ranking.cache import SearchCache
from lookalike.store.derived import Derived

NEIGHBORS = 8  # of each point, as a rule
_INDEXED = 160  # of each picture's points; with the stored ones that is under 8 KB
_POINTS_A_LIST = 800
_PROBES = 3
_FARTHEST = 32  # bits


class KeypointIndex:
    """One faiss index for each segment of the catalogue."""

    def __init__(self, derived: Derived) -> None:
        import faiss

        self._segments = derived.segments(Keypoints().key, "lists", _build)
        for segment in self._segments:
            segment.loaded = segment.loaded or faiss.deserialize_index_binary(segment["index"])
        self._indexes = [segment.loaded for segment in self._segments]

    def ranked(self, points: Points, neighbors: int) -> tuple[Ints, Floats]:
        """Contents and their votes, the likeliest first. The mirror image votes too."""
        codes = np.concatenate([points.codes, points.mirrored().codes])
        if not (self._indexes and len(codes)):
            return np.empty(0, int), np.empty(0)
        distances, contents = map(
            np.hstack, zip(*(index.search(codes, neighbors) for index in self._indexes), strict=True)
        )
        distances = np.where(contents < 0, _FARTHEST, distances).clip(max=_FARTHEST)
        # A point counts by how far it stands out, so lettering and logos that many pictures share count little.
        usual = np.partition(distances, neighbors - 1, axis=1)[:, neighbors - 1, None]
        point, column = np.nonzero((distances <= usual) & (distances < _FARTHEST))
        weights = (usual[point, 0] - distances[point, column] + 0.5) ** 2
        # A pattern that repeats within one picture gets one vote from each point.
        pairs, first = np.unique(contents[point, column] * len(codes) + point, return_index=True)
        voted, voter = np.unique(pairs // len(codes), return_inverse=True)
        votes = np.bincount(voter, weights[first]).astype(float)
        order = np.argsort(-votes, kind="stable")
        return voted[order], votes[order]


def keypoint_index(cache: SearchCache) -> KeypointIndex:
    return cache.get(Keypoints(), None, lambda: KeypointIndex(cache.derived))


def _build(contents: Ints, signatures: list[bytes]) -> dict[str, Array]:
    import faiss

    each = [stored_points(signature).codes[:_INDEXED] for signature in signatures]
    codes = np.concatenate(each)
    lists = len(codes) // _POINTS_A_LIST
    if lists < 64:
        index = faiss.IndexBinaryIDMap(faiss.IndexBinaryFlat(BITS))
    else:
        index = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(BITS), BITS, lists)
        index.nprobe, index.cp.max_points_per_centroid = _PROBES, 64
        index.train(codes)
    index.add_with_ids(codes, np.repeat(contents, [len(one) for one in each]))
    return {"index": faiss.serialize_index_binary(index)}
