"""Turn back a picture that was turned by an odd angle. Its corners, filled with one color, give that away."""

import math

import cv2
import numpy as np

from lookalike.arrays import Array, Pixels

_SAME_FILL, _NOT_FILL = 10, 16  # levels; compression disturbs the fill next to the picture
_LEAST_ANGLE = 3  # degrees; less than that changes no signature much
_OFF_CENTER, _EDGE = 4, 1.5  # pixels
_LEAST_FILLED = 0.95  # of the outline that a turned rectangle would have


def straightened(picture: Pixels) -> Pixels:
    """Any other picture is returned as it is. What the frame cut off is filled with reflections."""
    height, width = picture.shape[:2]
    if min(height, width) < 32 or not (found := _turned_rectangle(picture)):
        return picture
    angle, size = found
    if (size[0] > size[1]) != (width > height) if abs(width - height) > 2 else abs(angle) > 45:
        angle, size = angle - math.copysign(90, angle), size[::-1]
    matrix: Array = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, 1)
    matrix[:, 2] += np.subtract(size, (width, height)) / 2
    return np.asarray(cv2.warpAffine(picture, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT))


def within_filled_corners(picture: Pixels) -> Array | None:
    """A mask of what differs from the corners, if all four have one color and it reaches two opposite edges."""
    height, width = picture.shape[:2]
    corners = picture[:: height - 1, :: width - 1].reshape(4, 3).tolist()
    if any(max(channel) - min(channel) > _SAME_FILL for channel in zip(*corners, strict=True)):
        return None
    fill, rim = np.mean(corners, axis=0), 2 if min(height, width) > 8 else 1
    content = cv2.bitwise_not(cv2.inRange(picture, fill - _NOT_FILL, fill + _NOT_FILL))
    return content if any(mask[:rim].any() and mask[-rim:].any() for mask in (content, content.T)) else None


def _turned_rectangle(picture: Pixels) -> tuple[float, tuple[int, int]] | None:
    """Its angle, clockwise and within 90 degrees, and its size."""
    height, width = picture.shape[:2]
    if (content := within_filled_corners(picture)) is None:
        return None
    center = np.array([width - 1, height - 1]) / 2
    hull = cv2.convexHull(cv2.findNonZero(content))
    angle = _slope(cv2.approxPolyDP(hull, _EDGE, True)[:, 0] - center, center)
    if not _LEAST_ANGLE <= abs(angle) <= 90 - _LEAST_ANGLE:
        return None
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    along = (hull[:, 0] - center) @ [[cosine, -sine], [sine, cosine]]
    reach = np.abs(along).max(axis=0)
    frame, outline = ((tuple(center), tuple(2 * half), turn) for half, turn in ((center, 0), (reach, angle)))
    expected, _ = cv2.intersectConvexConvex(cv2.boxPoints(frame), cv2.boxPoints(outline))
    if (
        np.abs(along.max(axis=0) + along.min(axis=0)).max() > _OFF_CENTER
        or cv2.contourArea(hull) < _LEAST_FILLED * expected
    ):
        return None
    across, down = np.rint(2 * (reach - _EDGE)).astype(int).tolist()
    return (angle, (across, down)) if min(across, down) >= 16 else None


def _slope(polygon: Array, half_frame: Array) -> float:
    """Of its longest side that does not run along the frame."""
    sides, middles = np.roll(polygon, -1, axis=0) - polygon, (np.roll(polygon, -1, axis=0) + polygon) / 2
    lengths = np.hypot(*sides.T) * (np.abs(middles) < half_frame - _EDGE).all(axis=1)
    across, down = sides[lengths.argmax()]
    return (math.degrees(math.atan2(down, across)) + 90) % 180 - 90 if lengths.any() else 0
