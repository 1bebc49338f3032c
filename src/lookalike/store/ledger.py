"""Changes to the catalogue: what an update saw on disk, and what its workers found."""

import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from lookalike.arrays import Ints
from lookalike.pictures.walk import Stamp, as_directory
from lookalike.store.database import Database
from lookalike.store.records import Folders, Job, Outcome, State, within

_STAMP = "files.size, modified, changed, device, inode"
_JOBS = f"""SELECT files.id, path, name, content, {_STAMP}
    FROM files CROSS JOIN directories ON directories.id = files.directory"""
_PAGE = 2000

# name, size, modified, changed, state, id, content, gone_at; a plain tuple, as there are millions
Known = tuple[bytes, int, int, int, int, int, int | None, int | None]


class Changes:
    """Differences between the disk and the catalogue, gathered for one transaction."""

    def __init__(self) -> None:
        self.directories: list[tuple[bytes, str | None]] = []  # each with its problem
        self.waiting: list[tuple[bytes, bytes, int, int, int, int, int]] = []  # directory, name and stamp
        self.missing: list[tuple[int | None, int]] = []  # gone_at and id
        self.returned: list[tuple[int]] = []

    def __len__(self) -> int:
        return len(self.directories) + len(self.waiting) + len(self.missing) + len(self.returned)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set_root(self, root: Path, excludes: Sequence[str]) -> None:
        with self._database.writing() as connection:
            connection.execute("REPLACE INTO roots VALUES (?, ?)", [as_directory(root), json.dumps(excludes)])

    def directories(self, folders: Folders) -> dict[bytes, tuple[int, str | None]]:
        inside, bounds = within(folders)
        rows = self._database.rows(f"SELECT path, id, problem FROM directories WHERE {inside}", bounds)
        return {path: (directory, problem) for path, directory, problem in rows}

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
                SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, 0 FROM directories WHERE path = ?1
                ON CONFLICT (directory, name) DO UPDATE SET
                    size = ?3, modified = ?4, changed = ?5, device = ?6, inode = ?7, state = 0, problem = NULL,
                    content = CASE WHEN gone_at IS NULL THEN content END, gone_at = NULL""",
                changes.waiting,
            )
            # A file that was not indexed under its stamp loses the stamp, so it is read when it returns.
            connection.executemany(
                """UPDATE files SET gone_at = ?, state = 5, problem = NULL,
                changed = CASE WHEN state IN (1, 5) THEN changed ELSE -1 END WHERE id = ?""",
                changes.missing,
            )
            connection.executemany("UPDATE files SET state = 1, gone_at = NULL WHERE id = ?", changes.returned)
            connection.execute("DELETE FROM files WHERE state != 1 AND state = 5 AND content IS NULL")

    def missing_digests(self) -> dict[Stamp, bytes]:
        """What each missing file held, by its stamp: a renamed folder's files still have theirs."""
        sql = f"""SELECT {_STAMP}, digest FROM files JOIN contents ON contents.id = content
            WHERE state != 1 AND state = 5 AND inode != 0"""
        return {row[:5]: row[5] for row in self._database.rows(sql)}

    def count_waiting(self, folders: Folders, *, familiar: bool = False) -> int:
        condition, bounds = _waiting(folders, familiar)
        return int(self._database.value(f"SELECT count(*) FROM ({_JOBS} WHERE {condition})", bounds))

    def waiting(self, folders: Folders, *, familiar: bool = False) -> Iterator[Job]:
        """The files still to be read; with `familiar`, only those as large as some known picture."""
        condition, bounds = _waiting(folders, familiar)
        sql, last = f"{_JOBS} WHERE {condition} AND files.id > ? ORDER BY files.id LIMIT {_PAGE}", 0
        while page := self._database.rows(sql, [*bounds, last]):
            yield from (Job(row[0], row[1] + row[2], row[4:], row[3]) for row in page)
            last = page[-1][0]

    def holders(self, contents: Ints, folders: Folders) -> Iterator[Job]:
        """One indexed file for each of the contents."""
        inside, bounds = within(folders)
        sql = f"{_JOBS} WHERE state = 1 AND content IN (SELECT value FROM json_each(?)) AND {inside} GROUP BY content"
        for start in range(0, len(contents), _PAGE):
            page = self._database.rows(sql, [json.dumps(contents[start : start + _PAGE].tolist()), *bounds])
            yield from (Job(row[0], row[1] + row[2], row[4:], row[3]) for row in page)

    def record(self, results: Sequence[tuple[Job, Outcome]], keys: Sequence[str]) -> list[int | None]:
        """Store what was found, and return each file's content. A digest alone counts only if it is known."""
        with self._database.writing() as connection:
            execute, find = connection.execute, "SELECT id FROM contents WHERE digest = ?"
            connection.executemany("INSERT OR IGNORE INTO kinds (key) VALUES (?)", [(key,) for key in keys])
            kinds = [self._database.value("SELECT id FROM kinds WHERE key = ?", [key]) for key in keys]
            serial = max(time.time_ns() // 1000, self._database.value("SELECT max(id) FROM signatures") or 0)
            contents, files, signatures = [], [], []
            for job, (state, problem, digest, facts, data) in results:
                (content,) = execute(find, [digest]).fetchone() or [None]
                if content is None and facts:
                    content = execute("INSERT INTO contents VALUES (NULL, ?, ?, ?, ?, ?)", [digest, *facts]).lastrowid
                contents.append(content)
                if content or state != State.INDEXED:
                    files.append((int(state), content, problem, job.id, *job.stamp[:3]))
                for kind, signature in zip(kinds, data, strict=False):
                    signatures.append((serial := serial + 1, kind, content, signature))
            connection.executemany("INSERT OR IGNORE INTO signatures VALUES (?, ?, ?, ?)", signatures)
            # The stamp guards against another indexer that has seen a newer file in the meantime.
            connection.executemany(
                """UPDATE files SET state = ?, content = coalesce(?, content), problem = ?
                WHERE id = ? AND size = ? AND modified = ? AND changed = ? AND state != 5""",
                files,
            )
        return contents


def _waiting(folders: Folders, familiar: bool) -> tuple[str, list[bytes]]:
    inside, bounds = within(folders)
    known_size = " AND EXISTS (SELECT 1 FROM contents WHERE contents.size = files.size)" if familiar else ""
    return f"state != 1 AND state = 0 AND {inside}{known_size}", bounds
