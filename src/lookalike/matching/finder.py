"""Find where one picture appears: vote, align, then check the pixels."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lookalike.arrays import Ints
from lookalike.errors import PictureError
from lookalike.matching import geometry
from lookalike.matching.edit import CHECK_SIDE, CLOSE_POINTS, Overlap, overlap
from lookalike.matching.geometry import Fit
from lookalike.matching.resemblance import look_the_same, same_shape
from lookalike.matching.votes import NEIGHBORS, keypoint_index
from lookalike.methods import fingerprint
from lookalike.methods.fingerprint import Fingerprint
from lookalike.methods.keypoints import Keypoints, Points, fresh_points, stored_points
from lookalike.pictures.decode import Picture
from lookalike.pictures.gallery import Pictured
from lookalike.pictures.read import load, read_picture
from lookalike.ranking.cache import SearchCache
from lookalike.ranking.matrix import SignatureMatrix
from lookalike.ranking.query import Query
from lookalike.store.records import File
from lookalike.store.selection import SelectedFiles

_QUERY_SIDE = 448  # finer than the index, so that a crop to a third meets its own scale
_QUERY_POINTS = 600
_MISSES = 25  # candidates in a row that are no copies, before the rest are given up
_FAILED_CHECKS = 10  # of those, how many may cost the reading of a file
_CLOSE_LOOKS = 3  # and how many a fresh search for points; a crop's source mostly wins the vote, or is far down
_TELLING_CODE = 10  # bits: on unlabeled photos, most crops share a point this near, and under a tenth of strangers
_SMALL_QUERY = 256  # pixels; it has so few points that any vote is telling


@dataclasses.dataclass(frozen=True)
class Copy(Pictured):
    """A file in which the query appears."""

    path: Path
    score: float  # from 0 to 1: how much of the shared part's detail agrees
    fit: Fit
    file: File = dataclasses.field(repr=False, compare=False)

    def tiles(self) -> Iterable[tuple[Path, str]]:
        yield self.path, f"{self.score:.2f}, {self.fit}"


def find_copies(query: Query, cache: SearchCache, selected: SelectedFiles) -> list[Copy]:
    """The closest first."""
    search, index = _Search(selected, query.examples[0].picture(CHECK_SIDE)), keypoint_index(cache)
    # A picture with many copies or retakes fills every point's list of neighbors, so then ask for longer lists.
    neighbors = NEIGHBORS
    while True:
        search.by_keypoints(index.ranked(search.points, neighbors)[0])
        if len(search.related) < neighbors // 2:
            break
        neighbors *= 4
    search.as_a_whole(_near_fingerprints(search.query, cache.matrix(Fingerprint(), selected)))
    own = query.own_files()
    found = [copy for copy in search.found if copy.score >= query.min_score and copy.file not in own]
    return sorted(found, key=lambda copy: (-copy.score, str(copy.path)))[: query.top]


def _near_fingerprints(query: Picture, fingerprints: SignatureMatrix) -> Ints:
    own = np.frombuffer(Fingerprint().encode(read_picture(query.pixels)), np.uint8)
    nearest = fingerprints.best(lambda rows: -fingerprint.error(own, rows), 1000)
    return nearest.contents[nearest.likeness >= -fingerprint.MAX_ERROR]


class _Search:
    def __init__(self, selected: SelectedFiles, query: Picture) -> None:
        self.query = query
        self.points = fresh_points(read_picture(query.pixels, _QUERY_SIDE), _QUERY_POINTS)
        self.found: list[Copy] = []
        self.related: set[int] = set()  # the copies, and other shots of the scene
        self._selected = selected

    def by_keypoints(self, candidates: Ints) -> None:
        failed_checks = 0
        for content, misses in self._until_misses(candidates, _MISSES):
            stored = stored_points(self._selected.catalogue.signatures(Keypoints().key, [content]).get(content, b""))
            matrices = geometry.alignments(self.points, stored)
            closely = misses < _CLOSE_LOOKS and self._deserves_close_look(stored)
            if (matrices or closely) and (read := self._read(content)):
                picture, files = read
                found = overlap(self.query, picture, matrices)
                if closely and not found:
                    fresh = fresh_points(picture.pixels, CLOSE_POINTS)
                    found = overlap(self.query, picture, geometry.alignments(self.points, fresh))
                if found:
                    self._add(picture, files, found)
                failed_checks = 0 if found else failed_checks + bool(matrices)
                if failed_checks == _FAILED_CHECKS:
                    return

    def _deserves_close_look(self, stored: Points) -> bool:
        """A small crop holds enough stored points to win the vote, but too few to align, so all are found anew."""
        return max(self._size) <= _SMALL_QUERY or geometry.nearest_code(self.points, stored) <= _TELLING_CODE

    def as_a_whole(self, candidates: Ints) -> None:
        """For smooth pictures, which have too few keypoints."""
        for content, _ in self._until_misses(candidates, _FAILED_CHECKS):
            if (read := self._read(content)) and self._looks_the_same(read[0]):
                self._add(*read, Overlap(True, 1.0, geometry.corner_to_corner(self._size, read[0][1:3])))

    def _looks_the_same(self, other: Picture) -> bool:
        size = other.width, other.height
        return same_shape(self._size, size) and look_the_same(
            self.query.pixels, other.pixels, resized=size != self._size
        )

    @property
    def _size(self) -> tuple[int, int]:
        return self.query.width, self.query.height

    def _until_misses(self, candidates: Ints, patience: int) -> Iterator[tuple[int, int]]:
        """Those that are selected, each with the number of misses just before it."""
        misses = 0
        for content in candidates[np.isin(candidates, self._selected.contents)].tolist():
            if content not in self.related:
                yield content, misses
            misses = 0 if content in self.related else misses + 1
            if misses == patience:
                return

    def _read(self, content: int) -> tuple[Picture, list[File]] | None:
        files = self._selected.files_with([content]).get(content, [])
        for file in files:
            try:
                return load(file.path, CHECK_SIDE), files
            except PictureError:
                continue  # gone since the last update
        return None

    def _add(self, picture: Picture, files: list[File], found: Overlap) -> None:
        self.related.add(files[0].content)
        fit = geometry.fit_of(found.matrix, self._size, (picture.width, picture.height))
        self.found += [Copy(file.path, found.score, fit, file) for file in files if found.is_edit]
