"""Whether two pictures are shots of one view, as the frames of a burst and retakes are."""

import cv2
import numpy as np

from lookalike.arrays import Array, Floats, Pixels
from lookalike.matching import geometry
from lookalike.matching.blocks import luma
from lookalike.methods.keypoints import Points

SIDE = 128  # coarse enough that shake, and a hand's parallax, hardly show
_LEAST_OVERLAP = 0.6  # of each picture
# Correlations of detail. Of 1,200 unrelated look-alikes none reached 0.45; generated bursts have 0.9 and more.
_LEAST_AGREEMENT, _LEAST_IN_A_BURST = 0.62, 0.5
_ALIGNING = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3


def agreement(first: Pixels, second: Pixels, points: tuple[Points, Points], *, is_burst: bool) -> float | None:
    """From 0 to 1, or None if they show different views. In a burst, by the camera's clock, more may have moved."""
    planes = [luma(one).astype(np.float32) for one in (first, second)]
    best = max((_agreement(planes, start) for start in _starts(planes, points)), default=0)
    return round(best, 4) if best >= (_LEAST_IN_A_BURST if is_burst else _LEAST_AGREEMENT) else None


def _starts(planes: list[Array], points: tuple[Points, Points]) -> list[Floats]:
    """First guesses at the map between them, in pixels. A blurred frame has too few keypoints to give one."""
    if alignment := geometry.align(*points):
        return [alignment.matrix * max(planes[1].shape) / (max(planes[0].shape), max(planes[0].shape), 1)]
    if planes[0].shape != planes[1].shape or min(planes[0].shape) < 16:
        return []
    window = cv2.createHanningWindow(planes[0].shape[::-1], cv2.CV_32F)
    (across, down), _ = cv2.phaseCorrelate(*(_detail(plane) for plane in planes), window)  # type: ignore[call-overload]
    return [np.array([[1, 0, across], [0, 1, down]]), np.eye(2, 3)]


def _agreement(planes: list[Array], start: Floats) -> float:
    first, second = map(_detail, planes)
    try:
        _, matrix = cv2.findTransformECC(first, second, start.astype(np.float32), cv2.MOTION_AFFINE, _ALIGNING)
    except cv2.error:  # they do not fit at all
        return 0
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, first.shape[::-1]
    shared = cv2.warpAffine(np.ones_like(second), matrix, size, flags=flags) > 0.99
    area_scale = np.linalg.det(matrix[:, :2])
    if min(shared.mean(), shared.sum() * area_scale / second.size) < _LEAST_OVERLAP:
        return 0
    # The root keeps one strong edge, such as a horizon or a frame, from outvoting all the rest.
    ours, theirs = (
        np.copysign(np.abs(one) ** 0.5, one)[shared]
        for one in (first, cv2.warpAffine(second, matrix, size, flags=flags))
    )
    return float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-6))


def _detail(plane: Array) -> Array:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), 1.3) - cv2.GaussianBlur(plane, (0, 0), 4))
