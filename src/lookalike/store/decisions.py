"""What the user decided: pairs that are not duplicates, and files that were moved away."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lookalike.store.database import Database
from lookalike.store.records import to_path


class Moved(NamedTuple):
    id: int
    batch: int  # when that clearing began, in nanoseconds
    source: Path
    destination: Path | None  # None for the trash
    keeper: Path


class Decisions:
    def __init__(self, database: Database) -> None:
        self.database = database

    def dismiss(self, pairs: Iterable[tuple[bytes, bytes]]) -> None:
        """By digest, so that a decision follows its pictures wherever they go."""
        with self.database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO dismissals VALUES (?, ?)", map(sorted, pairs))

    def dismissed(self) -> dict[bytes, set[bytes]]:
        """For each digest, those that it is no duplicate of."""
        partners: dict[bytes, set[bytes]] = {}
        for first, second in self.database.rows("SELECT first, second FROM dismissals"):
            partners.setdefault(first, set()).add(second)
            partners.setdefault(second, set()).add(first)
        return partners

    def record_move(self, batch: int, source: Path, destination: Path | None, keeper: Path, digest: bytes) -> int:
        row = [batch, os.fsencode(source), destination and os.fsencode(destination), os.fsencode(keeper), digest]
        with self.database.writing() as connection:
            return connection.execute("INSERT INTO moves VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def erase_move(self, move: int) -> None:
        with self.database.writing() as connection:
            connection.execute("DELETE FROM moves WHERE id = ?", [move])

    def moves(self) -> list[Moved]:
        """The oldest first."""
        rows = self.database.rows("SELECT id, batch, source, destination, keeper FROM moves ORDER BY id")
        return [
            Moved(move, batch, to_path(source), to_path(destination) if destination else None, to_path(keeper))
            for move, batch, source, destination, keeper in rows
        ]
