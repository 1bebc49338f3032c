"""Findings about related pictures: duplicates, one picture under two labels, and leaks between parts."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lookalike.audit.data_set import DataSet
from lookalike.audit.finding import Finding
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import LEVELS, Graph, Level, connected
from lookalike.store.records import File

_IN_WORDS = {
    "exact": "the same bytes as",
    "same": "the same picture as",
    "edited": "the same exposure as",
    "similar": "a similar shot to",
}
_CERTAINTY = {"exact": 1, "same": 1, "edited": 0.95, "similar": 0.75}
_THROUGH_OTHERS = 0.6
_DUPLICATE = 0.5  # a copy wastes room, but misleads less than any other fault


class Link(NamedTuple):
    certainty: float
    words: str


class Relations:
    """The graph of pairs at one level, between a data set's paths. Files are known by their position."""

    def __init__(self, files: Sequence[File], graph: Graph, level: Level, dismissed: Dismissed) -> None:
        self._files = files
        self._links: dict[int, dict[int, Link]] = {}
        holders: dict[int, list[int]] = {}
        for at, file in enumerate(files):
            holders.setdefault(file.content, []).append(at)
        pairs = [(first, twin, "exact", 1.0) for first, *twins in holders.values() for twin in twins]
        pairs += (
            (holders[row.first][0], holders[row.second][0], row.test, row.score)
            for row in graph.edges()
            if row.first in holders and row.second in holders and row.test in LEVELS[: LEVELS.index(level) + 1]
        )
        for first, second, test, score in pairs:
            if not dismissed.are_apart(files[first], files[second]):
                link = Link(_CERTAINTY[test] * score, _IN_WORDS[test])
                self._links.setdefault(first, {})[second] = self._links.setdefault(second, {})[first] = link

    def sets(self) -> Iterator[list[int]]:
        return connected(self._links)

    def across(
        self, side_of: Mapping[Path, object], home: Callable[[list[File]], File]
    ) -> Iterator[tuple[Path, Link, Path]]:
        """In each set, the files that are not on its `home`'s side, each with its closest relative on another."""
        for members in self.sets():
            sides = {at: side_of[path] for at in members if (path := self._files[at].path) in side_of}
            if len(set(sides.values())) > 1:
                first = home([self._files[at] for at in sides]).path
                for at in (at for at in sides if sides[at] != side_of[first]):
                    beyond = [
                        (link, self._files[one].path)
                        for one, link in self._links[at].items()
                        if sides.get(one, sides[at]) != sides[at]
                    ]
                    at_home = [pair for pair in beyond if side_of[pair[1]] == side_of[first]]
                    link, other = max(
                        at_home or beyond, default=(Link(_THROUGH_OTHERS, "linked through others to"), first)
                    )
                    yield self._files[at].path, link, other


def duplicates(data: DataSet, relations: Relations) -> Iterator[Finding]:
    def largest(files: list[File]) -> File:
        return max(files, key=lambda file: (file.width * file.height, file.size, -len(file.path.name)))

    for path, link, other in relations.across({file.path: file.path for file in data.files}, largest):
        yield Finding(path, "duplicate", _DUPLICATE * link.certainty, f"{link.words} {other.name}", other)


def conflicts(data: DataSet, relations: Relations) -> Iterator[Finding]:
    def commonest(files: list[File]) -> File:
        counts = Counter(data.label_of[file.path] for file in files)
        return max(files, key=lambda file: counts[data.label_of[file.path]])

    for path, link, other in relations.across(data.label_of, commonest):
        detail = f"labeled {data.label_of[path]}, but {link.words} one labeled {data.label_of[other]}"
        yield Finding(path, "conflict", link.certainty, detail, other)


def leaks(data: DataSet, relations: Relations) -> Iterator[Finding]:
    parts = data.parts_by_seniority()

    def earliest(files: list[File]) -> File:
        return min(files, key=lambda file: parts.index(data.part_of[file.path]))

    for path, link, other in relations.across(data.part_of, earliest):
        detail = f"in {data.part_of[path]}, but {link.words} one in {data.part_of[other]}"
        yield Finding(path, "leak", link.certainty, detail, other)
