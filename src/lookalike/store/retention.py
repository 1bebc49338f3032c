"""When the index lets go of what it knows."""

import sqlite3
import time
from pathlib import Path

from lookalike.store.database import Database
from lookalike.store.derived import Derived
from lookalike.store.records import IN_FOLDER, within
from lookalike.store.thumbnails import Thumbnails

DAY = 24 * 3600
KEEP_DELETED = 90 * DAY
SWEEP_EVERY = 30 * DAY  # rarely, because the matrices are then rebuilt


def sweep(database: Database, derived: Derived) -> None:
    """Drop the files that were deleted long ago, and the signatures that no file uses."""
    now = int(time.time())
    if 0 <= now - (database.value("SELECT value FROM settings WHERE name = 'swept'") or 0) < SWEEP_EVERY:
        return
    with database.writing() as connection:
        connection.execute("REPLACE INTO settings VALUES ('swept', ?)", [now])
        connection.execute("DELETE FROM files WHERE gone_at < ?", [now - KEEP_DELETED])
        dropped = _drop_unused(connection)
    if dropped:
        derived.clear()
        Thumbnails(database.directory).clear()


def forget(database: Database, derived: Derived, folder: Path) -> None:
    """Drop a folder's files, and every signature that no other file uses, from the disk as well."""
    bounds = within(folder)
    with database.writing() as connection:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(
            f"DELETE FROM files WHERE directory IN (SELECT id FROM directories WHERE {IN_FOLDER})", bounds
        )
        connection.execute(f"DELETE FROM directories WHERE {IN_FOLDER}", bounds)
        connection.execute(f"DELETE FROM decisions WHERE {IN_FOLDER}", bounds)
        connection.execute(f"DELETE FROM roots WHERE {IN_FOLDER}", bounds)
        _drop_unused(connection)
    derived.clear()
    Thumbnails(database.directory).clear()
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def drop_orphans(connection: sqlite3.Connection) -> None:
    """All that was known about contents that have been deleted."""
    for table in ("signatures", "facts", "failures", "inspections", "searched", "unchecked"):
        connection.execute(f"DELETE FROM {table} WHERE content NOT IN (SELECT id FROM contents)")
    for end in ("first", "second"):
        connection.execute(f"DELETE FROM pairs WHERE {end} NOT IN (SELECT id FROM contents)")


def _drop_unused(connection: sqlite3.Connection) -> int:
    unused = "DELETE FROM contents WHERE id NOT IN (SELECT content FROM files WHERE content NOT NULL)"
    dropped = connection.execute(unused).rowcount
    if dropped:
        drop_orphans(connection)
    connection.execute("DELETE FROM video_digests WHERE file NOT IN (SELECT id FROM files)")
    return dropped
