"""Move one file so that nothing is overwritten, and no name ever stands for a part of a file."""

import errno
import os
import shutil
from pathlib import Path

from lookalike.pictures.read import digest_of_file


def relocate(source: Path, destination: Path, digest: bytes) -> None:
    """After an interruption the file is whole under either name or both, and an `unfinished` one may remain."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        _rename(source, destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy(source, destination, digest)
        source.unlink()


def unfinished(destination: Path, digest: bytes) -> Path:
    """The hidden name of a copy on its way to another disk."""
    return destination.with_name(f".lookalike-{digest.hex()}.part")


def holds(path: Path, digest: bytes) -> bool:
    """Whether a real file with these bytes is there."""
    return not path.is_symlink() and path.is_file() and digest_of_file(path) == digest


def _copy(source: Path, destination: Path, digest: bytes) -> None:
    copy = unfinished(destination, digest)
    with source.open("rb") as original, copy.open("wb") as file:
        shutil.copyfileobj(original, file)
        file.flush()
        os.fsync(file.fileno())
    shutil.copystat(source, copy)
    if not holds(copy, digest):
        raise OSError(errno.EIO, "its copy on the other disk came out different")
    _rename(copy, destination)
    if os.name != "nt":  # the new name must survive a power cut before the old one goes
        directory = os.open(destination.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)


def _rename(source: Path, destination: Path) -> None:
    """Unlike a rename, a hard link never replaces a file. Not every disk has them."""
    try:
        os.link(source, destination)
    except OSError:
        if os.path.lexists(destination):
            raise FileExistsError(errno.EEXIST, "another file has that name") from None
        os.rename(source, destination)
    else:
        source.unlink()
