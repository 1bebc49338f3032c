"""Verdicts on pairs of indexed files, with each file read as seldom as may be."""

import functools

from PIL import Image

from lookalike.arrays import Array
from lookalike.errors import PictureError
from lookalike.matching.blocks import luma
from lookalike.matching.prediction import over
from lookalike.matching.resemblance import same_shape, sketch, sketches_agree
from lookalike.matching.sameness import DIFFERENT, EQUAL, Sameness, Verdict, verdict_on
from lookalike.matching.verified_file import VerifiedFile
from lookalike.pictures.appearance import to_srgb, upright
from lookalike.store.records import File


class Verdicts:
    """Pages and screenshots all look alike from afar. So a sketch of each file is kept, and settles most of
    their pairs without reading either again."""

    def __init__(self) -> None:
        self.verified_file = functools.lru_cache(maxsize=3)(VerifiedFile.of)
        self.edited: set[frozenset[int]] = set()  # pairs of contents that keypoints have matched
        self._known: dict[tuple[int, int], Verdict] = {}
        self._sketches: dict[int, list[Array]] = {}

    def on(self, first: File, second: File) -> Verdict:
        if first.content == second.content:
            return EQUAL
        if first.content > second.content:
            return self.on(second, first).swapped()
        pair = first.content, second.content
        try:
            if pair not in self._known and self._may_be_same(first, second):
                self._known[pair] = verdict_on(self.verified_file(first), self.verified_file(second))
        except PictureError:  # gone or changed, and so no duplicate of anything
            return DIFFERENT
        verdict = self._known.get(pair, DIFFERENT)
        return Verdict(Sameness.EDITED) if verdict == DIFFERENT and frozenset(pair) in self.edited else verdict

    def _may_be_same(self, first: File, second: File) -> bool:
        sizes = [(max(one.width, one.height), min(one.width, one.height)) for one in (first, second)]
        if not (same_shape(*sizes) and (ours := self._sketched(first)) and (theirs := self._sketched(second))):
            return False
        return any(sketches_agree(*both, min(sizes[0][1], sizes[1][1])) for both in zip(ours, theirs, strict=True))

    def _sketched(self, file: File) -> list[Array]:
        """As it is shown; without its profile; and without its orientation too, since copies may have lost those."""
        if file.content not in self._sketches:
            self._sketches[file.content] = []
            if not (verified_file := self.verified_file(file)).is_opaque:
                frame = next(verified_file.frames())
                stored = sketch(over(frame.pixels, "white") if frame.pixels.shape[2] == 4 else frame.pixels)
                turned = upright(stored, frame.orientation)
                forms = to_srgb(Image.fromarray(turned), frame.profile), turned, stored
                self._sketches[file.content] = list(map(luma, forms))
        return self._sketches[file.content]
