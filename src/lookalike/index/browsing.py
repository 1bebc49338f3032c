"""What the index holds."""

import dataclasses
import functools
from collections import Counter
from pathlib import Path
from typing import Unpack

from lookalike import arguments
from lookalike.clearing.places import FolderSet
from lookalike.errors import PictureError
from lookalike.index.base import IndexBase
from lookalike.pictures.formats import is_picture
from lookalike.pictures.preview import THUMBNAIL_SIDE, preview
from lookalike.pictures.read import PathLike, digest_of_file
from lookalike.store.filters import FilterOptions
from lookalike.store.journal import Moved
from lookalike.store.migrations import FORMAT
from lookalike.store.overview import Overview
from lookalike.store.records import File, Skipped
from lookalike.store.selection import Selection, Where
from lookalike.store.thumbnails import Thumbnails
from lookalike.store.videos import Videos


@dataclasses.dataclass(frozen=True)
class Status:
    """What an index holds."""

    path: Path
    format: int
    pictures: int
    folders: dict[Path, int]  # how many pictures each holds
    signatures: dict[str, int]  # by method, version and options
    skipped: list[Skipped]
    moved: list[Moved]
    excludes: dict[Path, list[str]]
    in_cloud: int  # files that were left alone, since opening them would download them
    ignored: dict[str, int]  # files that are no pictures, by kind


class Browsing(IndexBase):
    def __len__(self) -> int:
        return self.count()

    def count(self, folder: Where = None, **filters: Unpack[FilterOptions]) -> int:
        """How many picture files there are. One with several paths counts once."""
        return self._selected(Selection.of(folder, **filters)).count

    def has_pictures(self, folder: Where = None) -> bool:
        """Known sooner than their number."""
        return not self._cache.selected(Selection.of(folder)).is_empty()

    def has_videos(self, folder: Where = None) -> bool:
        """`duplicates` lists those too."""
        return bool(Videos(self._cache.selected(Selection.of(folder))).files())

    def count_undated(self, folder: Where = None, **filters: Unpack[FilterOptions]) -> int:
        """How many of them `taken` leaves out because they have no date."""
        return self._selected(Selection.of(folder, **filters)).undated

    def status(self, folder: Where = None) -> Status:
        """What is indexed, skipped, excluded and moved away."""
        selected = self._selected(Selection.of(folder))
        counts = {one: self.count(one) for one in (self.roots() if folder is None else selected.folders)}
        return Status(
            self.path, FORMAT, selected.count, counts, self._catalogue.kinds(), selected.skipped(), self.moved(),
            self.excludes(folder), selected.count_in_cloud(),
            dict(Counter(kind for _, kind in self.overview(selected.selection).ignored).most_common()),
        )  # fmt: skip

    def excludes(self, folder: Where = None) -> dict[Path, list[str]]:
        """The remembered patterns that apply in a folder, by the folder that they were given for."""
        paths = Selection.of(folder).paths
        remembered = {root: patterns for root, patterns in self._catalogue.roots().items() if patterns}
        if paths is None or not remembered:
            return remembered
        named, above = set(paths), {parent for path in paths for parent in (path, *path.parents)}
        return {root: remembered[root] for root in remembered if root in above or not named.isdisjoint(root.parents)}

    def moved(self) -> list[Moved]:
        """The files that were cleared and can be put back, the oldest first."""
        return [entry.as_moved for entry in self._journal.entries()]

    def directories(self, folder: Where = None) -> list[Path]:
        """The directories that hold pictures."""
        return self._selected(Selection.of(folder)).directories()

    def files(
        self,
        folder: Where = None,
        *,
        start: int = 0,
        stop: int | None = None,
        by_time: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[File]:
        """The indexed files, by directory and name, or the latest first."""
        selected = self._selected(selection := Selection.of(folder, **filters))
        if by_time:
            self.prepare(selection, [], facts=True)
        found = selected.files_by_id(ids := self.overview(selection).ordered(by_time=by_time)[start:stop])
        return [found[one] for one in ids.tolist() if one in found]

    def file(self, file_id: int, folder: Where = None) -> File | None:
        """The file with this id, if it is in the folder; also after it was renamed or moved there."""
        found = self._selected(selection := Selection.of(folder)).files_by_id([file_id])
        return found.get(file_id) or self.overview(selection).successor(file_id)

    def overview(self, selection: Selection) -> Overview:
        """For browsing."""
        return self._cache.get("overview", selection, lambda: Overview(self._cache.selected(selection)))

    def preview(self, file: File, side: int) -> bytes:
        """A file as a JPEG that any browser shows, at most `side` pixels long. Small ones are cached."""
        if not file.identity_now():
            raise PictureError(f"{file.path} has changed or gone since it was indexed")
        make = functools.partial(preview, file.path, side)
        return Thumbnails(self.path).get(file.digest, side, make) if side <= THUMBNAIL_SIDE else make()

    def is_library_picture(self, path: PathLike) -> bool:
        """By its bytes or by its place; no output may overwrite such a file."""
        real = arguments.resolved(path)
        roots = FolderSet(tuple(self.roots()))
        return is_picture(real) and (real in roots or bool(self._catalogue.paths_with_digest(digest_of_file(real))))
