"""The pairs of related pictures among a selection. Groups, pairs and missing files are all read from this."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, TypeAlias

from lookalike.matching.inspection import Inspection
from lookalike.matching.sameness import DIFFERENT, EQUAL, Sameness, Verdict
from lookalike.pictures.gallery import Pictured
from lookalike.store.graph import PairRow
from lookalike.store.records import File

Level: TypeAlias = Literal["exact", "same", "edited", "similar"]  # each takes in those before it
LEVELS: tuple[Level, ...] = ("exact", "same", "edited", "similar")


@dataclasses.dataclass(frozen=True)
class Pair(Pictured):
    """Two related files. `relation` says how the second relates to the first."""

    first: Path
    second: Path
    level: Level  # the narrowest that has them
    score: float  # from 0 to 1; 1 at the levels `exact` and `same`
    relation: str

    def tiles(self) -> Iterable[tuple[Path, str]]:
        return (self.first, f"{self.level}, {self.score:.2f}"), (self.second, self.relation)


class Graph:
    def __init__(
        self, files: dict[int, list[File]], rows: Iterable[PairRow], inspections: dict[int, Inspection]
    ) -> None:
        """`files` has those of each content that is in a pair, or that several files hold."""
        self.files, self.inspections = files, inspections
        self._edges: dict[int, dict[int, PairRow]] = {content: {} for content in files}
        for row in sorted(rows, key=lambda row: row.sameness):  # so the closest verdict on a pair stays
            if row.sameness and row.first in files and row.second in files:
                self._edges[row.first][row.second] = self._edges[row.second][row.first] = row
        self.held_by = functools.cache(self._held_by)

    def neighbors(self, content: int) -> Iterable[int]:
        return self._edges[content]

    def verdict(self, first: int, second: int) -> Verdict:
        """What is made from a copy is made from its source too. Any other pair without an edge is `DIFFERENT`."""
        direct = self._direct(first, second)
        if not direct.first_holds_second and second in self.held_by(first):
            return Verdict(Sameness.RENDITION, 1)
        return Verdict(Sameness.RENDITION, 0) if direct == DIFFERENT and first in self.held_by(second) else direct

    def families(self) -> Iterator[list[File]]:
        """The sets of files that edges connect, each in an order in which every file has an edge to an earlier one."""
        return ([file for content in part for file in self.files[content]] for part in connected(self._edges))

    def edges(self) -> Iterator[PairRow]:
        return (row for content, rows in self._edges.items() for row in rows.values() if row.first == content)

    def pairs(self) -> Iterator[tuple[File, File, Pair]]:
        for files in self.files.values():
            # Files with the same bytes pair with the first of them, or a thousand would make half a million pairs.
            for twin in files[1:]:
                yield files[0], twin, Pair(files[0].path, twin.path, "exact", 1.0, "same bytes")
        for row in self.edges():
            level = next(level for level in LEVELS if level == row.test)
            for first, second in itertools.product(self.files[row.first], self.files[row.second]):
                yield first, second, Pair(first.path, second.path, level, row.score, row.relation)

    def _direct(self, first: int, second: int) -> Verdict:
        if not (row := self._edges[first].get(second)):
            return EQUAL if first == second else DIFFERENT
        verdict = Verdict(Sameness(row.sameness), row.poorer)
        return verdict if row.first == first else verdict.swapped()

    def _held_by(self, content: int) -> set[int]:
        """The contents whose picture this one holds, itself among them."""
        held, waiting = {content}, [content]
        for source in waiting:  # which grows meanwhile
            further = [
                one for one in self._edges[source] if one not in held and self._direct(source, one).first_holds_second
            ]
            held.update(further)
            waiting += further
        return held


def neighbors_in(pairs: Iterable[tuple[int, int] | PairRow]) -> dict[int, set[int]]:
    neighbors: dict[int, set[int]] = {}
    for pair in pairs:
        neighbors.setdefault(pair[0], set()).add(pair[1])
        neighbors.setdefault(pair[1], set()).add(pair[0])
    return neighbors


def connected(neighbors: Mapping[int, Iterable[int]]) -> Iterator[list[int]]:
    seen: set[int] = set()
    for start in sorted(neighbors):
        if start not in seen:
            seen.add(start)
            part = [start]
            for node in part:  # which grows meanwhile
                further = [one for one in neighbors[node] if one not in seen]
                seen.update(further)
                part += further
            yield part
