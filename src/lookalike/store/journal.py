"""The record of the files that were moved away."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lookalike.store.database import Database
from lookalike.store.records import to_path

_LOCK_NAME = "moves.lock"


class Moved(NamedTuple):
    id: int
    batch: int  # when that clearing began, in nanoseconds
    source: Path
    destination: Path | None  # None for the trash
    keeper: Path


class Entry(NamedTuple):
    id: int
    batch: int
    source: Path
    destination: Path | None  # None in a trash that does not tell
    keeper: Path
    digest: bytes
    trashed: bool

    @property
    def as_moved(self) -> Moved:
        return Moved(self.id, self.batch, self.source, None if self.trashed else self.destination, self.keeper)


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextlib.contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[bool]:
        """Whether we are the only one to move files now. SQLite's lock works everywhere, and ends with its process."""
        (path := self._database.directory / _LOCK_NAME).touch(0o600)
        with contextlib.closing(sqlite3.connect(path, timeout=0.2 * wait, isolation_level=None)) as lock:
            while not (is_ours := _took(lock)) and wait:
                continue  # in short waits, so that Ctrl-C works
            yield is_ours

    def entries(self, *, unsettled: bool = False) -> list[Entry]:
        """The oldest first."""
        sql = f"""SELECT id, batch, source, destination, keeper, digest, trashed FROM moves
            WHERE {"" if unsettled else "NOT"} unsettled ORDER BY id"""
        return [
            Entry(move, batch, to_path(source), destination and to_path(destination), to_path(keeper), digest, trashed)
            for move, batch, source, destination, keeper, digest, trashed in self._database.rows(sql)
        ]

    def begin(self, entries: Sequence[Entry]) -> list[Entry]:
        """Write them as unsettled, and return them with their ids. One whose id is 0 is new."""
        sql, written = "REPLACE INTO moves VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, 1)", []
        with self._database.writing_durably() as connection:
            for entry in entries:
                row = [os.fsencode(value) if isinstance(value, Path) else value for value in entry]
                written.append(entry._replace(id=connection.execute(sql, row).lastrowid or 0))
        return written

    def settle(self, entries: Sequence[Entry]) -> None:
        with self._database.writing() as connection:
            connection.executemany("UPDATE moves SET unsettled = 0 WHERE id = ?", [(entry.id,) for entry in entries])

    def erase(self, entry: Entry) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM moves WHERE id = ?", [entry.id])


def _took(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return False
    return True
