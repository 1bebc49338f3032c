"""Which pictures a command looks among. Folders, files and filters become content ids here, and nowhere else."""

import dataclasses
import functools
import itertools
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias, Unpack

import numpy as np

from lookalike import arguments
from lookalike.arrays import Ints
from lookalike.pictures.read import PathLike
from lookalike.pictures.walk import as_directory
from lookalike.store.catalogue import FILES_IN_DIRECTORIES, LOOKUP_COST, Catalogue
from lookalike.store.filters import FilterOptions, Filters
from lookalike.store.records import (
    IN_LIST,
    IS_INDEXED,
    File,
    Skipped,
    State,
    as_list,
    each_file_once,
    in_state,
    to_path,
)

_IDENTITY = "content, device, CASE inode WHEN 0 THEN -files.id ELSE inode END"  # as `File.identity`


class Result(Protocol):
    @property
    def path(self) -> Path: ...


Where: TypeAlias = "PathLike | Iterable[PathLike | Result] | Selection | None"


@dataclasses.dataclass(frozen=True)
class Selection:
    """Folders and single files, or with None the whole index; and filters on the pictures in them."""

    paths: tuple[Path, ...] | None = None
    filters: Filters = dataclasses.field(default_factory=Filters)

    @classmethod
    def of(cls, where: Where = None, **filters: Unpack[FilterOptions]) -> "Selection":
        """`where` is a path, or any number of paths and results."""
        if isinstance(where, Selection):
            return dataclasses.replace(where, filters=Filters.of(filters)) if filters else where
        named = None if where is None else arguments.several(where, (str, bytes, os.PathLike))
        paths = None if named is None else tuple(dict.fromkeys(map(_absolute, named)))
        return cls(paths, Filters.of(filters))

    def adding(self, folders: Sequence[Path]) -> Self:
        return self if self.paths is None else dataclasses.replace(self, paths=(*self.paths, *folders))

    def __hash__(self) -> int:
        return hash((len(self.paths or ()), (self.paths or ())[:4], self.filters))  # there may be a million


