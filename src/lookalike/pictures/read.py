"""Accept a picture in any of the forms that callers have one in."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import Image

from lookalike.arrays import Pixels
from lookalike.errors import PictureError, UsageError
from lookalike.pictures.appearance import fit, shrink
from lookalike.pictures.decode import WORKING_SIDE, Picture, Region, decode, from_image
from lookalike.pictures.formats import check_bytes

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | bytes | BinaryIO | Image.Image | Pixels


def read_picture(source: Source, side: int | None = WORKING_SIDE, region: Region | None = None) -> Pixels:
    """The working picture: height x width x 3, uint8, upright, sRGB, at most `side` pixels long."""
    return load(source, side, region).pixels


def load(source: Source, side: int | None = WORKING_SIDE, region: Region | None = None) -> Picture:
    """The same, or a region of it, with the size and format of the whole."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.shape[2:] != (3,) or not source.size:
            raise PictureError(f"an array must be height x width x 3, uint8; not {source.shape}, {source.dtype}")
        height, width = source.shape[:2]
        if not region:
            return Picture(shrink(np.ascontiguousarray(source), fit((width, height), side)), width, height, "")
        source = Image.fromarray(source)
    if isinstance(source, Image.Image):
        return from_image(source, side, region)
    data = read_bytes(source)
    with _naming(source):
        return decode(data, side, region)


def read_bytes(source: Source) -> bytes:
    with _naming(source), contextlib.ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(open(os.path.expanduser(source), "rb"))
            check_bytes(os.fstat(source.fileno()).st_size)
        data = _up_to_the_limit(source.read) if hasattr(source, "read") else source
        if not isinstance(data, bytes | bytearray | memoryview):
            raise PictureError("a picture is a path, bytes, a file opened with 'rb', a Pillow image or an array")
        return bytes(data)


def rereadable(source: Source) -> Source:
    """The same picture, in a form that can be loaded more than once."""
    return read_bytes(source) if hasattr(source, "read") else source


def digest_of(data: bytes) -> bytes:
    """What the index knows a file's content by."""
    return hashlib.sha256(data).digest()[:16]


def digest_of_file(path: Path) -> bytes:
    """The same, for a file of any size."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:16]


def _up_to_the_limit(read: Callable[[int], bytes]) -> bytes:
    """An endless stream is refused too."""
    data = bytearray()
    while block := read(1 << 24):
        data += block
        check_bytes(len(data))
    return bytes(data)


@contextlib.contextmanager
def _naming(source: Source) -> Iterator[None]:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"
    try:
        yield
    except UsageError:
        raise
    except (OSError, PictureError, TypeError, ValueError) as error:
        raise PictureError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
