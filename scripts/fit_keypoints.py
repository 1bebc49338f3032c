"""Fit the projection that turns a SIFT descriptor into bits, on a folder of unlabeled photos.

    python scripts/fit_keypoints.py "$LOOKALIKE_DATA/photos"

Raise `Keypoints.version` when the result changes.
"""

import sys
from pathlib import Path

import numpy as np

from lookalike.methods.keypoints import BITS, PROJECTION_FILE, WHOLE_SIDE, detect
from lookalike.pictures.read import read_picture

COMPONENTS = 64  # the rest is mostly noise
WHITENING = 0.4

if __name__ == "__main__":
    photos = (read_picture(path, WHOLE_SIDE) for path in sorted(Path(sys.argv[1]).iterdir()))
    descriptors = np.concatenate([detect(photo, 300)[1] for photo in photos])
    variances, directions = np.linalg.eigh(np.cov(descriptors.T))
    principal = directions[:, -COMPONENTS:] * variances[-COMPONENTS:] ** (-WHITENING / 2)
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS)))
    np.save(
        PROJECTION_FILE, np.vstack([descriptors.mean(axis=0), principal @ rotation[:COMPONENTS]]).astype(np.float16)
    )
