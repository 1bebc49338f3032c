"""How one picture lies on another."""

import dataclasses
import math
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array, Floats
from lookalike.methods.keypoints import BITS, Points
from lookalike.pictures.appearance import Size

_FARTHEST_CODE = 30  # bits
_TOLERANCE = 0.009  # of the indexed picture's long side
_FEWEST_INLIERS = 6
_MOST_SCALE = 12
_MOST_STRETCH = 2


class Alignment(NamedTuple):
    """An affine map from the query to the other picture, each measured in its own long side."""

    matrix: Floats
    inliers: int


@dataclasses.dataclass(frozen=True)
class Fit:
    """How a copy relates to the query."""

    mirrored: bool
    angle: float  # degrees counter-clockwise, after any mirroring
    scale: float  # the copy's pixels for each of the query's
    shown: float  # how much of the query the copy shows, from 0 to 1
    fills: float  # how much of the copy that takes up
    outline: tuple[tuple[float, float], ...]  # where the shared part lies, in the copy's pixels

    def __str__(self) -> str:
        words = ["mirrored"] if self.mirrored else []
        if abs(self.angle) >= 1:
            words.append(f"turned {abs(self.angle):.0f} degrees{' clockwise' if -179.5 < self.angle < 0 else ''}")
        if self.shown < 0.97:
            words.append(f"{self.shown:.0%} of it")
        if abs(self.scale - 1) >= 0.03:
            words.append(f"at {self.scale:.0%} size")
        if self.fills < 0.97:
            words.append(f"fills {self.fills:.0%} of this picture")
        return ", ".join(words) or "whole"


def align(query: Points, other: Points) -> Alignment | None:
    """The map that most matching points agree on, if enough do."""
    if min(len(query.codes), len(other.codes)) < _FEWEST_INLIERS:
        return None
    distances = _distances(other, query)
    each, nearest = np.arange(len(distances)), distances.argmin(axis=1)
    close = (distances[:, nearest].argmin(axis=0) == each) & (distances[each, nearest] <= _FARTHEST_CODE)
    if close.sum() < _FEWEST_INLIERS:
        return None
    sources, targets = query.places[nearest[close]], other.places[close]
    rigid = _consensus(cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=_TOLERANCE), targets)
    if rigid is None:
        return None
    # Two more freedoms fit a stretched copy, and also more noise, so they have to earn their place.
    free = _consensus(cv2.estimateAffine2D(sources, targets, ransacReprojThreshold=_TOLERANCE), targets)
    best = free if free and free.inliers > 1.15 * rigid.inliers + 3 else rigid
    return best if best.inliers >= _FEWEST_INLIERS else None


def alignments(query: Points, other: Points) -> list[Floats]:
    """Plain and mirrored, the likelier first. A symmetric subject fits both ways, and only the pixels can tell."""
    plain, mirrored = align(query, other), align(query.mirrored(), other)
    if mirrored:
        mirrored = mirrored._replace(matrix=mirrored.matrix * (-1, 1, 1))
    return [one.matrix for one in sorted(filter(None, (plain, mirrored)), key=lambda one: -one.inliers)]


def nearest_code(query: Points, other: Points) -> float:
    """The bits by which the most alike pair of points differs, mirrored or not."""
    return min(float(_distances(other, side).min(initial=BITS)) for side in (query, query.mirrored()))


def _distances(rows: Points, columns: Points) -> Floats:
    """Hamming distances. As a product of matrices they take a fraction of the time of OpenCV's matcher."""
    first, second = (np.unpackbits(points.codes, axis=1) - np.float32(0.5) for points in (rows, columns))
    return np.asarray(BITS / 2 - (2 * first) @ second.T)


def _consensus(estimate: tuple[Array | None, Array], targets: Floats) -> Alignment | None:
    matrix, agrees = estimate
    if matrix is None or not np.isfinite(matrix).all() or np.linalg.det(matrix[:, :2]) <= 0:
        return None
    longest, shortest = np.linalg.svd(matrix[:, :2], compute_uv=False)
    if longest > min(_MOST_SCALE, _MOST_STRETCH * shortest) or shortest < 1 / _MOST_SCALE:
        return None
    # One corner often gives several points, which are no further evidence.
    places = len({tuple(place) for place in np.rint(targets[agrees.ravel() > 0] / _TOLERANCE).tolist()})
    return Alignment(matrix, places) if places >= 4 else None


def corner_to_corner(query: Size, other: Size) -> Floats:
    across, down = np.divide(other, max(other)) / np.divide(query, max(query))
    return np.array([[across, 0, 0], [0, down, 0]])


def fit_of(matrix: Floats, query: Size, other: Size) -> Fit:
    in_pixels = matrix * max(other) / (max(query), max(query), 1)
    area_scale = float(np.linalg.det(in_pixels[:, :2]))
    placed = (_corners(query) @ in_pixels[:, :2].T + in_pixels[:, 2]).astype(np.float32)
    area, outline = cv2.intersectConvexConvex(placed, _corners(other))
    down = in_pixels[:, 1]  # which a mirror leaves alone
    return Fit(
        mirrored=area_scale < 0,
        angle=round(math.degrees(math.atan2(down[0], down[1])), 1) + 0.0,
        scale=round(abs(area_scale) ** 0.5, 3),
        shown=round(min(1, area / abs(area_scale) / math.prod(query)), 3),
        fills=round(min(1, area / math.prod(other)), 3),
        outline=tuple((round(x, 1), round(y, 1)) for x, y in (outline.reshape(-1, 2).tolist() if area else ())),
    )


def _corners(size: Size) -> Array:
    return np.array([(0, 0), (size[0], 0), size, (0, size[1])], np.float32)
