"""SIFT keypoints (Lowe 2004), each reduced to a place and 128 bits."""

import dataclasses
import functools
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array, Codes, Floats, Pixels
from lookalike.methods.base import Describer

PROJECTION_FILE = Path(__file__).with_name("keypoints.npy")  # made by scripts/fit_keypoints.py
BITS = 128

_STORED = 220  # at 18 bytes each, one page of the catalogue
_RECORD = np.dtype([("place", "u1", 2), ("code", "u1", BITS // 8)])
_GRID = 6


class Points(NamedTuple):
    """The most telling first."""

    places: Floats  # x and y, as shares of the picture's long side
    codes: Codes


@dataclasses.dataclass(frozen=True)
class Keypoints(Describer):
    name = "keypoints"

    @property
    def side(self) -> int:
        return 256

    def encode(self, picture: Pixels) -> bytes:
        places, descriptors = detect(picture, _STORED)
        records = np.empty(len(places), _RECORD)
        records["place"], records["code"] = np.rint(255 * places), _binarized(descriptors)
        return records.tobytes()


def stored_points(signature: bytes) -> Points:
    records = np.frombuffer(signature, _RECORD)
    return Points(records["place"] / np.float32(255), np.ascontiguousarray(records["code"]))


def query_points(picture: Pixels, count: int) -> tuple[Points, Points]:
    """A picture's points, and its mirror image's, which need no second detection."""
    places, descriptors = detect(picture, count)
    width = picture.shape[1] / max(picture.shape[:2])
    # A descriptor is 4 x 4 cells of 8 directions. A mirror reverses its rows and its directions.
    mirrored = descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)].reshape(-1, 128)
    return (
        Points(places, _binarized(descriptors)),
        Points((places * (-1, 1) + (width, 0)).astype(np.float32), _binarized(mirrored)),
    )


def detect(picture: Pixels, count: int) -> tuple[Floats, Floats]:
    """Places and RootSIFT descriptors, spread over the picture so that any crop keeps some."""
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    gray = cv2.normalize(gray, gray, 0, 255, cv2.NORM_MINMAX) if np.ptp(gray) > 16 else gray
    sift = cv2.SIFT.create(contrastThreshold=0.02, enable_precise_upscale=True)
    found = sift.detect(gray) if min(gray.shape) >= 8 else ()
    if not found:
        return np.empty((0, 2), np.float32), np.empty((0, 128), np.float32)
    places = (np.array([point.pt for point in found], np.float32) + 0.5) / max(gray.shape)
    strength = np.array([point.response * point.size for point in found])  # large ones survive shrinking
    chosen = np.argsort(-strength / (1 + _rank_in_cell(places, strength)), kind="stable")[:count]
    _, descriptors = sift.compute(gray, [found[at] for at in chosen])
    return places[chosen], np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))


def _rank_in_cell(places: Floats, strength: Floats) -> Array:
    cells = np.floor(places * _GRID) @ (1, _GRID)
    order = np.lexsort((-strength, cells))
    rank = np.empty(len(order))
    rank[order] = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return rank


def _binarized(descriptors: Floats) -> Codes:
    rows = _projection()
    return np.packbits((descriptors - rows[0]) @ rows[1:] > 0, axis=1)


@functools.cache
def _projection() -> Array:
    return np.asarray(np.load(PROJECTION_FILE), np.float32)
