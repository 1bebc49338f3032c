"""Changes to the catalogue: what an update saw on disk, and what its workers found."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lookalike.arrays import Ints
from lookalike.pictures.walk import Stamp, as_directory
from lookalike.store.catalogue import FILES_IN_DIRECTORIES
from lookalike.store.database import Database
from lookalike.store.records import IN_LIST, IS_INDEXED, Job, Outcome, State, as_list, in_state
from lookalike.store.retention import drop_orphans
from lookalike.store.selection import SelectedFiles

_STAMP = "files.size, modified, changed, device, inode"
_JOBS = f"SELECT files.id, path, name, content, {_STAMP} FROM {FILES_IN_DIRECTORIES}"
_PAGE = 2000

# name, size, modified, changed, state, id, content, gone_at; a plain tuple, as there are millions
Known = tuple[bytes, int, int, int, int, int, int | None, int | None]


class Changes:
    """Differences between the disk and the catalogue, gathered for one transaction."""

    def __init__(self) -> None:
        self.directories: list[tuple[bytes, str | None]] = []  # each with its problem
        self.unread: list[tuple[bytes, bytes, int, int, int, int, int, int]] = []  # directory, name, stamp and state
        self.missing: list[tuple[int | None, int]] = []  # gone_at and id
        self.returned: list[tuple[int]] = []

    def __len__(self) -> int:
        return len(self.directories) + len(self.unread) + len(self.missing) + len(self.returned)


class CatalogueWriter:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set_roots(self, excludes: Mapping[Path, Sequence[str]]) -> None:
        rows = [(as_directory(root), json.dumps(patterns)) for root, patterns in excludes.items()]
        if rows:
            with self._database.writing() as connection:
                connection.executemany("REPLACE INTO roots VALUES (?, ?)", rows)

    def files_in(self, directory: int) -> Iterator[Known]:
        sql = f"""SELECT name, size, modified, changed, state, id, content, gone_at FROM files
            WHERE directory = ? AND name > ? ORDER BY name LIMIT {_PAGE}"""
        page = self._database.rows(sql, [directory, b""])
        while page:
            yield from page
            page = self._database.rows(sql, [directory, page[-1][0]]) if len(page) == _PAGE else []

    def apply(self, changes: Changes) -> None:
        with self._database.writing() as connection:
            connection.executemany(
                "INSERT INTO directories (path, problem) VALUES (?, ?)"
                " ON CONFLICT (path) DO UPDATE SET problem = excluded.problem",
                changes.directories,
            )
            connection.executemany(
                """INSERT INTO files (directory, name, size, modified, changed, device, inode, state)
                SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM directories WHERE path = ?1
                ON CONFLICT (directory, name) DO UPDATE SET
                    size = ?3, modified = ?4, changed = ?5, device = ?6, inode = ?7, state = ?8, problem = NULL,
                    content = CASE WHEN gone_at IS NULL THEN content END, gone_at = NULL""",
                changes.unread,
            )
            # A file that was not indexed under its stamp loses the stamp, so it is read when it returns.
            connection.executemany(
                f"""UPDATE files SET gone_at = ?, state = {State.MISSING}, problem = NULL,
                changed = CASE WHEN state IN ({State.INDEXED}, {State.MISSING}) THEN changed ELSE -1 END
                WHERE id = ?""",
                changes.missing,
            )
            connection.executemany(f"UPDATE files SET {IS_INDEXED}, gone_at = NULL WHERE id = ?", changes.returned)
            connection.execute(f"DELETE FROM files WHERE {in_state(State.MISSING)} AND content IS NULL")

    def forget_problems(self, selected: SelectedFiles) -> None:
        """So that every skipped file, and every picture on which a method failed, is tried again."""
        place, parameters = selected.place(scanning=True)
        with self._database.writing() as connection:
            connection.execute(
                f"UPDATE files SET state = {State.WAITING} WHERE {in_state(State.SKIPPED)} AND {place}", parameters
            )
            connection.execute(f"DELETE FROM failures WHERE content {IN_LIST}", [as_list(selected.contents)])

    def unchecked(self) -> Ints:
        return self._database.integers("content", "FROM unchecked")

    def settle_unchecked(self, was_misread: Mapping[int, bool]) -> None:
        """A misread content is dropped, so that its files get a new one."""
        misread = [as_list(content for content in was_misread if was_misread[content])]
        with self._database.writing() as connection:
            connection.execute(f"DELETE FROM unchecked WHERE content {IN_LIST}", [as_list(was_misread)])
            if any(was_misread.values()):
                waiting = f"CASE state WHEN {State.INDEXED} THEN {State.WAITING} ELSE state END"
                connection.execute(
                    f"UPDATE files SET state = {waiting}, content = NULL WHERE content {IN_LIST}", misread
                )
                connection.execute(f"DELETE FROM files WHERE {in_state(State.MISSING)} AND content IS NULL")
                connection.execute(f"DELETE FROM contents WHERE id {IN_LIST}", misread)
                drop_orphans(connection)

    def missing_digests(self) -> dict[Stamp, bytes]:
        """What each missing file held, by its stamp: a renamed folder's files still have theirs."""
        sql = f"""SELECT {_STAMP}, digest FROM files JOIN contents ON contents.id = content
            WHERE {in_state(State.MISSING)} AND inode != 0"""
        return {row[:5]: row[5] for row in self._database.rows(sql)}

    def count_waiting(self, selected: SelectedFiles, *, familiar: bool = False) -> int:
        condition, parameters = _waiting(selected, familiar)
        return int(self._database.value(f"SELECT count(*) FROM files WHERE {condition}", parameters))

    def waiting(self, selected: SelectedFiles, *, familiar: bool = False) -> Iterator[Job]:
        """The files still to be read; with `familiar`, only those as large as some known picture."""
        condition, parameters = _waiting(selected, familiar)
        sql, last = f"{_JOBS} WHERE {condition} AND files.id > ? ORDER BY files.id LIMIT {_PAGE}", 0
        while page := self._database.rows(sql, [*parameters, last]):
            yield from (Job(row[0], row[1] + row[2], row[4:], row[3]) for row in page)
            last = page[-1][0]

    def record(self, results: Sequence[tuple[Job, Outcome]], keys: Sequence[str]) -> list[int | None]:
        """Store what was found, and return each file's content. A digest alone counts only if it is known."""
        with self._database.writing() as connection:
            contents = [_content_of(connection, outcome) for _, outcome in results]
            _store_descriptions(connection, zip(contents, (outcome for _, outcome in results), strict=True), keys)
            # The stamp guards against another indexer that has seen a newer file in the meantime.
            connection.executemany(
                f"""UPDATE files SET state = ?, content = coalesce(?, content), problem = ?
                WHERE id = ? AND size = ? AND modified = ? AND changed = ? AND state != {State.MISSING}""",
                [
                    (int(outcome.state), content, outcome.problem, job.id, *job.stamp[:3])
                    for (job, outcome), content in zip(results, contents, strict=True)
                    if content or outcome.state != State.INDEXED
                ],
            )
        return contents

    def record_descriptions(self, results: Sequence[tuple[Job, Outcome]], keys: Sequence[str]) -> None:
        """For files that are indexed already, and stay so whatever became of them."""
        with self._database.writing() as connection:
            described = []
            for job, outcome in results:
                if outcome.state == State.SKIPPED and outcome.problem:  # at the size that these methods need
                    described.append((job.content, outcome._replace(signatures=[outcome.problem] * len(keys))))
                elif _content_of(connection, outcome._replace(header=None)) == job.content:
                    described.append((job.content, outcome))
            _store_descriptions(connection, described, keys)


