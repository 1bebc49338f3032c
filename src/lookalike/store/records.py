"""What passes into and out of the catalogue."""

import enum
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from lookalike.pictures.read import digest_of
from lookalike.pictures.walk import Stamp, as_directory, stamp_of

Folders: TypeAlias = tuple[Path, ...]  # resolved; none means the whole index


class State(enum.IntEnum):
    WAITING = 0
    INDEXED = 1
    SKIPPED = 2  # until it changes
    RETRY = 3  # at the next update
    NO_PICTURE = 4
    MISSING = 5


class File(NamedTuple):
    """An indexed picture file."""

    id: int
    path: Path
    content: int
    digest: bytes
    width: int
    height: int
    format: str
    size: int
    modified: int  # nanoseconds
    changed: int
    device: int
    inode: int

    @property
    def identity(self) -> tuple[int, int, int]:
        """The same for every path that leads to this file."""
        return self.content, self.device, self.inode or -self.id

    def identity_now(self) -> tuple[int, int, int] | None:
        """As the disk has it today, or None if the file has changed or gone since it was indexed."""
        try:
            size, modified, changed, device, inode = stamp_of(os.stat(self.path))
        except OSError:
            return None
        unchanged = (size, modified, changed) == (self.size, self.modified, self.changed)
        return self._replace(device=device, inode=inode).identity if unchanged else None


class Job(NamedTuple):
    """A file that has to be read."""

    id: int
    path: bytes
    stamp: Stamp
    content: int | None  # what it last held


class Outcome(NamedTuple):
    """What reading a file gave."""

    state: State
    problem: str | None = None
    digest: bytes = b""
    facts: tuple[int, int, int, str] | None = None  # size, width, height, format; None if it was only hashed
    signatures: Sequence[bytes] = ()


class Skipped(NamedTuple):
    path: Path
    reason: str


def each_file_once(files: Iterable[File]) -> list[File]:
    """By the first of its paths."""
    found: dict[object, File] = {}
    for file in files:
        found.setdefault(file.identity, file)
    return list(found.values())


def picture_key(fingerprint: bytes, width: int, height: int) -> bytes:
    """What stays the same while only a file's metadata changes."""
    return digest_of(fingerprint + f"{width}x{height}".encode())


def to_path(raw: bytes) -> Path:
    return Path(os.fsdecode(raw))


def within(folders: Folders, column: str = "directories.path") -> tuple[str, list[bytes]]:
    """An SQL condition, and its parameters, for paths in these folders."""
    starts = [as_directory(folder) for folder in folders]
    condition = " OR ".join([f"({column} >= ? AND {column} < ?)"] * len(starts)) or "1"
    return f"({condition})", [end for start in starts for end in (start, start[:-1] + bytes([start[-1] + 1]))]
