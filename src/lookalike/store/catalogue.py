"""Questions to the catalogue: which pictures, which signatures, which problems."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lookalike.arrays import Ints
from lookalike.pictures.walk import as_directory, exclusion
from lookalike.store.database import Database
from lookalike.store.records import File, Folders, Skipped, each_file_once, to_path, within

_IN_DIRECTORIES = "FROM files CROSS JOIN directories ON directories.id = files.directory"
_FILES = f"""
    SELECT files.id, directories.path, name, content, digest, width, height, format,
           files.size, modified, changed, device, inode
    {_IN_DIRECTORIES} CROSS JOIN contents ON contents.id = content WHERE state = 1"""
_OF_KIND = "FROM signatures WHERE kind = (SELECT id FROM kinds WHERE key = ?)"
_LISTED = "(SELECT value FROM json_each(?))"


class Catalogue:
    def __init__(self, database: Database) -> None:
        self.database = database

    def roots(self) -> dict[Path, list[str]]:
        """The folders that were asked for, each with its patterns to exclude."""
        return {to_path(path): json.loads(text) for path, text in self.database.rows("SELECT * FROM roots")}

    def exclusion(self) -> re.Pattern[str] | None:
        return exclusion(
            (as_directory(root), pattern) for root, patterns in self.roots().items() for pattern in patterns
        )

    def knows(self, folder: Path) -> bool:
        inside, bounds = within((folder,), "path")
        sql = f"SELECT 1 FROM directories WHERE {inside} UNION ALL SELECT 1 FROM roots WHERE {inside} LIMIT 1"
        return bool(self.database.value(sql, bounds * 2))

    def contents(self, folders: Folders) -> Ints:
        """The ids of the distinct pictures in these folders, in order."""
        chosen, bounds = _in_folders(folders)
        ids = self.database.integers("content", f"FROM files INDEXED BY files_by_content WHERE {chosen}", bounds)
        return np.flatnonzero(np.bincount(ids))

    def repeated_contents(self, folders: Folders) -> Ints:
        """The contents that more than one path holds."""
        chosen, bounds = _in_folders(folders)
        repeated = f"SELECT content FROM files WHERE {chosen} GROUP BY content HAVING count(*) > 1"
        return self.database.integers("content", f"FROM ({repeated})", bounds)

    def most_contents(self) -> int:
        """No fewer than there are, and known without counting."""
        return int(self.database.value("SELECT coalesce(max(id), 0) FROM contents"))

    def count(self, folders: Folders) -> int:
        """How many picture files there are; one reached by two paths counts once."""
        chosen, bounds = _in_folders(folders)
        identity = "content, device, CASE inode WHEN 0 THEN -id ELSE inode END"
        sql = f"SELECT count(*) FROM (SELECT DISTINCT {identity} FROM files WHERE {chosen})"
        return int(self.database.value(sql, bounds))

    def paths_with(self, contents: Iterable[int], folders: Folders) -> dict[int, list[File]]:
        """Every path to each content, in order; links give one file several."""
        inside, bounds = within(folders)
        found = self._files(f"content IN {_LISTED} AND {inside}", [_listed(contents), *bounds])
        holders: dict[int, list[File]] = {}
        for file in sorted(found, key=lambda file: str(file.path)):
            holders.setdefault(file.content, []).append(file)
        return holders

    def files_with(self, contents: Iterable[int], folders: Folders) -> dict[int, list[File]]:
        """The files that hold each content, each by its first path only."""
        return {content: each_file_once(files) for content, files in self.paths_with(contents, folders).items()}

    def paths_with_digest(self, digest: bytes) -> list[Path]:
        return sorted(
            file.path for file in self._files("content = (SELECT id FROM contents WHERE digest = ?)", [digest])
        )

    def files_by_id(self, ids: Iterable[int], folders: Folders) -> dict[int, File]:
        inside, bounds = within(folders)
        return {file.id: file for file in self._files(f"files.id IN {_LISTED} AND {inside}", [_listed(ids), *bounds])}

    def file_at(self, path: Path) -> File | None:
        directory = "directory = (SELECT id FROM directories WHERE path = ?)"
        found = self._files(f"{directory} AND name = ?", [as_directory(path.parent), os.fsencode(path.name)])
        return found[0] if found else None

    def file_ids(self, folders: Folders) -> Ints:
        """Every picture file, in the order of directories and names."""
        inside, bounds = within(folders)
        ordered = f"""SELECT files.id FROM directories CROSS JOIN files ON directories.id = files.directory
            WHERE state = 1 AND {inside} ORDER BY directories.path, name"""
        return np.array([file for (file,) in self.database.rows(ordered, bounds)], int)

    def directories(self, folders: Folders) -> list[Path]:
        """The directories that directly hold pictures."""
        inside, bounds = within(folders)
        sql = f"""SELECT path FROM directories WHERE {inside}
            AND EXISTS (SELECT 1 FROM files WHERE directory = directories.id AND state = 1) ORDER BY path"""
        return [to_path(path) for (path,) in self.database.rows(sql, bounds)]

    def skipped(self, folders: Folders) -> list[Skipped]:
        inside, bounds = within(folders)
        sql = f"""
            SELECT path, name, files.problem {_IN_DIRECTORIES} WHERE state != 1 AND state IN (2, 3) AND {inside}
            UNION ALL SELECT path, x'', problem FROM directories WHERE problem NOT NULL AND {inside} ORDER BY 1, 2"""
        return [Skipped(to_path(path + name), why) for path, name, why in self.database.rows(sql, bounds * 2)]

    def kinds(self) -> dict[str, int]:
        """How many signatures each method has."""
        sql = "SELECT key, (SELECT count(*) FROM signatures WHERE kind = kinds.id) AS n FROM kinds WHERE n > 0"
        return dict(self.database.rows(sql))

    def lacking(self, key: str, contents: Ints) -> Ints:
        """Those of the contents that have no signature of this kind."""
        return contents[~np.isin(contents, self.database.integers("content", _OF_KIND, [key]))]

    def signatures(self, key: str, contents: Iterable[int]) -> dict[int, bytes]:
        sql = f"SELECT content, data {_OF_KIND} AND content IN {_LISTED}"
        return dict(self.database.rows(sql, [key, _listed(contents)]))

    def signatures_after(self, key: str, last: int) -> Iterator[tuple[int, int, bytes]]:
        """The id, content and data of each signature stored later than the one with id `last`."""
        sql = f"SELECT id, content, data {_OF_KIND} AND id > ? ORDER BY id LIMIT 2000"
        while page := self.database.rows(sql, [key, last]):
            yield from page
            last = page[-1][0]

    def sample(self, key: str, count: int) -> list[bytes]:
        """Signatures of the pictures with the lowest digests: a fair sample, in any order of indexing."""
        sql = """SELECT data FROM contents CROSS JOIN signatures ON content = contents.id
            WHERE kind = (SELECT id FROM kinds WHERE key = ?) ORDER BY digest LIMIT ?"""
        return [data for (data,) in self.database.rows(sql, [key, count])]

    def count_after(self, key: str, last: int) -> int:
        return int(self.database.value(f"SELECT count(*) {_OF_KIND} AND id > ?", [key, last]))

    def has_signature(self, key: str, signature: int) -> bool:
        return bool(self.database.value(f"SELECT 1 {_OF_KIND} AND id = ?", [key, signature]))

    def _files(self, condition: str, parameters: list[object]) -> list[File]:
        rows = self.database.rows(f"{_FILES} AND {condition}", parameters)
        return [File(row[0], to_path(row[1] + row[2]), *row[3:]) for row in rows]


def _in_folders(folders: Folders) -> tuple[str, list[bytes]]:
    inside, bounds = within(folders)
    return f"state = 1 AND +directory IN (SELECT id FROM directories WHERE {inside})", bounds


def _listed(ids: Iterable[int]) -> str:
    return json.dumps([int(one) for one in ids])
