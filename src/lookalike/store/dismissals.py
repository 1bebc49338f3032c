"""The pairs of files that the user marked as not duplicates."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lookalike.store.database import Database
from lookalike.store.records import to_path


class Marked(NamedTuple):
    """A file, as it was when it was marked. A mark from format 1 may have only the digest."""

    digest: bytes
    picture: bytes | None
    path: Path | None
    inode: int | None


MarkedPairs = dict[int, tuple[Marked, Marked]]  # by number


class Dismissals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pairs(self) -> MarkedPairs:
        rows = self._database.rows(
            "SELECT pair, digest, picture, path, inode FROM dismissed_files ORDER BY pair, rowid"
        )
        marks = [Marked(digest, picture, path and to_path(path), inode) for _, digest, picture, path, inode in rows]
        return {row[0]: (first, second) for row, first, second in zip(rows[::2], marks[::2], marks[1::2], strict=True)}

    def add(self, pairs: Iterable[tuple[Marked, Marked]]) -> None:
        with self._database.writing() as connection:
            known = self.pairs()
            numbers, had = itertools.count(max(known, default=0) + 1), set(map(frozenset, known.values()))
            rows = [
                (number, digest, picture, path and os.fsencode(path), inode)
                for pair, number in zip((pair for pair in pairs if frozenset(pair) not in had), numbers, strict=False)
                for digest, picture, path, inode in pair
            ]
            connection.executemany("INSERT INTO dismissed_files VALUES (?, ?, ?, ?, ?)", rows)

    def remove(self, numbers: Iterable[int]) -> None:
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM dismissed_files WHERE pair = ?", [(number,) for number in numbers])
