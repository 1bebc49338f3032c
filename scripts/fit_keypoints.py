"""Fit the projection that turns a SIFT descriptor into bits, on a folder of unlabeled photos.

    python scripts/fit_keypoints.py "$LOOKALIKE_DATA/photos"

Raise `Keypoints.version` when the result changes.
"""

import sys
from pathlib import Path

import numpy as np

from lookalike.methods.keypoints import BITS, PROJECTION_FILE, WHOLE_SIDE, detect
from lookalike.pictures.read import read_picture

COMPONENTS = 32  # for each half; the rest is mostly noise
WHITENING = 0.4


def projection(descriptors: np.ndarray, seed: int) -> np.ndarray:
    """To half of the bits."""
    variances, directions = np.linalg.eigh(np.cov(descriptors.T))
    principal = directions[:, -COMPONENTS:] * variances[-COMPONENTS:] ** (-WHITENING / 2)
    rotation, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(BITS // 2, BITS // 2)))
    return principal @ rotation[:COMPONENTS]


if __name__ == "__main__":
    photos = (read_picture(path, WHOLE_SIDE) for path in sorted(Path(sys.argv[1]).iterdir()))
    plain = np.concatenate([detect(photo, 300)[1] for photo in photos])
    # A descriptor is 4 x 4 cells of 8 directions. A mirror reverses its rows and its directions.
    mirrored = plain.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)].reshape(-1, 128)
    # So it leaves the first half of the bits alone, and flips the second.
    kept, flipped = (plain + mirrored) / 2, (plain - mirrored) / 2
    rows = [kept.mean(axis=0), np.hstack([projection(kept, 0), projection(flipped, 1)])]
    np.save(PROJECTION_FILE, np.vstack(rows).astype(np.float16))
