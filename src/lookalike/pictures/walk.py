"""List a folder tree without opening any file in it. Paths are bytes, so every name survives."""

import fnmatch
import itertools
import os
import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

SEPARATOR = os.fsencode(os.sep)
_HOUSEKEEPING = frozenset(
    b"@eadir|$recycle.bin|#recycle|@recycle|recycler|recycled|#snapshot|@recently-snapshot|__macosx|lost+found"
    b"|system volume information|network trash folder".split(b"|")
)
_DOT = ord(".")
_INT64_MAX = 2**63 - 1

Stamp = tuple[int, int, int, int, int]  # size, modified, changed, device, inode


class Listing(NamedTuple):
    directory: bytes  # ends with a separator
    files: dict[bytes, Stamp]
    vacant: bool = False  # shows nothing at all, like the mount point of an unplugged drive
    problem: str | None = None


def as_directory(path: str | bytes | os.PathLike[str]) -> bytes:
    """With its final separator, so that `photos` is no prefix of `photos2`."""
    return os.path.join(os.fsencode(path), b"")


def stamp_of(status: os.stat_result) -> Stamp:
    modified = status.st_mtime_ns if status.st_mtime_ns < _INT64_MAX else _INT64_MAX
    return (status.st_size, modified, status.st_ctime_ns, status.st_dev & _INT64_MAX, status.st_ino & _INT64_MAX)


def exclusion(patterns: Iterable[tuple[bytes, str]]) -> re.Pattern[str] | None:
    """One expression for shell patterns, each matching a name or the end of a path below its directory."""
    parts = [
        re.escape(with_slashes(directory)) + part
        for directory, pattern in patterns
        for part in _below(with_slashes(directory), posixpath.normpath(with_slashes(os.fsencode(pattern))).strip("/"))
        if pattern
    ]
    return re.compile("|".join(parts)) if parts else None


def is_excluded(path: Path, excluded: re.Pattern[str] | None, starts: Container[Path]) -> bool:
    """Whether a walk from the nearest of the `starts` above it would pass over this path."""
    places = itertools.takewhile(lambda place: place not in starts, (path, *path.parents))
    return bool(excluded and any(excluded.match(with_slashes(os.fsencode(place))) for place in places))


def _below(directory: str, pattern: str) -> Iterator[str]:
    """A name such as `[2019] trip` counts as itself too, and a pattern may start with the directory's own end."""
    for start, rest in [("(?s:.*/)?", pattern), *(("", one) for one in _after_an_end_of(directory, pattern))]:
        yield start + fnmatch.translate(rest)
        yield start + re.escape(rest) + r"\Z"


def _after_an_end_of(directory: str, pattern: str) -> Iterator[str]:
    cuts = (at + 1 for at, character in enumerate(pattern) if character == "/")
    return (pattern[cut:] for cut in cuts if f"/{directory}".endswith(f"/{pattern[:cut]}"))


def walk(root: bytes, excluded: re.Pattern[str] | None = None, avoid: bytes = b"") -> Iterator[Listing]:
    """Every directory below `root` once, `avoid` excepted. Links are followed where they lead out of it."""
    seen = {root, avoid}
    waiting = [(root, root)]  # each as it was reached, and as it really is
    while waiting:
        directory, real = waiting.pop()
        files: dict[bytes, Stamp] = {}
        below = []
        try:
            with os.scandir(directory) as entries:
                for entry in entries:
                    name = entry.name
                    if name[0] == _DOT or (excluded and excluded.match(with_slashes(entry.path))):
                        continue
                    try:
                        if entry.is_file(follow_symlinks=False):
                            files[name] = stamp_of(entry.stat())
                            continue
                        target = as_directory(os.path.realpath(entry.path) if entry.is_symlink() else real + name)
                        if entry.is_symlink() and not _leads_out(target, root):
                            continue
                        if entry.is_file():
                            files[name] = stamp_of(entry.stat())
                        elif entry.is_dir() and name.lower() not in _HOUSEKEEPING:
                            below.append((as_directory(entry.path), target))
                    except OSError as error:
                        if not (isinstance(error, FileNotFoundError) or entry.is_symlink()):
                            raise
        except OSError as error:
            yield Listing(directory, {}, problem=f"cannot read this folder: {error.strerror}")
            continue
        yield Listing(directory, files, vacant=not files and not below)
        for reached, really in sorted(below):
            if really not in seen:
                seen.add(really)
                waiting.append((reached, really))


def _leads_out(target: bytes, root: bytes) -> bool:
    """Whether a link is the only way to its target, and is not a way up to the root's own parents."""
    if target.startswith(root):
        return SEPARATOR + b"." in target[len(root) - 1 :]
    return not root.startswith(target)


def with_slashes(path: bytes) -> str:
    return os.fsdecode(path).replace(os.sep, "/")
