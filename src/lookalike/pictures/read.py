"""Accept a picture in any of the forms that callers have one in."""

import contextlib
import hashlib
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import Image

from lookalike.arrays import Pixels
from lookalike.errors import PictureError, UsageError
from lookalike.pictures.appearance import fit, shrink
from lookalike.pictures.decode import WORKING_SIDE, Picture, decode, from_image
from lookalike.pictures.formats import check_bytes

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | bytes | BinaryIO | Image.Image | Pixels
Region: TypeAlias = tuple[int, int, int, int]  # x, y, width, height, in the upright original's pixels


def read_picture(source: Source, side: int | None = WORKING_SIDE, region: Region | None = None) -> Pixels:
    """The working picture: height x width x 3, uint8, upright, sRGB, at most `side` pixels long."""
    return _read_region(source, region, side) if region else load(source, side).pixels


def _read_region(source: Source, region: Region, side: int | None) -> Pixels:
    """A part of a picture, as sharp as a whole working picture would be."""
    source = rereadable(source)
    _, full_width, full_height, _ = load(source)
    x, y, width, height = region if len(region) == 4 else (0, 0, 0, 0)
    if not (0 <= x < x + width <= full_width and 0 <= y < y + height <= full_height):
        raise UsageError(f"the region must be X,Y,W,H in pixels, inside the {full_width}x{full_height} picture")
    pixels = read_picture(source, side and math.ceil(4 * side * max(full_width, full_height) / max(width, height)))
    down, across = pixels.shape[0] / full_height, pixels.shape[1] / full_width
    rows = slice(int(y * down), math.ceil((y + height) * down))
    return read_picture(pixels[rows, int(x * across) : math.ceil((x + width) * across)], side)


def load(source: Source, side: int | None = WORKING_SIDE) -> Picture:
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.shape[2:] != (3,) or not source.size:
            raise PictureError(f"an array must be height x width x 3, uint8; not {source.shape}, {source.dtype}")
        height, width = source.shape[:2]
        return Picture(shrink(np.ascontiguousarray(source), fit((width, height), side)), width, height, "")
    if isinstance(source, Image.Image):
        return from_image(source, side)
    data = read_bytes(source)
    with _naming(source):
        return decode(data, side)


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
    except (OSError, PictureError, TypeError, ValueError) as error:
        raise PictureError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