def _content_of(connection: sqlite3.Connection, outcome: Outcome) -> int | None:
    if known := connection.execute("SELECT id FROM contents WHERE digest = ?", [outcome.digest]).fetchone():
        return int(known[0])
    if outcome.header:
        sql = "INSERT INTO contents VALUES (NULL, ?, ?, ?, ?, ?)"
        return connection.execute(sql, [outcome.digest, *outcome.header]).lastrowid
    return None


def _store_descriptions(
    connection: sqlite3.Connection, outcomes: Iterable[tuple[int | None, Outcome]], keys: Sequence[str]
) -> None:
    connection.executemany("INSERT OR IGNORE INTO kinds (key) VALUES (?)", [(key,) for key in keys])
    kinds = [connection.execute("SELECT id FROM kinds WHERE key = ?", [key]).fetchone()[0] for key in keys]
    serial = max(time.time_ns() // 1000, connection.execute("SELECT max(id) FROM signatures").fetchone()[0] or 0)
    facts, signatures, failures = [], [], []
    for content, outcome in outcomes:
        if outcome.facts:
            facts.append((content, *outcome.facts))
        for kind, signature in zip(kinds, outcome.signatures, strict=False):
            if isinstance(signature, str):
                failures.append((kind, content, signature))
            else:
                signatures.append((serial := serial + 1, kind, content, signature))
    connection.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", facts)
    connection.executemany("INSERT OR IGNORE INTO signatures VALUES (?, ?, ?, ?)", signatures)
    connection.executemany("REPLACE INTO failures VALUES (?, ?, ?)", failures)


def _waiting(selected: SelectedFiles, familiar: bool) -> tuple[str, list[object]]:
    place, parameters = selected.place(scanning=True)
    known_size = " AND EXISTS (SELECT 1 FROM contents WHERE contents.size = files.size)" if familiar else ""
    return f"{in_state(State.WAITING)} AND {place}{known_size}", parameters
