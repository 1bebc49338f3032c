"""Thumbnails, in a database of their own, so that storing one never disturbs a search. It may be deleted."""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

FILE_NAME = "thumbnails.sqlite"
MOST_BYTES = 500_000_000  # some 20,000
_DAY = 24 * 3600
_SET_UP = """PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS thumbnails (digest BLOB, side INTEGER, used INTEGER, jpeg BLOB, UNIQUE (digest, side));
    CREATE INDEX IF NOT EXISTS thumbnails_by_use ON thumbnails (used)"""
_SIZE = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_OLDEST = "SELECT rowid FROM thumbnails ORDER BY used LIMIT 1 + (SELECT count(*) FROM thumbnails) / 20"


class Thumbnails:
    def __init__(self, directory: Path) -> None:
        self._path = directory / FILE_NAME

    def get(self, digest: bytes, side: int, make: Callable[[], bytes]) -> bytes:
        """Past the bound, those that were not seen for the longest go."""
        today, key = int(time.time()) // _DAY, (digest, side)
        with self._opened() as cache:
            for row, used, jpeg in cache.execute(
                "SELECT rowid, used, jpeg FROM thumbnails WHERE digest = ? AND side = ?", key
            ).fetchall():
                if used != today:
                    cache.execute("UPDATE thumbnails SET used = ? WHERE rowid = ?", [today, row])
                return bytes(jpeg)
        made = make()
        with self._opened() as cache:
            cache.execute("REPLACE INTO thumbnails VALUES (?, ?, ?, ?)", [*key, today, made])
            if cache.execute(_SIZE).fetchone()[0] > MOST_BYTES:
                cache.execute(f"DELETE FROM thumbnails WHERE rowid IN ({_OLDEST})")
        return made

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A full disk or a damaged cache only costs the decoding."""
        with contextlib.suppress(OSError):
            self._path.touch(0o600, exist_ok=False)
        connection = sqlite3.connect(self._path if self._path.exists() else ":memory:", 1, isolation_level=None)
        with contextlib.closing(connection):
            with contextlib.suppress(sqlite3.Error):
                connection.executescript(_SET_UP)
            try:
                yield connection
            except sqlite3.Error as error:
                if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                    self.clear()
