"""What browsing asks about a selection, beyond its pictures."""

import functools
import os
from collections import Counter
from pathlib import Path

import numpy as np

from lookalike.arrays import Ints
from lookalike.pictures.formats import has_video_extension
from lookalike.store.catalogue import FILES_IN_DIRECTORIES
from lookalike.store.records import (
    IN_FOLDER,
    IN_LIST,
    IS_INDEXED,
    File,
    Skipped,
    State,
    as_list,
    in_state,
    to_path,
    within,
)
from lookalike.store.selection import SelectedFiles
from lookalike.store.videos import Videos

_TRACES = 20  # files of a vanished folder that are looked for


class Overview:
    """Make a new one after the catalogue has changed."""

    def __init__(self, selected: SelectedFiles) -> None:
        self._selected, self._database = selected, selected.catalogue.database
        self._place, self._parameters = selected.place(scanning=True)

    @functools.cached_property
    def marker(self) -> object:
        """Differs once a file has come, changed or gone, or a pair was dismissed. New signatures leave it alone."""
        pictures = f"SELECT count(*), total(id * content % 65521) FROM files WHERE {IS_INDEXED} AND {self._place}"
        others = f"""SELECT count(*), total(modified % 65521) FROM files
            WHERE {in_state(State.SKIPPED, State.RETRY, State.NO_PICTURE)} AND {self._place}"""
        dismissed = self._database.rows("SELECT count(*), total(pair * inode % 65521) FROM dismissed_files")
        return [*(self._database.rows(sql, self._parameters) for sql in (pictures, others)), dismissed]

    def ordered(self, *, by_time: bool) -> Ints:
        """The ids of the files: by folder and name, or the latest first and the undated last."""
        return self._by_time if by_time else self._selected.file_ids

    def cameras(self) -> list[str]:
        sql = f"""SELECT camera FROM facts WHERE camera NOT NULL
            AND content IN (SELECT content FROM files WHERE {IS_INDEXED} AND {self._place})
            GROUP BY camera ORDER BY count(*) DESC LIMIT 100"""
        return [camera for (camera,) in self._database.rows(sql, self._parameters)]

    @functools.cached_property
    def ignored(self) -> list[Skipped]:
        """The files that are no pictures, each with its kind in place of a reason."""
        sql = f"""SELECT path, name FROM {FILES_IN_DIRECTORIES}
            WHERE {in_state(State.NO_PICTURE)} AND {self._place} ORDER BY path, name"""
        return [
            Skipped(to_path(path + name), _kind_of(name)) for path, name in self._database.rows(sql, self._parameters)
        ]

    def videos(self) -> list[int]:
        return [file.id for file in Videos(self._selected).files()]

    def is_away(self, folder: Path) -> bool:
        """As an unplugged drive is: gone, or empty though it had pictures."""
        try:
            with os.scandir(folder) as entries:
                return not any(entries) and bool(self._vanished(folder, "gone_at IS NULL"))
        except OSError:
            return True

    def successor(self, file: int) -> File | None:
        """Where a file has been moved or renamed to; failing that, a copy of it."""
        for content, inode in self._database.rows(
            f"SELECT content, inode FROM files WHERE id {IN_LIST} AND state = {State.MISSING}", [as_list([file])]
        ):
            heirs = self._selected.paths_with([content] if content else []).get(content, [])
            return min(heirs, key=lambda heir: heir.inode != inode, default=None)
        return None

    def new_place_of(self, folder: Path) -> Path | None:
        """Where most of a vanished folder's files are now."""
        places = Counter[Path]()
        for file, inode, directory in self._vanished(folder):
            if (heir := self.successor(file)) and heir.inode == inode:
                places.update(heir.path.parents[len(to_path(directory).relative_to(folder).parts) :][:1])
        return next((place for place, _ in places.most_common(1)), None)

    def known_directories(self) -> set[Path]:
        """Those that have vanished too."""
        paths = map(to_path, self._selected.catalogue.directories(self._selected.folders))
        return {one for path in paths for one in (path, *path.parents)}

    def _vanished(self, folder: Path, condition: str = "1") -> list[tuple[int, int, bytes]]:
        sql = f"""SELECT files.id, inode, path FROM directories CROSS JOIN files ON directory = directories.id
            WHERE {IN_FOLDER} AND state = {State.MISSING} AND {condition} LIMIT {_TRACES}"""
        return self._database.rows(sql, within(folder))

    @functools.cached_property
    def _by_time(self) -> Ints:
        sql = f"""SELECT id FROM files JOIN facts USING (content)
            WHERE {IS_INDEXED} AND taken NOT NULL ORDER BY taken DESC, id"""
        dated, chosen = np.array(self._database.rows(sql), int).ravel(), self._selected.file_ids
        return np.concatenate([dated[np.isin(dated, chosen)], chosen[~np.isin(chosen, dated)]])


def _kind_of(name: bytes) -> str:
    suffix = to_path(name).suffix[1:].upper()
    return "video" if has_video_extension(name) else suffix if suffix.isalnum() and len(suffix) <= 8 else "other"
