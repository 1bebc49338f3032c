"""Lay two aligned pictures over each other, and judge whether they show the same picture.

Matching points are not enough: a shared watermark, caption or window frame matches too.
"""

from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Array, Floats, Pixels
from lookalike.matching.canvas import on_one_canvas

_CANVAS_PIXELS = 20_000
_WINDOW = (13, 13)
_FAINT, _CLEAR = 0.8, 3.0  # levels of local detail
_PATCH = 13
_AMPLE = 0.25  # more agreement than a watermark or caption can give
_DRAWN_WEIGHT = 0.25  # of lettering and interface, beside photographic detail


class Evidence(NamedTuple):
    """Shares of the inner picture's area. Lettering and interface count less than photographic detail."""

    covered: float  # by the other picture
    agreeing: float
    conflicting: float
    clashing: float  # that part of the conflict where both have detail
    extent: float  # of the outline around all that agrees
    conflicting_within: float  # that outline
    replaced: float  # a solid patch within it where the two show different things
    miscolored: float  # solid patches that no change of colors over the whole picture explains

    @property
    def is_copy(self) -> bool:
        if self.covered < 0.5 or self.extent < 0.2 or self.replaced > 0.025:
            return False
        # A caption or watermark adds detail to one side only, and what surrounds a crop or a turned picture
        # conflicts outside the outline. Neither speaks against a copy.
        telling = min(self.clashing, self.conflicting_within)
        if self.agreeing >= _AMPLE:
            return telling < 0.35 * self.agreeing and self.conflicting_within < self.agreeing and self.miscolored < 0.6
        # Drawings, pages and smooth pictures give less evidence, so all of it must agree.
        telling = telling if self.extent > 0.5 else self.clashing
        return telling < 0.03 * self.agreeing and self.conflicting < self.agreeing / 2 and self.miscolored < 0.1


def evidence(query: Pixels, other: Pixels, matrix: Floats) -> Evidence:
    """`matrix` maps the query to the other picture, each measured in its own long side."""
    canvas = on_one_canvas(_layers(query), _layers(other), matrix, _CANVAS_PIXELS)
    first, second, covered = canvas.inner, canvas.warped(), canvas.covered()

    details = _detail(first), _detail(second)
    weaker, stronger = np.sort([np.sqrt(_local(detail**2).clip(0)) for detail in details], axis=0)
    correlation = _local(details[0] * details[1]) / (weaker * stronger + 1e-3)
    agrees = covered & (correlation > 0.7) & (weaker > _FAINT)
    # Where there is no detail, color can still differ by more than any edit of the agreeing part explains.
    color_gap = np.abs(first - second)[..., :3].max(axis=2)
    explained = 10 + 1.5 * np.percentile(color_gap[agrees] if agrees.any() else 0, 75)
    other_color = _local((color_gap < explained).astype(np.float32)) < 0.2  # lettering has gaps
    conflicts = covered & ~agrees & (other_color | ((correlation < 0.45) & (stronger > _CLEAR)))

    outline = np.zeros(covered.shape, np.uint8)
    if (solid := _opened(agrees, 5)).any():
        cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero(solid)), [1])
    drawn = cv2.blur(np.minimum(first[..., 3], second[..., 3]), (25, 25)) > 0.12
    weight = np.where(drawn, _DRAWN_WEIGHT, 1)
    replaced = _opened(conflicts & other_color, _PATCH) & outline
    miscolored = _opened(covered & (_gap_after_recoloring(first, second, covered) > 12), 9)
    conflicting = weight * conflicts
    clashing = conflicting * (weaker > 0.35 * stronger)
    areas = covered, weight * agrees, conflicting, clashing, outline, conflicting * outline, replaced, miscolored
    return Evidence(*(float(area.mean()) for area in areas))


def _gap_after_recoloring(first: Array, second: Array, covered: Array) -> Array:
    """How far apart the colors stay after the best linear change, from either picture to the other."""
    gaps = []
    for source, target in ((first, second), (second, first)):
        inputs = np.dstack([source[..., :3], np.ones_like(source[..., 0])])
        change = np.linalg.lstsq(inputs[covered][::5], target[covered][::5, :3])[0]
        gaps.append(np.abs(inputs @ change - target[..., :3]).max(axis=2))
    return np.asarray(min(gaps, key=np.mean))


def _opened(mask: Array, side: int) -> Array:
    """Only the parts that a square of this side fits into."""
    square = np.ones((side, side), np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square, borderValue=[0])


def _layers(picture: Pixels) -> Array:
    """Red, green, blue, and where they are perfectly even, as photos seldom are."""
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    even = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) <= 1
    return np.dstack([picture, even]).astype(np.float32)


def _detail(layers: Array) -> Array:
    plane = cv2.cvtColor(layers, cv2.COLOR_RGBA2GRAY)
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), 1.1) - cv2.GaussianBlur(plane, (0, 0), 3))


def _local(plane: Array) -> Array:
    return cv2.blur(plane, _WINDOW)
