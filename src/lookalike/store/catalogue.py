"""Questions to the whole catalogue: which folders, which files, which signatures."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lookalike.arrays import Ints
from lookalike.pictures.walk import as_directory
from lookalike.store.database import Database
from lookalike.store.records import IN_FOLDER, IN_LIST, IS_INDEXED, File, as_list, to_path, within

FILES_IN_DIRECTORIES = "files CROSS JOIN directories ON directories.id = files.directory"
_FILES = f"""
    SELECT files.id, directories.path, name, files.content, digest, width, height, format,
           files.size, modified, changed, device, inode, taken, camera
    FROM {FILES_IN_DIRECTORIES} CROSS JOIN contents ON contents.id = files.content
    LEFT JOIN facts ON facts.content = files.content WHERE {IS_INDEXED}"""
LOOKUP_COST = 16  # looking a row up takes about as long as scanning this many
_OF_KIND = "WHERE kind = (SELECT id FROM kinds WHERE key = ?)"
_AT_PATH = "directory = (SELECT id FROM directories WHERE path = ?) AND name = ?"


class Catalogue:
    def __init__(self, database: Database) -> None:
        self.database = database

    def roots(self) -> dict[Path, list[str]]:
        """The folders that were asked for, each with its patterns to exclude."""
        return {to_path(path): json.loads(text) for path, text in self.database.rows("SELECT * FROM roots")}

    def knows(self, folder: Path) -> bool:
        sql = f"SELECT 1 FROM directories WHERE {IN_FOLDER} UNION ALL SELECT 1 FROM roots WHERE {IN_FOLDER} LIMIT 1"
        return bool(self.database.value(sql, within(folder) * 2))

    def directories(self, folders: Iterable[Path] | None) -> dict[bytes, tuple[int, str | None]]:
        """The id and any problem of each directory in these folders, or in the whole index."""
        sql, rows = "SELECT path, id, problem FROM directories", self.database.rows
        found = [rows(sql)] if folders is None else (rows(f"{sql} WHERE {IN_FOLDER}", within(one)) for one in folders)
        return {path: (directory, problem) for part in found for path, directory, problem in part}

    def located(self, path: Path) -> tuple[Path, int | None]:
        """The path under which a file is or would be indexed, and its id if it is, in any state."""
        for place in _spellings(path):
            if file := self.database.value(f"SELECT id FROM files WHERE {_AT_PATH}", _split(place)):
                return place, file
        return place, None

    def file_at(self, path: Path) -> File | None:
        return next(iter(self.files(_AT_PATH, _split(path))), None)

    def paths_with_digest(self, digest: bytes) -> list[Path]:
        files = self.files("files.content = (SELECT id FROM contents WHERE digest = ?)", [digest])
        return sorted(file.path for file in files)

    def files(self, condition: str, parameters: list[object]) -> list[File]:
        rows = self.database.rows(f"{_FILES} AND {condition}", parameters)
        return [File(row[0], to_path(row[1] + row[2]), *row[3:]) for row in rows]

    def most_contents(self) -> int:
        """No fewer than there are, and known without counting."""
        return int(self.database.value("SELECT coalesce(max(id), 0) FROM contents"))

    def kinds(self) -> dict[str, int]:
        """How many signatures each method has."""
        sql = "SELECT key, (SELECT count(*) FROM signatures WHERE kind = kinds.id) AS n FROM kinds WHERE n > 0"
        return dict(self.database.rows(sql))

    def lacking(self, key: str, contents: Ints) -> Ints:
        """Those of the contents that have no signature of this kind, and on which it has not failed."""
        return self._without(contents, [f"FROM {table} {_OF_KIND}" for table in ("signatures", "failures")], [key])

    def lacking_facts(self, contents: Ints) -> Ints:
        return self._without(contents, ["FROM facts WHERE 1"], [])

    def bytes_in(self, contents: Ints) -> int:
        return int(self.database.value(f"SELECT total(size) FROM contents WHERE id {IN_LIST}", [as_list(contents)]))

    def damage(self) -> dict[int, str]:
        """Of the contents that have any."""
        return dict(self.database.rows("SELECT content, damage FROM facts WHERE damage NOT NULL"))

    def signatures(self, key: str, contents: Iterable[int]) -> dict[int, bytes]:
        sql = f"SELECT content, data FROM signatures {_OF_KIND} AND content {IN_LIST}"
        return dict(self.database.rows(sql, [key, as_list(contents)]))

    def signatures_after(self, key: str, last: int) -> Iterator[tuple[int, int, bytes]]:
        """The id, content and data of each signature stored later than the one with id `last`."""
        sql = f"SELECT id, content, data FROM signatures {_OF_KIND} AND id > ? ORDER BY id LIMIT 2000"
        while page := self.database.rows(sql, [key, last]):
            yield from page
            last = page[-1][0]

    def sample(self, key: str, count: int) -> list[bytes]:
        """Signatures of the pictures with the lowest digests: a fair sample, in any order of indexing."""
        sql = f"""SELECT data FROM contents CROSS JOIN signatures ON content = contents.id {_OF_KIND}
            ORDER BY digest LIMIT ?"""
        return [data for (data,) in self.database.rows(sql, [key, count])]

    def count_after(self, key: str, last: int) -> int:
        return int(self.database.value(f"SELECT count(*) FROM signatures {_OF_KIND} AND id > ?", [key, last]))

    def newest_signature(self, key: str) -> int:
        return int(self.database.value(f"SELECT max(id) FROM signatures {_OF_KIND}", [key]) or 0)

    def has_signature(self, key: str, signature: int) -> bool:
        return bool(self.database.value(f"SELECT 1 FROM signatures {_OF_KIND} AND id = ?", [key, signature]))

    def _without(self, contents: Ints, sources: list[str], parameters: list[object]) -> Ints:
        if len(contents) * LOOKUP_COST < self.most_contents():
            sources, parameters = [f"{one} AND content {IN_LIST}" for one in sources], [*parameters, as_list(contents)]
        # As a rule none is lacking, and counting shows that several times sooner than listing.
        elif self.database.value(
            f"SELECT (SELECT count(*) {sources[0]}) = (SELECT count(*) FROM contents)", parameters
        ):
            return contents[:0]
        had = [self.database.integers("content", source, parameters) for source in sources]
        return contents[~np.isin(contents, np.concatenate(had))]


def _spellings(path: Path) -> Iterator[Path]:
    """A walk follows some links, and indexes what they lead to under the link's own path."""
    yield path
    yield Path(os.path.realpath(path.parent), path.name)
    yield Path(os.path.realpath(path))


def _split(path: Path) -> list[object]:
    return [as_directory(path.parent), os.fsencode(path.name)]
