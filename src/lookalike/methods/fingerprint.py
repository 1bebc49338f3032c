"""A tiny thumbnail of every picture, which rules out nearly all pairs before any file is read."""

import dataclasses

import cv2
import numpy as np

from lookalike.arrays import Codes, Floats, Pixels
from lookalike.methods import distances
from lookalike.methods.base import Describer

SIDE = 8
MAX_ERROR = 6.0  # the root mean square, in levels, that resizing, recompression and a lost profile stay under
MAX_SHIFT = 3.0  # likewise for the mean


@dataclasses.dataclass(frozen=True)
class Fingerprint(Describer):
    name = "fingerprint"

    def encode(self, picture: Pixels) -> bytes:
        # Averaging is quick only by a whole factor, which the first step provides.
        square = cv2.resize(picture, (8 * SIDE, 8 * SIDE), interpolation=cv2.INTER_LINEAR)
        return cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA).tobytes()


def orientations(fingerprints: Codes) -> Codes:
    """The eight ways to turn and mirror one fingerprint, or each of several, along a new first axis."""
    grids = fingerprints.reshape(*fingerprints.shape[:-1], SIDE, SIDE, -1)
    turned = [np.rot90(side, turn, (-3, -2)) for side in (grids, grids[..., ::-1, :]) for turn in range(4)]
    return np.reshape(turned, (8, *fingerprints.shape))


def error(fingerprint: Codes, rows: Codes) -> Floats:
    return np.sqrt(distances.total(distances.squared, fingerprint, rows) / len(fingerprint))
