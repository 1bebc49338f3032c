"""Families: the sets of files that are connected by being the same picture, or edits of each other."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeAlias

import numpy as np

from lookalike.errors import PictureError
from lookalike.grouping.candidates import Neighbors
from lookalike.grouping.verdicts import Verdicts
from lookalike.machine import usable_cores
from lookalike.matching.finder import CHECK_SIDE, Finder
from lookalike.matching.sameness import DIFFERENT
from lookalike.methods.fingerprint import Fingerprint
from lookalike.pictures.read import load
from lookalike.progress import OnProgress, Progress
from lookalike.ranking.cache import SearchCache
from lookalike.store.records import File, each_file_once
from lookalike.store.selection import SelectedFiles

Level: TypeAlias = Literal["exact", "same", "edited"]
_Holders = dict[int, list[File]]  # the files with each content


@dataclasses.dataclass
class Families:
    cache: SearchCache
    selected: SelectedFiles
    verdicts: Verdicts
    progress: OnProgress
    side_of: Callable[[File], bool] | None = None  # if only edits from one side to the other are wanted

    def at(self, level: Level) -> Iterator[list[File]]:
        repeated = self.selected.repeated_contents().tolist()
        if level == "exact":
            return iter(self._holders(repeated).values())
        neighbors = Neighbors(self.cache.matrix(Fingerprint(), self.selected).rows())
        crowded = neighbors.crowded(lambda done, total: self.progress(Progress("Sifting", done, total)))
        partners: dict[int, list[int]] = {}
        for first, second in self._edited_pairs() if level == "edited" else ():
            self.verdicts.edited.add(frozenset((first, second)))
            partners.setdefault(first, []).append(second)
            partners.setdefault(second, []).append(first)
        holders = self._holders([*crowded, *repeated, *partners])
        return self._connected(holders, lambda content: [*neighbors.of(content), *partners.get(content, ())])

    def _connected(self, unplaced: _Holders, candidates: Callable[[int], list[int]]) -> Iterator[list[File]]:
        # From the likeliest original, whose verdicts the choice of the keeper will need anyway.
        order = sorted(
            unplaced, key=lambda one: (-unplaced[one][0].width * unplaced[one][0].height, -unplaced[one][0].size)
        )
        for start in order:
            self.progress(Progress("Comparing", len(order) - len(unplaced), len(order)))
            members = [unplaced.pop(start)] if start in unplaced else []
            for first, *_ in members:  # which grows meanwhile
                for other in candidates(first.content) if unplaced else ():
                    if other in unplaced and self.verdicts.on(first, unplaced[other][0]) != DIFFERENT:
                        members.append(unplaced.pop(other))
            yield [file for files in members for file in files]
        self.progress(Progress("Comparing", len(order), len(order)))

    def _holders(self, contents: Sequence[int]) -> _Holders:
        paths = self.selected.paths_with(contents)
        return {content: present for content, files in paths.items() if (present := _as_on_disk(files))}

    def _edited_pairs(self) -> Iterator[tuple[int, int]]:
        """Between two sides, only the smaller one's pictures need to be queries."""
        holders = self.selected.files_with(self.selected.contents)
        sides = (
            [one for one, files in holders.items() if not self.side_of or side in map(self.side_of, files)]
            for side in (False, True)
        )
        queries, among = sorted(sides, key=len)
        finder = Finder(self.cache, self.selected, np.array(among, int))

        def matches(content: int) -> set[int]:
            with contextlib.suppress(PictureError):
                return {copy.file.content for copy in finder.copies(load(holders[content][0].path, CHECK_SIDE))}
            return set()

        pool = ThreadPoolExecutor(usable_cores())
        try:
            for done, (content, found) in enumerate(zip(queries, pool.map(matches, queries), strict=True), 1):
                self.progress(Progress("Matching", done, len(queries)))
                yield from ((content, match) for match in found - {content})
        finally:
            pool.shutdown(cancel_futures=True)


def _as_on_disk(files: Iterable[File]) -> list[File]:
    """Without those that have changed or gone, and each once, by a path with no link in it if it has one."""
    present = [file._replace(device=now[1], inode=max(0, now[2])) for file in files if (now := file.identity_now())]
    return each_file_once(sorted(present, key=lambda file: os.path.realpath(file.path) != str(file.path)))
