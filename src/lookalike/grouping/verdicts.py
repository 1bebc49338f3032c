"""What workers do for the graph. A file that has gone or changed gives no result, so it is tried again later."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.arrays import Floats, Pixels
from lookalike.errors import PictureError
from lookalike.matching import geometry, shots
from lookalike.matching.edit import CHECK_SIDE, CLOSE_POINTS, Overlap, overlap
from lookalike.matching.geometry import Fit
from lookalike.matching.inspection import inspect
from lookalike.matching.sameness import Sameness, Verdict, verdict_on
from lookalike.matching.verified_file import VerifiedFile
from lookalike.methods.keypoints import Points, fresh_points, stored_points
from lookalike.pictures.decode import Picture, decode
from lookalike.store.graph import PairRow
from lookalike.store.records import File


class Candidate(NamedTuple):
    files: tuple[File, File]
    keypoints: tuple[bytes, bytes]
    is_likely: bool  # a clear winner of the vote gets a close look, and the frames of a burst a milder test


def inspections(files: Sequence[File]) -> list[tuple[int, bytes, str]]:
    rows = []
    for file in files:
        with contextlib.suppress(PictureError):
            rows.append((file.content, *inspect(VerifiedFile.of(file)).packed()))
    return rows


def sameness(pairs: Sequence[tuple[File, File]]) -> list[PairRow]:
    read, rows = functools.lru_cache(maxsize=3)(VerifiedFile.of), []
    for first, second in pairs:
        with contextlib.suppress(PictureError):
            verdict = verdict_on(read(first), read(second))
            score = float(verdict.sameness != Sameness.DIFFERENT)
            rows.append(
                PairRow(first.content, second.content, "same", *verdict, score, _in_words(verdict, first, second))
            )
    return rows


def edits(pairs: Sequence[Candidate]) -> list[PairRow]:
    """A pair whose points do not align is settled without reading its files, unless it is a likely one."""

    @functools.cache
    def picture(file: File) -> Picture:
        return decode(VerifiedFile.of(file).data, CHECK_SIDE)

    def overlap_of(files: tuple[File, File], points: Iterable[Points]) -> Overlap | None:
        matrices = geometry.alignments(*points)
        return overlap(picture(files[0]), picture(files[1]), matrices) if matrices else None

    rows = []
    for files, keypoints, is_likely in pairs:
        with contextlib.suppress(PictureError):
            found = overlap_of(files, map(stored_points, keypoints))
            if is_likely and not found:
                found = overlap_of(files, (fresh_points(picture(file).pixels, CLOSE_POINTS) for file in files))
            rows.append(_edit_row(*files, found))
    return rows


def similarity(pairs: Sequence[Candidate]) -> list[PairRow]:
    @functools.cache
    def pixels(file: File) -> Pixels:
        return decode(VerifiedFile.of(file).data, shots.SIDE).pixels

    rows = []
    for (first, second), keypoints, is_burst in pairs:
        with contextlib.suppress(PictureError):
            points = stored_points(keypoints[0]), stored_points(keypoints[1])
            score = shots.agreement(pixels(first), pixels(second), points, is_burst=is_burst)
            found = Sameness.SIMILAR if score else Sameness.DIFFERENT
            relation = "same burst" if is_burst else "same view"
            rows.append(PairRow(first.content, second.content, "similar", found, None, score or 0, relation))
    return rows


def _edit_row(first: File, second: File, found: Overlap | None) -> PairRow:
    """An edit is described from the picture that shows more."""
    if not (found and found.is_edit):
        return PairRow(first.content, second.content, "edited", Sameness.DIFFERENT, None, 0, "")
    if (fit := _fit(first, second, found.matrix)).fills < fit.shown - 0.03:
        first, second = second, first
        fit = _fit(first, second, np.asarray(cv2.invertAffineTransform(found.matrix), float))
    return PairRow(first.content, second.content, "edited", Sameness.EDITED, None, found.score, str(fit))


def _fit(first: File, second: File, matrix: Floats) -> Fit:
    return geometry.fit_of(matrix, (first.width, first.height), (second.width, second.height))


def _in_words(verdict: Verdict, first: File, second: File) -> str:
    """How the second relates to the first."""
    if verdict.sameness != Sameness.RENDITION:
        words = {Sameness.EQUAL: "same samples", Sameness.TURNED: "other orientation tag"}
        return words.get(verdict.sameness, "looks the same")
    scale = second.width / first.width
    return ("made from it" if verdict.poorer else "its source") + (f", at {scale:.0%} size" if scale != 1 else "")
