"""What passes into and out of the catalogue."""

import enum
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from lookalike.pictures.facts import Facts
from lookalike.pictures.read import digest_of
from lookalike.pictures.walk import Stamp, as_directory, stamp_of

Folders: TypeAlias = tuple[Path, ...]  # resolved


class State(enum.IntEnum):
    """Of a file. In an f-string each is its number, so SQL can name it."""

    WAITING = 0
    INDEXED = 1
    SKIPPED = 2  # until it changes
    RETRY = 3  # at the next update
    NO_PICTURE = 4
    MISSING = 5
    IN_CLOUD = 6


def in_state(*states: State) -> str:
    """An SQL condition for states other than `INDEXED`. The first half lets SQLite use its index of those few."""
    return f"state != {State.INDEXED} AND state IN ({', '.join(map(str, states))})"


VIDEO = "VIDEO"  # the format of a `File` that is one
IS_INDEXED = f"state = {State.INDEXED}"
IN_FOLDER = "path >= ? AND path < ?"  # with `within` as the parameters
IN_LIST = "IN (SELECT value FROM json_each(?))"  # with `as_list` as the parameter


def as_list(ids: Iterable[int]) -> str:
    return json.dumps([int(one) for one in ids])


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
    taken: str | None = None  # as `Facts` has these
    camera: str | None = None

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
    header: tuple[int, int, int, str] | None = None  # size, width, height, format; None if it was only hashed
    facts: Facts | None = None
    signatures: Sequence[bytes | str] = ()  # for each describer; a text says why it failed


class Skipped(NamedTuple):
    path: Path
    reason: str


def each_file_once(files: Iterable[File]) -> list[File]:
    """By the first of its paths."""
    found: dict[object, File] = {}
    for file in files:
        found.setdefault(file.identity, file)
    return list(found.values())


def as_on_disk(files: Iterable[File]) -> list[File]:
    """Without those that have changed or gone, and each once, by a path with no link in it if it has one."""
    present = [file._replace(device=now[1], inode=max(0, now[2])) for file in files if (now := file.identity_now())]
    return each_file_once(sorted(present, key=lambda file: os.path.realpath(file.path) != str(file.path)))


def picture_key(fingerprint: bytes, width: int, height: int) -> bytes:
    """What stays the same while only a file's metadata changes."""
    return digest_of(fingerprint + f"{width}x{height}".encode())


def to_path(raw: bytes) -> Path:
    return Path(os.fsdecode(raw))


def within(folder: Path) -> list[bytes]:
    """The parameters of `IN_FOLDER`."""
    start = as_directory(folder)
    return [start, start[:-1] + bytes([start[-1] + 1])]
