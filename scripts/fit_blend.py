"""Fit blend's projection on a folder of unlabeled, unrelated photos.

    python scripts/fit_blend.py "$LOOKALIKE_DATA/photos"

Raise `Blend.version` when the result changes.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lookalike.arrays import Array, Pixels
from lookalike.methods.blend import LOOK, PROJECTION_FILE, as_squares, histograms
from lookalike.pictures.read import read_picture

CROPS = 19
NOISE_FLOOR = 0.04  # of a histogram's largest variance; fainter directions are not amplified
WEIGHTS = {
    "hsv": 0.7,
    "color by angle": 0.7,
    "color by band": 0.7,
    "faint texture": 1.5,
    "medium texture": 1.5,
    "coarse texture": 0.5,
}


def views(folder: Path, random: np.random.Generator) -> Iterator[Pixels]:
    """Each photo and some crops of it: a few hundred photos alone are too few for the covariances."""
    for path in sorted(folder.iterdir()):
        yield read_picture(path)
        photo = read_picture(path, side=None)
        for _ in range(CROPS):
            height, width = (random.uniform(0.45, 0.9, 2) * photo.shape[:2]).astype(int)
            top, left = random.integers(photo.shape[0] - height), random.integers(photo.shape[1] - width)
            yield read_picture(photo[top : top + height, left : left + width])


def whitener(centered: Array, weight: float) -> Array:
    """Whiten one histogram, and give it a total variance of `weight`."""
    variances, directions = np.linalg.eigh(np.cov(centered.T))
    matrix = directions * (variances.clip(0) + NOISE_FLOOR * variances.max()) ** -0.5
    return matrix * np.sqrt(weight / (centered @ matrix).var(axis=0).sum())


def fit(samples: list[dict[str, Array]], random: np.random.Generator) -> Array:
    """One row of offsets, then the matrix."""
    blocks = {name: np.cbrt([sample[name].ravel() for sample in samples], dtype=float) for name in samples[0]}
    joined = np.hstack(list(blocks.values()))
    whitening = np.zeros((joined.shape[1],) * 2)
    start = 0
    for name, block in blocks.items():
        span = slice(start, start := start + block.shape[1])
        whitening[span, span] = whitener(block - block.mean(axis=0), WEIGHTS.get(name, 1))
    _, directions = np.linalg.eigh(np.cov((joined @ whitening).T))
    # A rotation changes no distance, and spreads the variance so that each number fills its byte.
    rotation, _ = np.linalg.qr(random.normal(size=(LOOK, LOOK)))
    matrix = whitening @ directions[:, -LOOK:] @ rotation * 1000  # into half precision's best range
    return np.vstack([-joined.mean(axis=0) @ matrix, matrix])


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    described = [histograms(as_squares([view])) for view in views(Path(sys.argv[1]), generator)]
    np.save(PROJECTION_FILE, fit(described, generator).astype(np.float16))
