"""SIFT keypoints (Lowe 2004), each reduced to a place and 128 bits."""

import dataclasses
import functools
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array, Codes, Floats, Pixels
from lookalike.methods.base import Describer
from lookalike.pictures.read import read_picture

PROJECTION_FILE = Path(__file__).with_name("keypoints.npy")  # made by scripts/fit_keypoints.py
BITS = 128
WHOLE_SIDE = 256  # at which the stored points of the whole picture are found

_STORED = 220  # at 18 bytes each, one page of the catalogue
_RECORD = np.dtype([("place", "u1", 2), ("code", "u1", BITS // 8)])
_FLIPPED_BY_A_MIRROR = np.packbits(np.arange(BITS) >= BITS // 2)  # the projection is fitted so
_GRID = 12  # with the weights in `detect`, chosen so that most small crops of unlabeled photos keep some points

_EVEN_GROUND = 0.15  # the share of one even gray: screenshots full of text have more, and few photos do
_GROUND_LEVELS = 12  # by which compression and reduction move that gray next to lettering
_SOLID = 1 / 45  # of the long side: thicker than a line of text
_INSET_AREAS = 0.02, 0.35  # a smaller one is an icon, and a larger one gets its share of the points anyway
_MOST_OBLONG = 4  # beyond that it is a bar
_MOST_INSETS = 3


class Points(NamedTuple):
    """The most telling first."""

    places: Floats  # x and y, as shares of the picture's long side
    codes: Codes

    def mirrored(self) -> "Points":
        """Those of the picture's mirror image in its left edge."""
        return Points(self.places * np.array([-1, 1], np.float32), self.codes ^ _FLIPPED_BY_A_MIRROR)


@dataclasses.dataclass(frozen=True)
class Keypoints(Describer):
    name = "keypoints"
    version = 3
    seconds = 0.03

    @property
    def side(self) -> int:
        return 384  # for insets; a JPEG of 3,072 pixels or more still decodes at an eighth, the quickest way

    def encode(self, picture: Pixels) -> bytes:
        places, descriptors = _with_insets(picture, WHOLE_SIDE, _STORED)
        records = np.empty(len(places), _RECORD)
        records["place"], records["code"] = np.rint(255 * places), _binarized(descriptors)
        return records.tobytes()


def stored_points(signature: bytes) -> Points:
    records = np.frombuffer(signature, _RECORD)
    return Points(records["place"] / np.float32(255), np.ascontiguousarray(records["code"]))


def fresh_points(picture: Pixels, count: int) -> Points:
    """At the picture's own size."""
    places, descriptors = _with_insets(picture, max(picture.shape), count)
    return Points(places, _binarized(descriptors))


def _with_insets(picture: Pixels, side: int, count: int) -> tuple[Floats, Floats]:
    """Half of the points come from any insets, since lettering has stronger corners than a photo."""
    parts, insets = [detect(read_picture(picture, side), count)], _insets(picture)
    for left, top, width, height in insets:
        places, descriptors = detect(picture[top : top + height, left : left + width], count)
        in_pixels = places * max(width, height) + (left, top)
        parts.append((np.asarray(in_pixels / max(picture.shape), np.float32), descriptors))
    turns = [np.arange(len(places)) * (len(insets) if part else 1) for part, (places, _) in enumerate(parts)]
    chosen = np.argsort(np.concatenate(turns), kind="stable")[:count]
    places, descriptors = (np.concatenate(column)[chosen] for column in zip(*parts, strict=True))
    return places, descriptors


def _insets(picture: Pixels) -> list[list[int]]:
    """Left, top, width and height of the largest solid patches on an even ground, such as photos in a screenshot."""
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    counts = np.bincount(gray[::2, ::2].ravel())
    ground = int(counts.argmax())
    if counts[max(0, ground - 2) : ground + 3].sum() < _EVEN_GROUND * counts.sum():
        return []
    stands_out = np.abs(gray.astype(np.int16) - ground) > _GROUND_LEVELS
    square = np.ones((round(_SOLID * max(gray.shape)) | 1,) * 2, np.uint8)
    solid = cv2.morphologyEx(stands_out.view(np.uint8), cv2.MORPH_OPEN, square)
    boxes = cv2.connectedComponentsWithStats(solid)[2][1:, :4]
    areas, sides = boxes[:, 2:].prod(axis=1) / gray.size, np.sort(boxes[:, 2:])
    fits = (areas >= _INSET_AREAS[0]) & (areas <= _INSET_AREAS[1]) & (sides[:, 1] <= _MOST_OBLONG * sides[:, 0])
    return [box.tolist() for box in boxes[fits][np.argsort(-areas[fits])[:_MOST_INSETS]]]


def detect(picture: Pixels, count: int) -> tuple[Floats, Floats]:
    """Places and RootSIFT descriptors, spread over the picture so that any crop keeps some."""
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    gray = cv2.normalize(gray, gray, 0, 255, cv2.NORM_MINMAX) if np.ptp(gray) > 16 else gray
    sift = cv2.SIFT.create(contrastThreshold=0.008, enable_precise_upscale=True)
    found = sift.detect(gray) if min(gray.shape) >= 8 else ()
    if not found:
        return np.empty((0, 2), np.float32), np.empty((0, 128), np.float32)
    places = (np.array([point.pt for point in found], np.float32) + 0.5) / max(gray.shape)
    strength = np.array([point.response * point.size**0.5 for point in found])  # large ones survive shrinking
    chosen = np.argsort(-strength / (1 + _rank_in_cell(places, strength)) ** 3, kind="stable")[:count]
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
