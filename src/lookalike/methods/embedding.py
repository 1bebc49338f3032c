"""What methods share whose signature is a direction in space."""

import dataclasses

import numpy as np

from lookalike.arrays import Codes, Floats
from lookalike.methods import distances
from lookalike.methods.base import Method


@dataclasses.dataclass(frozen=True)
class Embedding(Method):
    """A unit vector, stored at a byte a number. Its likeness, and its score, is the cosine."""

    reranks = True

    def pack(self, signature: Floats) -> Codes:
        return np.asarray(np.rint(signature * self._scale(signature.shape[-1]) + 128).clip(0, 255), np.uint8)

    def unpack(self, codes: Codes) -> Floats:
        return (codes - np.float32(128)) / np.float32(self._scale(codes.shape[-1]))

    def similarity(self, query: Codes, rows: Codes) -> Floats:
        # From the distance, so that rounding cannot lift another picture above an identical one.
        return 1 - distances.total(distances.squared, query, rows) / (2 * self._scale(len(query)) ** 2)

    def _scale(self, length: int) -> float:
        """A byte spans eight times a typical component's size, either side of zero."""
        return 127 * max(1.0, float(length**0.5) / 8)


def unit(vectors: Floats) -> Floats:
    """One, or each row; zeros stay zeros."""
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None].clip(1e-30))
