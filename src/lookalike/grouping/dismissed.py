"""Which files the user has set apart from each other, wherever those are now and however they are tagged."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lookalike.errors import UsageError
from lookalike.grouping.graph import Graph, connected, neighbors_in
from lookalike.methods.fingerprint import Fingerprint
from lookalike.pictures.formats import has_video_extension
from lookalike.pictures.read import digest_of_file, load
from lookalike.pictures.walk import stamp_of
from lookalike.store.catalogue import Catalogue
from lookalike.store.dismissals import Dismissals, Marked
from lookalike.store.records import File, picture_key


class Dismissal(NamedTuple):
    """Two files that are no duplicates. A path is None if the file cannot be found."""

    first: Path | None
    second: Path | None


class Dismissed:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._stored = Dismissals(catalogue.database)
        self._pairs = self._stored.pairs()
        self._pairs_with: dict[bytes | None, set[int]] = {}  # by digest, and by picture
        for number, pair in self._pairs.items():
            for key in filter(None, (key for mark in pair for key in mark[:2])):
                self._pairs_with.setdefault(key, set()).add(number)
        self._mark_of = functools.cache(self._indexed_mark)

    def are_apart(self, first: File, second: File) -> bool:
        return bool(self._pairs and self._between(self._mark_of(first), self._mark_of(second)))

    def divided(self, family: list[File], graph: Graph) -> list[list[File]]:
        """Into parts that hold no dismissed pair. Each file joins the first part that it may, and has an edge to."""
        marked = {
            file for file in family if self._pairs and not self._pairs_with.keys().isdisjoint(self._mark_of(file)[:2])
        }
        if not marked:
            return [family]
        parts: list[list[File]] = []
        for file in family:
            linked = {file.content, *graph.neighbors(file.content)}
            for part in parts:
                is_apart = file in marked and any(self.are_apart(file, other) for other in marked.intersection(part))
                if not is_apart and any(other.content in linked for other in part):
                    part.append(file)
                    break
            else:
                parts.append([file])
        return parts

    def has_pair(self, first: Path, second: Path) -> bool:
        """The same, for files that need not be indexed."""
        return bool(self._pairs and self._between(_mark(first), _mark(second)))

    def listed(self) -> list[Dismissal]:
        return [Dismissal(*self._paths(pair)) for pair in self._pairs.values()]

    def groups(self) -> dict[int, list[Path | None]]:
        """The files that dismissals connect, each such set by the number of its first pair."""
        return {min(numbers): paths for numbers, paths in self._connected()}

    def take_back_group(self, number: int) -> None:
        self._stored.remove(one for numbers, _ in self._connected() if number in numbers for one in numbers)

    def add(self, first: Path, others: Sequence[Path]) -> None:
        own, *theirs = map(_mark, (first, *others))
        if any(mark.path == own.path for mark in theirs):
            raise UsageError(f"{first} is named twice; name the other picture")
        self._stored.add((own, other) for other in theirs)

    def add_indexed(self, pairs: Iterable[tuple[File, File]]) -> None:
        """Without reading the files."""
        self._stored.add((self._mark_of(first), self._mark_of(second)) for first, second in pairs)

    def take_back(self, first: Path, others: Sequence[Path]) -> int:
        """With no others, all of the first's. A file that is gone is named by the path that it had."""

        def pairs_of(path: Path) -> set[int]:
            return {number for number, pair in self._pairs.items() if path in self._paths(pair)}

        numbers = pairs_of(first) & set().union(*map(pairs_of, others)) if others else pairs_of(first)
        if first.is_file():
            own = _mark(first)
            partners = map(_mark, filter(Path.is_file, others)) if others else [None]
            numbers.update(number for partner in partners for number in self._between(own, partner))
        self._stored.remove(numbers)
        return len(numbers)

    def _connected(self) -> Iterator[tuple[list[int], list[Path | None]]]:
        numbers: dict[Marked, list[int]] = {}
        for number, pair in self._pairs.items():
            for mark in pair:
                numbers.setdefault(mark, []).append(number)
        links = [(shared[0], other) for shared in numbers.values() for other in shared]
        for part in connected(neighbors_in(links)):
            yield part, list(dict.fromkeys(path for number in part for path in self._paths(self._pairs[number])))

    def _between(self, first: Marked, second: Marked | None) -> list[int]:
        numbers = self._pairs_with.get(first.digest, set()) | self._pairs_with.get(first.picture, set())
        return [
            number
            for number in numbers
            if any(
                _is(first, ours, theirs) and (second is None or _is(second, theirs, ours))
                for ours, theirs in itertools.permutations(self._pairs[number])
            )
        ]

    def _paths(self, pair: tuple[Marked, Marked]) -> list[Path | None]:
        """Where each file was, if it still is; or else where its bytes are now."""
        paths: list[Path | None] = []
        for mark in pair:
            found = [] if mark.path and mark.path.exists() else self._catalogue.paths_with_digest(mark.digest)
            paths.append(next((path for path in found if path not in paths), mark.path))
        return paths

    def _indexed_mark(self, file: File) -> Marked:
        fingerprint = self._catalogue.signatures(Fingerprint().key, [file.content]).get(file.content)
        return Marked(
            file.digest, fingerprint and picture_key(fingerprint, file.width, file.height), file.path, file.inode
        )


def _mark(path: Path) -> Marked:
    picture = None
    if not (has_video_extension(os.fsencode(path)) and path.is_file()):
        pixels, width, height, _ = load(path)
        picture = picture_key(Fingerprint().encode(pixels), width, height)
    return Marked(digest_of_file(path), picture, path, stamp_of(os.stat(path))[4])


def _is(file: Marked, marked: Marked, partner: Marked) -> bool:
    """Whether a file stands for the marked one. Of twins, it must be more like that one than like its partner."""
    if not _shows(file, marked):
        return False
    # Format 1 marked twins by their bytes alone, which meant every file with those bytes.
    return not _shows(file, partner) or marked == partner or _likeness(file, marked) > _likeness(file, partner)


def _shows(file: Marked, marked: Marked) -> bool:
    return file.digest == marked.digest or (bool(file.picture) and file.picture == marked.picture)


def _likeness(file: Marked, marked: Marked) -> tuple[bool, bool, int, bool]:
    parts = zip(*((one.path or Path()).parts[::-1] for one in (file, marked)), strict=False)
    same_end = sum(itertools.takewhile(bool, (ours == theirs for ours, theirs in parts)))
    return (
        file.path == marked.path,
        bool(file.inode) and file.inode == marked.inode,
        same_end,
        file.digest == marked.digest,
    )
