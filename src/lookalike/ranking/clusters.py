"""The first paper's proposal for large collections: compare the query with centroids first."""

import numpy as np
import xxhash

from lookalike.arrays import Array, Codes, Floats, Ints, blocks_of
from lookalike.methods.base import Method
from lookalike.store.catalogue import Catalogue
from lookalike.store.derived import Derived

WORTHWHILE_FROM = 200_000  # pictures; below this, a whole scan takes a few milliseconds
PROBES = 36
_RETRAIN_AT_GROWTH = 4
_SAMPLES_A_CLUSTER = 32
_BLOCK_ROWS = 8192


class Clusters:
    def __init__(self, method: Method, centroids: Floats) -> None:
        self._method = method
        self._centroids = centroids
        self._half_norms = np.einsum("ij,ij->i", centroids, centroids) / 2
        self.name = xxhash.xxh3_64_hexdigest(centroids.tobytes())

    def __len__(self) -> int:
        return len(self._centroids)

    def assign(self, rows: Codes) -> Ints:
        """Each row's cluster."""
        import faiss

        blocks = (self._method.coordinates(rows[block]) for block in blocks_of(len(rows), _BLOCK_ROWS))
        return np.concatenate([faiss.knn(block, self._centroids, 1)[1][:, 0] for block in blocks])

    def nearest(self, query: Codes, count: int) -> Ints:
        """The clusters nearest to the query in any of its orientations; always its own."""
        points = self._method.coordinates(self._method.variants(query))
        distances = self._half_norms - points @ self._centroids.T
        count = min(count, len(self))
        return np.unique(np.argpartition(distances, count - 1, axis=1)[:, :count])


def clusters_for(method: Method, catalogue: Catalogue, derived: Derived) -> Clusters | None:
    """The stored clusters, trained when the index first grows large and again when it has quadrupled."""
    if catalogue.most_contents() < WORTHWHILE_FROM or (size := catalogue.count_after(method.key, 0)) < WORTHWHILE_FROM:
        return None
    stored = derived.get(method.key, "centroids")
    if stored is None or size >= _RETRAIN_AT_GROWTH * stored["trained_on"]:
        trained = {"centroids": _train(method, catalogue, size), "trained_on": np.array(size)}
        stored = derived.put(method.key, "centroids", trained)
    return Clusters(method, stored["centroids"])


def _train(method: Method, catalogue: Catalogue, size: int) -> Floats:
    count = round(2 * size**0.5)
    # Distinct samples only: thousands of blank pictures must not claim many centroids.
    sample = sorted(set(catalogue.sample(method.key, _SAMPLES_A_CLUSTER * count)))
    points = method.coordinates(as_matrix(sample))
    return k_means(points, max(1, min(count, len(points) // 8)))


def k_means(points: Floats, count: int) -> Floats:
    import faiss

    model = faiss.Kmeans(points.shape[1], count, niter=10, seed=1, min_points_per_centroid=1)
    model.train(points)
    return np.asarray(model.centroids)


def as_matrix(signatures: list[bytes]) -> Array:
    return np.frombuffer(b"".join(signatures), np.uint8).reshape(len(signatures), -1)
