"""What workers do for the graph. A file that has gone or changed gives no result, so it is tried again later."""

import contextlib
import functools
from collections.abc import Sequence
from typing import NamedTuple

from lookalike.arrays import Pixels
from lookalike.errors import PictureError
from lookalike.matching import shots
from lookalike.matching.inspection import inspect
from lookalike.matching.sameness import Sameness, Verdict, verdict_on
from lookalike.matching.verified_file import VerifiedFile
from lookalike.methods.keypoints import stored_points
from lookalike.pictures.decode import decode
from lookalike.store.graph import PairRow
from lookalike.store.records import File


class ShotPair(NamedTuple):
    files: tuple[File, File]
    keypoints: tuple[bytes, bytes]
    is_burst: bool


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


def similarity(pairs: Sequence[ShotPair]) -> list[PairRow]:
    @functools.cache
    def pixels(file: File) -> Pixels:
        return decode(VerifiedFile.of(file).data, shots.SIDE).pixels

    rows = []
    for (first, second), keypoints, is_burst in pairs:
        with contextlib.suppress(PictureError):
            points = stored_points(keypoints[0]), stored_points(keypoints[1])
            score = shots.agreement(pixels(first), pixels(second), points, is_burst=is_burst)
            found, relation = (
                Sameness.SIMILAR if score else Sameness.DIFFERENT,
                "same burst" if is_burst else "same view",
            )
            rows.append(PairRow(first.content, second.content, "similar", found, None, score or 0, relation))
    return rows


def _in_words(verdict: Verdict, first: File, second: File) -> str:
    """How the second relates to the first."""
    if verdict.sameness != Sameness.RENDITION:
        return {Sameness.EQUAL: "same samples", Sameness.TURNED: "other orientation tag"}.get(
            verdict.sameness, "looks the same"
        )
    scale = second.width / first.width
    return ("made from it" if verdict.poorer else "its source") + (f", at {scale:.0%} size" if scale != 1 else "")
