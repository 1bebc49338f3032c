"""Whether one of two aligned pictures is an edit of the other."""

from collections.abc import Iterable
from typing import NamedTuple

from lookalike.arrays import Floats
from lookalike.matching import overlay
from lookalike.matching.exposure import same_exposure
from lookalike.pictures.decode import Picture

CHECK_SIDE = 512
CLOSE_POINTS = 2000  # for a close look at a likely source, in which a small crop has too few stored points


class Overlap(NamedTuple):
    """Two pictures show the same thing here."""

    is_edit: bool  # and not another shot
    score: float  # from 0 to 1: how much of the shared part's detail agrees
    matrix: Floats


def overlap(query: Picture, other: Picture, matrices: Iterable[Floats]) -> Overlap | None:
    """By the best of these alignments, for pictures that were read at `CHECK_SIDE`."""
    found = None
    for matrix in matrices:
        if (evidence := overlay.evidence(query.pixels, other.pixels, matrix)).is_copy:
            found = Overlap(
                same_exposure(query.pixels, other.pixels, matrix),
                round(evidence.agreeing / (evidence.agreeing + evidence.conflicting), 4),
                matrix,
            )
            if found.is_edit:
                break
    return found
