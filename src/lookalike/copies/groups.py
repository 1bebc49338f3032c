"""Group files that show the same picture, each around the one to keep."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from lookalike.copies.finder import CHECK_SIDE, Finder
from lookalike.copies.fingerprint import Fingerprint, Neighbors
from lookalike.copies.keeper import Keeper
from lookalike.copies.specimen import Judge
from lookalike.errors import PictureError
from lookalike.indexing.indexer import OnProgress, Progress
from lookalike.indexing.workers import usable_cores
from lookalike.pictures.read import load
from lookalike.ranking.library import Library
from lookalike.store.records import File, Folders

Level: TypeAlias = Literal["exact", "same", "edited"]
_Files = list[File]  # the keeper first


@dataclasses.dataclass(frozen=True)
class Group:
    level: Level
    files: Sequence[File]  # the keeper first; every other was checked against it
    reason: str  # why the keeper was chosen
    protected: frozenset[Path] = frozenset()  # others that must not be moved

    @property
    def keep(self) -> Path:
        return self.files[0].path

    @property
    def others(self) -> list[Path]:
        return [file.path for file in self.files[1:]]

    @property
    def movable(self) -> list[File]:
        return [file for file in self.files[1:] if file.path not in self.protected]


@dataclasses.dataclass
class Grouper:
    library: Library
    folders: Folders
    keeper: Keeper
    dismissed: dict[bytes, set[bytes]]
    progress: OnProgress
    against: Path | None = None  # only groups with files both in and outside this folder count

    def groups(self, level: Level) -> list[Group]:
        found = {"exact": self._exact, "same": self._same, "edited": self._edited}[level]()
        groups = [
            Group(level, files, self.keeper.reason(*files[:2]), self._protected(files[1:]))
            for files in map(_each_file_once, found)
            if len(files) > 1 and (not self.against or len(self._sides(files)) == 2)
        ]
        return sorted(groups, key=lambda group: str(group.keep))

    def _sides(self, files: _Files) -> set[bool]:
        return {file.path.is_relative_to(self.against) for file in files} if self.against else {False, True}

    def _protected(self, files: _Files) -> frozenset[Path]:
        return frozenset(file.path for file in files if self.keeper.protects(file))

    def _holders(self, contents: Sequence[int]) -> dict[int, _Files]:
        """Each content's files. Dismissed twins stand for themselves alone."""
        return {
            content: self.keeper.ordered(files)[: 1 if self._are_dismissed(files[0], files) else None]
            for content, files in self.library.catalogue.files_with(contents, self.folders).items()
        }

    def _best_first(self, pictures: Iterable[_Files]) -> list[int]:
        return [file.content for file in self.keeper.ordered([files[0] for files in pictures])]

    def _are_dismissed(self, file: File, others: _Files) -> bool:
        partners = self.dismissed.get(file.digest)
        return bool(partners and any(other.digest in partners for other in others))

    def _exact(self) -> Iterator[_Files]:
        catalogue = self.library.catalogue
        for files in catalogue.files_with(catalogue.repeated_contents(self.folders), self.folders).values():
            if not self._are_dismissed(files[0], files):
                yield self.keeper.ordered(files)

    def _same(self) -> Iterator[_Files]:
        """The best picture not yet placed takes all that equal it, so nothing joins by way of another."""
        neighbors = Neighbors(self.library.collection(Fingerprint(), self.folders).rows())
        crowded = neighbors.crowded(lambda done, total: self.progress(Progress("Sifting", done, total)))
        unplaced = self._holders([*crowded, *self.library.catalogue.repeated_contents(self.folders)])
        order, judge = self._best_first(unplaced.values()), Judge()
        for content in order:
            self.progress(Progress("Comparing", len(order) - len(unplaced), len(order)))
            if files := unplaced.pop(content, None):
                for other in (unplaced[near][0] for near in neighbors.of(content) if near in unplaced):
                    if not self._are_dismissed(other, files) and judge.are_same(files[0], other):
                        files += unplaced.pop(other.content)
                yield self.keeper.ordered(files)
        self.progress(Progress("Comparing", len(order), len(order)))

    def _edited(self) -> Iterator[_Files]:
        """Each picture goes under its best direct match. One that is a copy of two pictures may head a group
        and be in another, since the two need not be copies of each other."""
        same = {files[0].content: files for files in self._same()}
        placed = [file.content for files in same.values() for file in files]
        rest = np.setdiff1d(self.library.contents(self.folders), placed)
        pictures = same | self._holders(rest.tolist())
        partners: dict[int, set[int]] = {content: set() for content in pictures}
        for content, match in self._copy_pairs(pictures):
            if match != content and not any(self._are_dismissed(file, pictures[match]) for file in pictures[content]):
                partners[content].add(match)
                partners[match].add(content)

        order = self._best_first(files for content, files in pictures.items() if partners[content] or len(files) > 1)
        place = {content: at for at, content in enumerate(order)}
        listed: set[int] = set()
        for content in order:
            worse = [other for other in partners[content] if place[other] > place[content]]
            members = [other for other in worse if other not in listed]
            if content not in listed:
                members = members or worse
            if members or content not in listed:
                yield [file for one in (content, *sorted(members, key=place.__getitem__)) for file in pictures[one]]
            listed.update((content, *members))

    def _copy_pairs(self, pictures: dict[int, _Files]) -> Iterator[tuple[int, int]]:
        """Between two folders, only the smaller one's pictures need to be queries."""
        sides = ([one for one, files in pictures.items() if side in self._sides(files)] for side in (False, True))
        queries, among = sorted(sides, key=len)
        finder = Finder(self.library, self.folders, np.array(among, int))

        def matches(content: int) -> set[int]:
            with contextlib.suppress(PictureError):
                return {copy.file.content for copy in finder.copies(load(pictures[content][0].path, CHECK_SIDE))}
            return set()

        pool = ThreadPoolExecutor(usable_cores())
        try:
            for done, (content, found) in enumerate(zip(queries, pool.map(matches, queries), strict=True), 1):
                self.progress(Progress("Matching", done, len(queries)))
                yield from ((content, match) for match in found)
        finally:
            pool.shutdown(cancel_futures=True)


def _each_file_once(files: _Files) -> _Files:
    """As the disk has them now: a file that has changed or gone is left out, and with its keeper, a group."""
    present: dict[object, File] = {}
    for file in files:
        if identity := file.identity_now():
            present.setdefault(identity, file)
        elif not present:
            break
    return list(present.values())
