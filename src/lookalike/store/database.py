"""Open the index directory and its SQLite file, or refuse them untouched."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lookalike.arrays import Ints
from lookalike.errors import StoreError
from lookalike.store.migrations import FORMAT, create, migrate

CATALOGUE_NAME = "catalogue.sqlite"
DERIVED_NAME = "derived"
_APPLICATION_ID = int.from_bytes(b"Look")
_BUSY_SECONDS = 120
_SEAL_NAME, _WEEK = "checked", 7 * 24 * 3600


class Database:
    """One connection, which threads take turns at."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._lock = threading.RLock()
        self._checked = False
        with self._explained():
            self._claim_directory()
            self._checked = self._is_sealed()
            self._connection = sqlite3.connect(
                directory / CATALOGUE_NAME, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            with self._explained():
                self._set_up()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            with contextlib.suppress(OSError):
                if self._checked and not self._is_sealed():
                    (self.directory / _SEAL_NAME).touch(0o600)
                    (self.directory / _SEAL_NAME).write_bytes(self._seal())
            self._checked = False

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def integers(self, column: str, rest: str, parameters: Sequence[object] = ()) -> Ints:
        """A whole column, in any order. As one text it arrives several times sooner than as a million tuples."""
        return np.fromstring(self.value(f"SELECT group_concat({column}) {rest}", parameters) or "", int, sep=",")

    @property
    def revision(self) -> tuple[int, int]:
        """Differs after any write, by this process or another."""
        with self._lock:
            return self.value("PRAGMA data_version"), self._connection.total_changes

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. The first looks for damage, since writing to a damaged file makes it worse."""
        with self._lock, self._explained():
            if not self._checked and (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
                raise self._damaged(verdict)
            self._checked = True
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    @contextlib.contextmanager
    def writing_durably(self) -> Iterator[sqlite3.Connection]:
        """A transaction that survives a power cut."""
        with self._lock:
            self.rows("PRAGMA synchronous = FULL")
            try:
                with self.writing() as connection:
                    yield connection
            finally:
                self.rows("PRAGMA synchronous = NORMAL")

    def _is_sealed(self) -> bool:
        return (path := self.directory / _SEAL_NAME).exists() and path.read_bytes() == self._seal()

    def _seal(self) -> bytes:
        """Checking a large catalogue takes longer than most updates, so one that is as we left it is checked weekly."""
        status = (self.directory / CATALOGUE_NAME).stat()
        return repr((status.st_size, status.st_mtime_ns, status.st_ctime_ns, int(time.time()) // _WEEK)).encode()

    def _claim_directory(self) -> None:
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = os.listdir(self.directory)
        if names and CATALOGUE_NAME not in names:
            raise StoreError(f"{self.directory} is not a Lookalike index; name a new or empty directory")
        if not names:
            self.directory.chmod(0o700)
            (self.directory / CATALOGUE_NAME).touch(0o600)

    def _set_up(self) -> None:
        is_blank = "SELECT NOT EXISTS (SELECT 1 FROM sqlite_master)"
        if self.value(is_blank):
            if (self.directory / DERIVED_NAME).exists() and self.value(is_blank):
                raise self._damaged("it is empty")
            with self.writing() as connection:
                if self.value(is_blank):  # unless another process got here first
                    create(connection)
                    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise StoreError(f"{self.directory} is not a Lookalike index; name a new or empty directory")
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            raise StoreError(f"the index {self.directory} has the newer format {found}; upgrade Lookalike")
        if found < FORMAT:
            with self.writing() as connection:
                migrate(connection)
        self._switch_to_log()
        self.rows("PRAGMA synchronous = NORMAL")  # a power cut may lose the last commits, never the file
        self.rows("PRAGMA cache_size = -32000")
        self.rows("PRAGMA wal_autocheckpoint = 8000")

    def _switch_to_log(self) -> None:
        """Write-ahead logging lets searches read during indexing. This one statement does not wait for locks."""
        for _ in range(100):
            with contextlib.suppress(sqlite3.OperationalError):
                self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            time.sleep(0.02)

    def _damaged(self, detail: object) -> StoreError:
        self._checked = False
        return StoreError(
            f"the index {self.directory} is damaged ({' '.join(str(detail).split())}); "
            "restore it from a backup, or move it away and index again"
        )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self._damaged(error) from error
            remedy = "check that it is an open index, on a disk that is writable and not full"
            if code.startswith("SQLITE_BUSY"):
                remedy = "try again when the other program has finished"
            raise StoreError(f"cannot use the index {self.directory}: {error}; {remedy}") from error
