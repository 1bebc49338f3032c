"""What a person has decided in the page: about the files of a review, and about long work."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from lookalike.store.database import Database
from lookalike.store.records import File

# To `overrule` is to clear a file that is held.
Action: TypeAlias = Literal["keeper", "keep", "clear", "overrule"]


class Decision(NamedTuple):
    action: Action
    keeper: bytes  # the digest of the keeper that the person saw


class Decisions:
    """Those at one level, as they are stored now. A file is known by its bytes, and its path or inode."""

    def __init__(self, database: Database, level: str) -> None:
        self._database, self._level = database, level
        self._rows: dict[tuple[bytes, bytes | int], tuple[int, Decision]] = {}
        sql = "SELECT rowid, path, inode, digest, action, keeper FROM decisions WHERE level = ?"
        for row, path, inode, digest, *decision in database.rows(sql, [level]):
            self._rows |= dict.fromkeys([(digest, path), (digest, inode or path)], (row, Decision(*decision)))

    def of(self, file: File) -> Decision | None:
        return next((decision for _, decision in self._rows_of(file)), None)

    def store(self, decisions: Mapping[File, Decision | None]) -> None:
        """None takes a decision back."""
        old = [(row,) for file in decisions for row, _ in self._rows_of(file)]
        new = [
            (self._level, os.fsencode(file.path), file.inode, file.digest, *one)
            for file, one in decisions.items()
            if one
        ]
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM decisions WHERE rowid = ?", old)
            connection.executemany("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)", new)

    def _rows_of(self, file: File) -> list[tuple[int, Decision]]:
        keys = (file.digest, os.fsencode(file.path)), (file.digest, file.inode)
        return [self._rows[key] for key in keys if key in self._rows]


class Consent:
    """The methods whose download and first pass need no more asking."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __contains__(self, method: str) -> bool:
        return bool(self._database.value("SELECT value FROM settings WHERE name = ?", [f"consent {method}"]))

    def set(self, methods: Iterable[str], *, is_given: bool) -> None:
        with self._database.writing() as connection:
            connection.executemany(
                "REPLACE INTO settings VALUES (?, ?)", [(f"consent {one}", is_given) for one in methods]
            )
