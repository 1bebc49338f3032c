"""The videos among the files that are no pictures, and the digests of those that were hashed."""

from lookalike.pictures.formats import has_video_extension
from lookalike.store.catalogue import FILES_IN_DIRECTORIES
from lookalike.store.records import VIDEO, File, State, in_state, to_path
from lookalike.store.selection import SelectedFiles


class Videos:
    def __init__(self, selected: SelectedFiles) -> None:
        self._selected = selected
        self._database = selected.catalogue.database

    def files(self) -> list[File]:
        """The digest of one that was not hashed as it is now is empty. No video passes a filter."""
        place, parameters = self._selected.place(scanning=True)
        sql = f"""SELECT files.id, path, name, digest, size, modified, changed, device, inode
            FROM {FILES_IN_DIRECTORIES} LEFT JOIN video_digests
            ON file = files.id AND stamp = size || ' ' || modified || ' ' || changed
            WHERE {in_state(State.NO_PICTURE)} AND size > 0 AND {place} ORDER BY path, name"""
        rows = [] if any(self._selected.selection.filters) else self._database.rows(sql, parameters)
        return [
            File(file, to_path(directory + name), 0, digest or b"", 0, 0, VIDEO, *stamp)
            for file, directory, name, digest, *stamp in rows
            if has_video_extension(name)
        ]

    def remember(self, file: File, digest: bytes) -> None:
        with self._database.writing() as connection:
            stamp = f"{file.size} {file.modified} {file.changed}"
            connection.execute("REPLACE INTO video_digests VALUES (?, ?, ?)", [file.id, stamp, digest])
