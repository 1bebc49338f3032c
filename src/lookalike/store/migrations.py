"""The steps from each released format of the catalogue to the next."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lookalike.methods.straightening import within_filled_corners
from lookalike.store.records import State, picture_key


def create(connection: sqlite3.Connection) -> None:
    _run(connection, Path(__file__).with_name("schema.sql").read_text())
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def migrate(connection: sqlite3.Connection) -> None:
    """Inside one transaction, so that an interruption leaves the old format whole."""
    (found,) = connection.execute("PRAGMA user_version").fetchone()  # another process may have got here first
    for step in _STEPS[found - 1 :]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def _to_format_2(connection: sqlite3.Connection) -> None:
    connection.create_function("picture_key", 3, picture_key)
    connection.create_function("may_be_turned", 1, _may_be_turned)
    _run(
        connection,
        """
        CREATE TABLE dismissed_files (
            pair INTEGER NOT NULL, digest BLOB NOT NULL, picture BLOB, path BLOB, inode INTEGER
        );
        WITH pairs AS (SELECT row_number() OVER (ORDER BY first, second) AS pair, first, second FROM dismissals)
        INSERT INTO dismissed_files (pair, digest)
        SELECT pair, first FROM pairs UNION ALL SELECT pair, second FROM pairs;
        UPDATE dismissed_files SET picture = (
            SELECT picture_key(data, width, height) FROM contents JOIN signatures ON content = contents.id
            WHERE contents.digest = dismissed_files.digest
            AND kind IN (SELECT id FROM kinds WHERE key LIKE 'fingerprint/%')
        );
        DROP TABLE dismissals;

        ALTER TABLE moves ADD COLUMN trashed INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE moves ADD COLUMN unsettled INTEGER NOT NULL DEFAULT 0;
        UPDATE moves SET trashed = destination IS NULL;
        CREATE INDEX unsettled_moves ON moves (id) WHERE unsettled;

        CREATE TABLE facts (
            content INTEGER PRIMARY KEY REFERENCES contents,
            taken TEXT,
            camera TEXT,
            damage TEXT
        );
        CREATE INDEX facts_by_time ON facts (taken) WHERE taken NOT NULL;
        CREATE INDEX facts_by_camera ON facts (camera) WHERE camera NOT NULL;
        CREATE TABLE failures (
            kind INTEGER REFERENCES kinds,
            content INTEGER REFERENCES contents,
            problem TEXT NOT NULL,
            PRIMARY KEY (kind, content)
        ) WITHOUT ROWID;
        CREATE TABLE pairs (
            first INTEGER REFERENCES contents,
            second INTEGER REFERENCES contents,
            test TEXT,
            sameness INTEGER NOT NULL,
            poorer INTEGER,
            score REAL NOT NULL,
            relation TEXT NOT NULL,
            PRIMARY KEY (test, first, second)
        ) WITHOUT ROWID;
        CREATE TABLE inspections (content INTEGER PRIMARY KEY REFERENCES contents, sketches BLOB, findings TEXT);
        CREATE TABLE searched (content INTEGER PRIMARY KEY REFERENCES contents, newest_keypoints INTEGER NOT NULL);
        CREATE TABLE video_digests (
            file INTEGER PRIMARY KEY REFERENCES files, stamp TEXT NOT NULL, digest BLOB NOT NULL
        );
        CREATE TABLE decisions (
            level TEXT NOT NULL,
            path BLOB NOT NULL,
            inode INTEGER NOT NULL,
            digest BLOB NOT NULL,
            action TEXT NOT NULL,
            keeper BLOB NOT NULL
        );

        CREATE TABLE unchecked (content INTEGER PRIMARY KEY);
        INSERT INTO unchecked SELECT id FROM contents WHERE format IN ('JPEG', 'HEIF', 'AVIF', 'RAW');

        -- More is read now, and format 1 blamed the file for a slow drive or for one method's crash.
        UPDATE files SET state = {RETRY} WHERE state = {SKIPPED};
        UPDATE files SET state = {WAITING} WHERE state = {NO_PICTURE}
        AND lower(CAST(substr(name, -4) AS TEXT)) IN ('.psd', '.psb', '.tga', '.pcx', '.ico');
        UPDATE kinds SET key = key || ',graph=1' WHERE key LIKE 'neural/%';

        -- Version 2 of blend differs only for turned pictures, so all others keep their signatures.
        DELETE FROM signatures WHERE kind IN (SELECT id FROM kinds WHERE key = 'blend/1.1/') AND content IN (
            SELECT content FROM kinds CROSS JOIN signatures ON kind = kinds.id
            WHERE CASE WHEN key LIKE 'fingerprint/%' THEN may_be_turned(data) END
        );
        UPDATE kinds SET key = 'blend/2.1/' WHERE key = 'blend/1.1/';
        """,
    )


def _may_be_turned(fingerprint: bytes) -> bool:
    return within_filled_corners(np.frombuffer(fingerprint, np.uint8).reshape(8, 8, 3)) is not None


def _run(connection: sqlite3.Connection, script: str) -> None:
    """`executescript` would commit the transaction first."""
    for statement in script.format_map(State.__members__).split(";\n"):
        connection.execute(statement)


_STEPS: list[Callable[[sqlite3.Connection], None]] = [_to_format_2]
FORMAT = len(_STEPS) + 1
