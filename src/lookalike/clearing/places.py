"""Whether a file's place lets it go: in the named folders, unprotected, unmanaged, and needed by no link."""

import contextlib
import dataclasses
import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lookalike.pictures.exclusions import Exclusions
from lookalike.pictures.walk import as_directory
from lookalike.store.records import Folders

PROTECTED = "is in a protected folder"
# The folders in which Photos, iPhoto, Aperture, Lightroom, Capture One, Final Cut and iMovie keep their own files.
_LIBRARY_NAME = re.compile(
    r"(?i).*\.(photos?library|migrated(photo|ap)library|aplibrary|lrlibrary|lrdata|cocatalog|fcpbundle|imovielibrary)"
    r"|iphoto library|photo booth library"
)
_LIBRARY_MARKERS = (".immich", "Contents/Info.plist")  # immich's folders, and a Mac program's own


class FolderSet:
    """Folders, compared by identity: a disk that ignores case, or a second mount, gives a folder several names."""

    def __init__(self, folders: Folders) -> None:
        self._folders = set(folders)
        self._identities = set(filter(None, map(_identity, folders)))
        self._has = functools.cache(self._holds)

    def __bool__(self) -> bool:
        return bool(self._folders)

    def __contains__(self, path: Path) -> bool:
        """By the path that names a file, or by where that really leads."""
        return bool(self) and (self._has(path.parent) or self._has(Path(os.path.realpath(path)).parent))

    def covers(self, directory: Path) -> bool:
        return self._has(directory)

    def _holds(self, directory: Path) -> bool:
        is_one = directory in self._folders or _identity(directory) in self._identities
        return is_one or (directory != directory.parent and self._has(directory.parent))


@dataclasses.dataclass
class Places:
    """It remembers what it has seen of the disk, so make a new one to look again."""

    searched: frozenset[Path] = frozenset()
    protected: Folders = ()
    exclusions: Exclusions = dataclasses.field(default_factory=lambda: Exclusions({}))

    def __post_init__(self) -> None:
        self._protected = FolderSet(self.protected)
        self._library_around = functools.cache(self._library)

    def protects(self, path: Path) -> bool:
        return path in self._protected

    def reason_to_stay(self, path: Path) -> str | None:
        if self.protects(path):
            return PROTECTED
        if is_linked(path):
            return f"is only a link to {os.path.realpath(path)}"
        if library := self._library_around(path.parent):
            return f"is in a library that another program manages: {library}"
        if self.exclusions.hide(path, self.searched):  # yet indexed, because it was once named by itself
            return "is in an excluded folder"
        if link := self._links.get(_identity(path)):
            return f"is the target of the link {link}"
        return None

    def _library(self, directory: Path) -> Path | None:
        is_marked = any(os.path.exists(directory / name) for name in _LIBRARY_MARKERS)
        if is_marked or _LIBRARY_NAME.fullmatch(directory.name):
            return directory
        return None if directory == directory.parent else self._library_around(directory.parent)

    @functools.cached_property
    def _links(self) -> dict[tuple[int, int] | None, Path]:
        """A link to each file that has one, by the file's identity."""
        links = _links_in((*self.searched, *self.protected))
        return {target: link for link in links if (target := _identity(link))}


def is_linked(path: Path) -> bool:
    """Whether it is a link, or reached through one."""
    return os.path.realpath(path) != str(path)


def _links_in(folders: Folders) -> Iterator[Path]:
    """Also in hidden and excluded folders, and in those that links lead to, short of the way up."""
    waiting = [os.path.realpath(folder) for folder in folders]
    seen = set(waiting)
    while waiting:
        with contextlib.suppress(OSError), os.scandir(directory := waiting.pop()) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    below = entry.path if entry.is_dir() else None
                elif os.path.isdir(entry):
                    below = os.path.realpath(entry)
                    below = None if as_directory(directory).startswith(as_directory(below)) else below
                else:
                    below = None
                    yield Path(entry)
                if below and below not in seen:
                    seen.add(below)
                    waiting.append(below)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino or hash(os.path.realpath(path))  # some network drives have no inodes
