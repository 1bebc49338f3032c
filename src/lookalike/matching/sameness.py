"""The one place that decides whether two files are the same picture, and which of them holds the other."""

import dataclasses
import enum
import itertools
from typing import NamedTuple

import numpy as np
from PIL import Image

from lookalike.arrays import Pixels
from lookalike.matching.prediction import over
from lookalike.matching.rendition import Renditions
from lookalike.matching.resemblance import look_the_same, same_shape
from lookalike.matching.verified_file import VerifiedFile
from lookalike.pictures.appearance import same_colors, to_srgb, upright
from lookalike.pictures.rasters import Raster
from lookalike.pictures.recorded import TAKEN, TAKEN_FRACTION, UNIQUE_ID


class Sameness(enum.IntEnum):
    DIFFERENT = 0
    SIMILAR = 1  # other shots of one view; `shots` finds this
    EDITED = 2  # one is a crop or another edit of the other; `finder` finds this
    ALIKE = 3  # they look the same, but neither is proven to hold the other
    TURNED = 4  # they are stored alike, but their orientation tags show them differently
    RENDITION = 5  # the poorer one is only the other, resized or compressed
    EQUAL = 6  # in every sample


class Verdict(NamedTuple):
    sameness: Sameness
    poorer: int | None = None  # 0 for the first and 1 for the second; proven only for a rendition

    def swapped(self) -> "Verdict":
        return self if self.poorer is None else self._replace(poorer=1 - self.poorer)

    @property
    def first_holds_second(self) -> bool:
        return self.sameness == Sameness.EQUAL or self == (Sameness.RENDITION, 1)


DIFFERENT, EQUAL = Verdict(Sameness.DIFFERENT), Verdict(Sameness.EQUAL)


def verdict_on(first: VerifiedFile, second: VerifiedFile) -> Verdict:
    """Every frame counts. Raises `PictureError` for a file that cannot be decoded."""
    if first.data == second.data:
        return EQUAL
    if first.is_opaque or second.is_opaque:
        return DIFFERENT
    verdicts = set()
    for ours, theirs in itertools.zip_longest(first.frames(), second.frames()):
        if not (ours and theirs and ours.timing == theirs.timing) or (verdict := _on_frames(ours, theirs)) == DIFFERENT:
            return DIFFERENT
        verdicts.add(verdict)
    unequal = verdicts - {EQUAL}
    verdict = Verdict(Sameness.ALIKE) if len(unequal) > 1 else next(iter(unequal), EQUAL)
    return DIFFERENT if verdict.sameness == Sameness.ALIKE and _are_two_shots(first, second) else verdict


def _on_frames(first: Raster, second: Raster) -> Verdict:
    verdict = _as_shown(first, second)
    if verdict == DIFFERENT and first.orientation != second.orientation:
        as_stored = _as_shown(first, dataclasses.replace(second, orientation=first.orientation))
        return DIFFERENT if as_stored == DIFFERENT else Verdict(Sameness.TURNED)
    return verdict


def _as_shown(first: Raster, second: Raster) -> Verdict:
    if not same_shape(first.size, second.size):
        return DIFFERENT
    if _have_equal_samples(first, second):
        return EQUAL if same_colors(first.profile, second.profile) else Verdict(Sameness.ALIKE)
    are_lossless = first.coding.lossless and second.coding.lossless
    if are_lossless and first.size == second.size:
        return DIFFERENT
    renditions = Renditions(first, second)
    if lesser := renditions.lesser():
        return Verdict(Sameness.RENDITION, int(lesser is second))
    grounds = ("white", "black") if first.pixels.shape[2] == second.pixels.shape[2] == 4 else ("white",)
    views = ((_shown(first, ground), _shown(second, ground)) for ground in grounds)
    if all(look_the_same(*both, resized=first.size != second.size, lossless=are_lossless) for both in views):
        return Verdict(Sameness.ALIKE, int(renditions.poorer() is second))
    return DIFFERENT


def _have_equal_samples(first: Raster, second: Raster) -> bool:
    if first.samples is None or second.samples is None or first.coding.depth != second.coding.depth:
        return False
    ours, theirs = upright(first.samples, first.orientation), upright(second.samples, second.orientation)
    return np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == "f")


def _shown(raster: Raster, ground: str) -> Pixels:
    pixels = raster.upright()
    colors = to_srgb(Image.fromarray(pixels[..., :3]), raster.profile) if raster.profile else pixels[..., :3]
    return over(np.dstack([colors, pixels[..., 3]]), ground) if pixels.shape[2] == 4 else colors


def _are_two_shots(first: VerifiedFile, second: VerifiedFile) -> bool:
    """A camera tells apart shots in which nothing visible moved."""
    both = ((first.recorded.get(field), second.recorded.get(field)) for field in (TAKEN, TAKEN_FRACTION, UNIQUE_ID))
    return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in both)