class SelectedFiles:
    """A selection as the catalogue has it now. Make a new one after that has changed."""

    def __init__(self, catalogue: Catalogue, selection: Selection) -> None:
        self.catalogue, self.selection = catalogue, selection
        self.folders: list[Path] = []  # those of the paths that are no files
        self.files: dict[Path, int | None] = {}  # the others, as the catalogue spells them, with any id
        for path in selection.paths or ():
            place, file = (path, None) if path.is_dir() else catalogue.located(path)
            if file or place.is_file():
                self.files[place] = file
            else:
                self.folders.append(place)
        self._directories = catalogue.directories(None if selection.paths is None else self.folders)
        self._ids = [as_list(one for one, _ in self._directories.values()), as_list(filter(None, self.files.values()))]

    @functools.cached_property
    def unknown(self) -> list[Path]:
        """The paths that no update has seen."""
        unseen = [path for path, file in self.files.items() if file is None]
        return unseen + [folder for folder in self.folders if not self.catalogue.knows(folder)]

    def place(self, *, scanning: bool = False) -> tuple[str, list[object]]:
        """An SQL condition on `files` for the paths alone. `scanning` keeps SQLite from looking each directory up."""
        if self.selection.paths is None:
            return "1", []
        in_folders = f"{'+' * scanning}directory {IN_LIST}"
        return (f"({in_folders} OR files.id {IN_LIST})", [*self._ids]) if self.files else (in_folders, [self._ids[0]])

    def is_empty(self) -> bool:
        """Whatever the filters."""
        place, parameters = self.place()
        return not self._rows(f"SELECT 1 FROM files WHERE {IS_INDEXED} AND {place} LIMIT 1", parameters)

    @functools.cached_property
    def contents(self) -> Ints:
        """The ids of the distinct pictures, in order."""
        chosen = self._apart_from_time
        if period := self.selection.filters.period:
            chosen = _common(chosen, self._integers("content", "FROM facts WHERE taken BETWEEN ? AND ?", [*period]))
        return np.flatnonzero(np.bincount(chosen))

    @functools.cached_property
    def count(self) -> int:
        """How many picture files there are; one reached by two paths counts once."""
        chosen, parameters = self._chosen
        sql = f"SELECT count(*) FROM (SELECT DISTINCT {_IDENTITY} FROM files WHERE {chosen})"
        return int(self.catalogue.database.value(sql, parameters))

    @functools.cached_property
    def undated(self) -> int:
        """How many paths a filter on the time taken leaves out for having none, though they pass the others."""
        if not self.selection.filters.period:
            return 0
        chosen, undated = self._apart_from_time, self._integers("content", "FROM facts WHERE taken IS NULL", [])
        return len(_common(chosen, undated)) + len(self.catalogue.lacking_facts(chosen))

    @functools.cached_property
    def file_ids(self) -> Ints:
        """Every picture file once, in the order of directories and names."""
        chosen, parameters = self._chosen
        rows = self._rows(
            f"""SELECT files.id, {_IDENTITY} FROM directories CROSS JOIN files ON directories.id = files.directory
            WHERE {chosen} ORDER BY directories.path, name""",
            parameters,
        )
        table = np.array(rows, int).reshape(-1, 4)
        order = np.lexsort(table[:, 1:].T)
        is_first = np.diff(table[order, 1:], axis=0, prepend=-1).any(axis=1)
        return np.asarray(table[np.sort(order[is_first]), 0])

    def incomplete(self, keys: Sequence[str], *, facts: bool) -> tuple[Ints, list[int]]:
        """The contents that lack any of these signatures, or their facts; and how many lack each signature."""
        lacking = [self.catalogue.lacking(key, self.contents) for key in keys]
        without_facts = self.catalogue.lacking_facts(self.contents) if facts else self.contents[:0]
        return np.unique(np.concatenate([without_facts, *lacking])), list(map(len, lacking))

    def repeated_contents(self) -> Ints:
        """The contents that more than one path holds."""
        place, parameters = self.place(scanning=True)
        repeated = f"SELECT content FROM files WHERE {IS_INDEXED} AND {place} GROUP BY content HAVING count(*) > 1"
        return _common(self._integers("content", f"FROM ({repeated})", parameters), self.contents)

    def times_taken(self) -> list[tuple[str, int]]:
        """With each dated content, in order."""
        chosen = set(self.contents.tolist())
        return [
            row
            for row in self._rows("SELECT taken, content FROM facts WHERE taken NOT NULL ORDER BY 1", [])
            if row[1] in chosen
        ]

    def paths_with(self, contents: Iterable[int]) -> dict[int, list[File]]:
        """Every selected path to each content, in order; links give one file several."""
        holders: dict[int, list[File]] = {}
        for file in sorted(self._files(f"files.content {IN_LIST}", contents), key=lambda file: str(file.path)):
            holders.setdefault(file.content, []).append(file)
        return holders

    def files_with(self, contents: Iterable[int]) -> dict[int, list[File]]:
        """The files that hold each content, each by its first path only."""
        return {content: each_file_once(files) for content, files in self.paths_with(contents).items()}

    def files_by_id(self, ids: Iterable[int]) -> dict[int, File]:
        return {file.id: file for file in self._files(f"files.id {IN_LIST}", ids)}

    def directories(self) -> list[Path]:
        """The directories that directly hold pictures."""
        sql = f"""SELECT path FROM directories WHERE id {IN_LIST}
            AND EXISTS (SELECT 1 FROM files WHERE directory = directories.id AND {IS_INDEXED}) ORDER BY path"""
        return [to_path(path) for (path,) in self._rows(sql, [self._ids[0]])]

    def skipped(self, keys: Sequence[str] | None = None) -> list[Skipped]:
        """The files and folders that cannot be read, and the pictures on which these methods, or any, failed."""
        place, parameters = self.place(scanning=True)
        unread = f"""SELECT path, name, files.problem FROM {FILES_IN_DIRECTORIES}
            WHERE {in_state(State.SKIPPED, State.RETRY)} AND {place}"""
        failed = f"""SELECT path, name, failures.problem, key FROM failures CROSS JOIN kinds ON kinds.id = kind
            CROSS JOIN {FILES_IN_DIRECTORIES} WHERE files.content = failures.content AND {IS_INDEXED} AND {place}"""
        found = [(path + name, why) for path, name, why in self._rows(unread, parameters)]
        found += [
            (path + name, why) for path, name, why, key in self._rows(failed, parameters) if keys is None or key in keys
        ]
        found += [(path, problem) for path, (_, problem) in self._directories.items() if problem]
        return [Skipped(to_path(path), why) for path, why in sorted(found)]

    def count_in_cloud(self) -> int:
        place, parameters = self.place(scanning=True)
        sql = f"SELECT count(*) FROM files WHERE {in_state(State.IN_CLOUD)} AND {place}"
        return int(self.catalogue.database.value(sql, parameters))

    @functools.cached_property
    def _chosen(self) -> tuple[str, list[object]]:
        """An SQL condition on `files` for the paths and the filters."""
        place, parameters = self.place()
        if not any(self.selection.filters):
            return f"{IS_INDEXED} AND {place}", parameters
        return f"{IS_INDEXED} AND {place} AND +content {IN_LIST}", [*parameters, as_list(self.contents)]

    @functools.cached_property
    def _apart_from_time(self) -> Ints:
        """The content of each path that passes the other filters."""
        directories = self.catalogue.database.value("SELECT coalesce(max(id), 0) FROM directories")
        scanning = (len(self._directories) + len(self.files)) * LOOKUP_COST >= directories
        (place, parameters), filters = self.place(scanning=scanning), self.selection.filters
        source = "files INDEXED BY files_by_content" if scanning else "files"
        chosen = self._integers("content", f"FROM {source} WHERE {IS_INDEXED} AND {place}", parameters)
        if filters.camera_words:
            cameras = self._rows("SELECT DISTINCT camera FROM facts WHERE camera NOT NULL", [])
            fitting = json.dumps([camera for (camera,) in cameras if filters.fit_camera(camera)])
            chosen = _common(
                chosen, self._integers("content", f"FROM facts WHERE camera NOT NULL AND camera {IN_LIST}", [fitting])
            )
        if filters.min_side:
            chosen = _common(
                chosen, self._integers("id", "FROM contents WHERE min(width, height) >= ?", [filters.min_side])
            )
        return chosen

    def _files(self, condition: str, ids: Iterable[int]) -> list[File]:
        found = self.catalogue.files(condition, [as_list(ids)])
        if any(self.selection.filters):
            found = list(itertools.compress(found, np.isin([file.content for file in found], self.contents)))
        if self.selection.paths is None:
            return found
        return [
            file
            for file in found
            if as_directory(os.path.dirname(file.path)) in self._directories or file.path in self.files
        ]

    def _rows(self, sql: str, parameters: list[object]) -> list[Any]:
        return self.catalogue.database.rows(sql, parameters)

    def _integers(self, column: str, rest: str, parameters: list[object]) -> Ints:
        return self.catalogue.database.integers(column, rest, parameters)


def _common(contents: Ints, passing: Ints) -> Ints:
    return contents[np.isin(contents, passing, kind="table")]


def _absolute(named: Any) -> Path:
    """A folder by its real path. A file may be indexed under a link's, so that is left to the catalogue."""
    path = arguments.absolute(named if isinstance(named, os.PathLike) else getattr(named, "path", named))
    return path if path.is_file() else arguments.resolved(path)
