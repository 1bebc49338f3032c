"""Find where one picture appears: vote, align, then check the pixels."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lookalike.arrays import Floats, Ints
from lookalike.errors import PictureError
from lookalike.matching import geometry, overlay
from lookalike.matching.exposure import same_exposure
from lookalike.matching.geometry import Fit
from lookalike.matching.resemblance import look_the_same, same_shape
from lookalike.matching.votes import KeypointIndex
from lookalike.methods import fingerprint
from lookalike.methods.fingerprint import Fingerprint
from lookalike.methods.keypoints import Keypoints, Points, query_points, stored_points
from lookalike.pictures.decode import Picture
from lookalike.pictures.read import load, read_picture
from lookalike.ranking.cache import SearchCache
from lookalike.ranking.query import Query
from lookalike.store.records import File
from lookalike.store.selection import SelectedFiles

CHECK_SIDE = 512
_QUERY_SIDE = 448  # finer than the index, so that a crop to a third meets its own scale
_QUERY_POINTS = 600
_NEIGHBORS = 8
_MISSES = 25  # candidates in a row that are no copies, before the rest are given up
_FAILED_CHECKS = 10  # of those, how many may cost the reading of a file
_CLOSE_LOOKS = 3  # and how many a fresh search for points; a crop's source mostly wins the vote, or is far down
_CLOSE_POINTS = 2000
_TELLING_CODE = 10  # bits: on unlabeled photos, most crops share a point this near, and under a tenth of strangers
_SMALL_QUERY = 256  # pixels; it has so few points that any vote is telling


@dataclasses.dataclass(frozen=True)
class Copy:
    """A file in which the query appears."""

    path: Path
    score: float  # from 0 to 1: how much of the shared part's detail agrees
    fit: Fit
    file: File = dataclasses.field(repr=False, compare=False)


def find_copies(query: Query, cache: SearchCache, selected: SelectedFiles) -> list[Copy]:
    found, own = Finder(cache, selected).copies(query.examples[0].picture(CHECK_SIDE)), query.own_files()
    return [copy for copy in found if copy.score >= query.min_score and copy.file not in own][: query.top]


class Finder:
    """Searches the selected pictures."""

    def __init__(self, cache: SearchCache, selected: SelectedFiles) -> None:
        self._selected = selected
        self._index = cache.get(Keypoints(), None, lambda: KeypointIndex(cache.derived))
        self._fingerprints = cache.matrix(Fingerprint(), selected)

    def copies(self, query: Picture) -> list[Copy]:
        """The closest first, for a query that was read at `CHECK_SIDE`."""
        search = _Search(self._selected, query)
        sides = query_points(read_picture(query.pixels, _QUERY_SIDE), _QUERY_POINTS)
        codes = np.concatenate([side.codes for side in sides])
        # A picture with many copies or retakes fills every point's list of neighbors, so then ask for longer lists.
        neighbors = _NEIGHBORS
        while True:
            search.by_keypoints(self._only_wanted(self._index.ranked(codes, neighbors)), sides)
            if len(search.related) < neighbors // 2:
                break
            neighbors *= 4
        search.as_a_whole(self._only_wanted(self._near_fingerprints(query)))
        copies = [copy for copies in search.found.values() for copy in copies]
        return sorted(copies, key=lambda copy: (-copy.score, str(copy.path)))

    def _near_fingerprints(self, query: Picture) -> Ints:
        own = np.frombuffer(Fingerprint().encode(read_picture(query.pixels)), np.uint8)
        nearest = self._fingerprints.best(lambda rows: -fingerprint.error(own, rows), 1000)
        return nearest.contents[nearest.likeness >= -fingerprint.MAX_ERROR]

    def _only_wanted(self, contents: Ints) -> Ints:
        return contents[np.isin(contents, self._selected.contents)]


class _Search:
    def __init__(self, selected: SelectedFiles, query: Picture) -> None:
        self.query = query
        self.found: dict[int, list[Copy]] = {}
        self.related: set[int] = set()  # the copies, and other shots of the scene
        self._selected = selected

    def by_keypoints(self, candidates: Ints, sides: tuple[Points, Points]) -> None:
        failed_checks = 0
        for content, misses in self._until_misses(candidates, _MISSES):
            stored = stored_points(self._selected.catalogue.signatures(Keypoints().key, [content]).get(content, b""))
            matrices = self._aligned(sides, stored)
            closely = misses < _CLOSE_LOOKS and self._deserves_close_look(sides, stored)
            if (matrices or closely) and (read := self._read(content)):
                self._check(*read, matrices)
                if closely and content not in self.related:
                    self._check(*read, self._aligned(sides, query_points(read[0].pixels, _CLOSE_POINTS)[0]))
                failed_checks = 0 if content in self.related else failed_checks + bool(matrices)
                if failed_checks == _FAILED_CHECKS:
                    return

    def _aligned(self, sides: tuple[Points, Points], other: Points) -> list[Floats]:
        plain, mirrored = (geometry.align(side, other) for side in sides)
        if mirrored:
            mirrored = mirrored._replace(matrix=geometry.after_mirror(mirrored.matrix, self._size))
        # A symmetric subject fits both ways, and only the pixels can tell which is true.
        return [one.matrix for one in sorted(filter(None, (plain, mirrored)), key=lambda one: -one.inliers)]

    def _deserves_close_look(self, sides: tuple[Points, Points], stored: Points) -> bool:
        """A small crop holds enough stored points to win the vote, but too few to align, so all are found anew."""
        is_small = max(self._size) <= _SMALL_QUERY
        return is_small or min(geometry.nearest_code(side, stored) for side in sides) <= _TELLING_CODE

    def _check(self, picture: Picture, files: list[File], matrices: list[Floats]) -> None:
        for matrix in matrices:
            if (evidence := overlay.evidence(self.query.pixels, picture.pixels, matrix)).is_copy:
                self.related.add(files[0].content)
                if same_exposure(self.query.pixels, picture.pixels, matrix):
                    self._add(picture, files, evidence.agreeing / (evidence.agreeing + evidence.conflicting), matrix)
                    return

    def as_a_whole(self, candidates: Ints) -> None:
        """For smooth pictures, which have too few keypoints."""
        for content, _ in self._until_misses(candidates, _FAILED_CHECKS):
            if (read := self._read(content)) and self._looks_the_same(read[0]):
                self._add(*read, 1.0, geometry.corner_to_corner(self._size, (read[0].width, read[0].height)))

    def _looks_the_same(self, other: Picture) -> bool:
        size = other.width, other.height
        return same_shape(self._size, size) and look_the_same(
            self.query.pixels, other.pixels, resized=size != self._size
        )

    @property
    def _size(self) -> tuple[int, int]:
        return self.query.width, self.query.height

    def _until_misses(self, candidates: Ints, patience: int) -> Iterator[tuple[int, int]]:
        """Each with the number of misses just before it."""
        misses = 0
        for content in map(int, candidates):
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

    def _add(self, picture: Picture, files: list[File], score: float, matrix: Floats) -> None:
        fit = geometry.fit_of(matrix, self._size, (picture.width, picture.height))
        self.related.add(files[0].content)
        self.found[files[0].content] = [Copy(file.path, round(score, 4), fit, file) for file in files]
