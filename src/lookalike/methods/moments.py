"""The nine-number color descriptor of El Asnaoui, Chawki, Aksasse and Ouanan (2015)."""

import dataclasses
from typing import Literal

import numpy as np

from lookalike.arrays import Codes, Floats, Pixels
from lookalike.methods.base import Method

_DISTANCE_AT_HALF_SCORE = {"euclidean": 0.25, "manhattan": 0.6}


@dataclasses.dataclass(frozen=True)
class Moments(Method):
    """The mean, the deviation and lambda of red, green and blue."""

    name = "moments"

    distance: Literal["euclidean", "manhattan"] = "euclidean"

    def signature_options(self) -> dict[str, object]:
        return {}

    def describe(self, picture: Pixels) -> Floats:
        channels = np.ascontiguousarray(picture.transpose(2, 0, 1))
        _, height, width = channels.shape
        mean = channels.mean(axis=(1, 2))  # equation 1
        deviation = channels.std(axis=(1, 2))  # equation 2
        # Equations 3 and 4, with the channels scaled to [0, 1]; rows and columns count from 1.
        scale = 255 * height * width
        g_x = channels.sum(axis=2, dtype=np.int64) @ np.arange(1, height + 1) / scale
        g_y = channels.sum(axis=1, dtype=np.int64) @ np.arange(1, width + 1) / scale
        row = np.clip(np.floor(g_x + 0.5), 1, height).astype(int)
        column = np.clip(np.floor(g_y + 0.5), 1, width).astype(int)
        lambdas = channels[range(3), row - 1, column - 1]
        return np.concatenate([mean, deviation, lambdas]) / 255

    def similarity(self, query: Codes, rows: Codes) -> Floats:
        gaps = self.unpack(rows) - self.unpack(query)
        distance: Floats = np.linalg.norm(gaps, ord=2 if self.distance == "euclidean" else 1, axis=1)
        return -distance

    def score(self, similarity: Floats, query: Codes, lowest: float) -> Floats:
        return np.asarray(np.exp2(similarity / _DISTANCE_AT_HALF_SCORE[self.distance]))
