"""List a folder tree without opening any file in it. Paths are bytes, so every name survives."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lookalike.pictures.exclusions import Exclusions

SEPARATOR = os.fsencode(os.sep)
_HOUSEKEEPING = frozenset(
    b"@eadir|$recycle.bin|#recycle|@recycle|recycler|recycled|#snapshot|@recently-snapshot|__macosx|lost+found"
    b"|system volume information|network trash folder".split(b"|")
)
_DOT = ord(".")
_INT64_MAX = 2**63 - 1
_WINDOWS_RECALL = 0x1000 | 0x40000 | 0x400000  # offline; recall on open; recall on data access
_MAC_DATALESS = 0x40000000

Stamp = tuple[int, int, int, int, int]  # size, modified, changed, device, inode


class Listing(NamedTuple):
    directory: bytes  # ends with a separator
    files: dict[bytes, Stamp]
    placeholders: set[bytes]  # those of them that are only in the cloud
    vacant: bool = False  # shows nothing at all, like the mount point of an unplugged drive
    problem: str | None = None

    def add(self, name: bytes, status: os.stat_result) -> None:
        self.files[name] = stamp_of(status)
        if is_placeholder(status):
            self.placeholders.add(name)


def as_directory(path: str | bytes | os.PathLike[str]) -> bytes:
    """With its final separator, so that `photos` is no prefix of `photos2`."""
    return os.path.join(os.fsencode(path), b"")


def stamp_of(status: os.stat_result) -> Stamp:
    """Give it `os.stat`'s answer. On Windows a directory entry's own differs from that."""
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    if not (-_INT64_MAX < modified < _INT64_MAX and -_INT64_MAX < changed < _INT64_MAX):  # 1678 to 2262
        modified, changed = (max(-_INT64_MAX, min(time, _INT64_MAX)) for time in (modified, changed))
    return status.st_size, modified, changed, status.st_dev & _INT64_MAX, status.st_ino & _INT64_MAX


def is_placeholder(status: os.stat_result) -> bool:
    """Whether a cloud service has the file's bytes, and opening it would download them."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_RECALL or getattr(status, "st_flags", 0) & _MAC_DATALESS
    )


def walk(root: bytes, exclusions: Exclusions, avoid: bytes = b"") -> Iterator[Listing]:
    """Every directory below `root` once, `avoid` excepted. Links are followed where they lead out of it."""
    seen = {root, avoid}
    waiting = [(root, root)]  # each as it was reached, and as it really is
    while waiting:
        directory, real = waiting.pop()
        listing, below, is_excluded = Listing(directory, {}, set()), [], exclusions.test_in(directory)
        try:
            with os.scandir(directory) as entries:
                for entry in entries:
                    name = entry.name
                    if name[0] == _DOT or (is_excluded and is_excluded(name)):
                        continue
                    try:
                        if entry.is_file(follow_symlinks=False):
                            listing.add(name, os.stat(entry.path))
                            continue
                        target = as_directory(os.path.realpath(entry.path) if entry.is_symlink() else real + name)
                        if entry.is_symlink() and not _leads_out(target, root):
                            continue
                        if entry.is_file():
                            listing.add(name, os.stat(entry.path))
                        elif entry.is_dir() and name.lower() not in _HOUSEKEEPING:
                            below.append((as_directory(entry.path), target))
                    except OSError as error:
                        if not (isinstance(error, FileNotFoundError) or entry.is_symlink()):
                            raise
        except OSError as error:
            yield Listing(directory, {}, set(), problem=f"cannot read this folder: {error.strerror}")
            continue
        yield listing._replace(vacant=not listing.files and not below)
        for reached, really in sorted(below):
            if really not in seen:
                seen.add(really)
                waiting.append((reached, really))


def listing_of(directory: bytes, names: Iterable[bytes]) -> Listing:
    """Of just these files, as far as they are there."""
    listing = Listing(directory, {}, set())
    for name in names:
        with contextlib.suppress(OSError):
            if stat.S_ISREG((status := os.stat(directory + name)).st_mode):
                listing.add(name, status)
    return listing


def _leads_out(target: bytes, root: bytes) -> bool:
    """Whether a link is the only way to its target, and is not a way up to the root's own parents."""
    if target.startswith(root):
        return SEPARATOR + b"." in target[len(root) - 1 :]
    return not root.startswith(target)
