"""The stored graph of pairs, and what was read from files to make it. All of it goes by content."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lookalike.arrays import Ints
from lookalike.store.database import Database
from lookalike.store.records import IN_LIST, as_list

TABLES = ("pairs", "inspections", "searched")
PROPOSED = "proposed"  # by a search for edits; it is tested once both of its pictures are selected


class PairRow(NamedTuple):
    first: int  # a content; the lower one, except at `edited`, where it is the one that shows more
    second: int
    test: str  # the level whose test was made, or PROPOSED; a pair may have had several
    sameness: int
    poorer: int | None
    score: float
    relation: str

    @property
    def pair(self) -> tuple[int, int]:
        return min(self.first, self.second), max(self.first, self.second)


class StoredGraph:
    def __init__(self, database: Database, version: str) -> None:
        """What another version of the tests has stored is dropped."""
        self._database = database
        if database.value("SELECT value FROM settings WHERE name = 'graph'") != version:
            with database.writing() as connection:
                for table in TABLES:
                    connection.execute(f"DELETE FROM {table}")
                connection.execute("REPLACE INTO settings VALUES ('graph', ?)", [version])

    def pairs(self, test: str, contents: Ints, *, ends: int = 2) -> list[PairRow]:
        """Those with at least so many ends among the contents, whatever their verdict."""
        rows = self._database.rows("SELECT * FROM pairs WHERE test = ?", [test])
        both = np.array([row[:2] for row in rows], int).reshape(-1, 2)
        return [PairRow(*rows[at]) for at in np.flatnonzero(np.isin(both, contents).sum(axis=1) >= ends)]

    def add_pairs(self, rows: Sequence[PairRow], searched: Sequence[tuple[int, int]] = ()) -> None:
        """With the contents whose search gave them, each with the newest keypoints that it could see."""
        with self._database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            connection.executemany("REPLACE INTO searched VALUES (?, ?)", searched)

    def searched(self) -> dict[int, int]:
        return dict(self._database.rows("SELECT * FROM searched"))

    def inspections(self, contents: Iterable[int]) -> dict[int, tuple[bytes, str]]:
        rows = self._database.rows(f"SELECT * FROM inspections WHERE content {IN_LIST}", [as_list(contents)])
        return {content: (sketches, findings) for content, sketches, findings in rows}

    def add_inspections(self, rows: Sequence[tuple[int, bytes, str]]) -> None:
        with self._database.writing() as connection:
            connection.executemany("REPLACE INTO inspections VALUES (?, ?, ?)", rows)
