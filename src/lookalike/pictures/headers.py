"""What must be known before a decoder runs, and that the decoders do not tell."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from PIL.ExifTags import Base as Tag

from lookalike.errors import PictureError

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

CUT_OFF = "the file is cut off; copy or download it again"


def boxes(data: bytes) -> Iterator[tuple[bytes, int]]:
    """The name and the start of the contents of each top-level box of a HEIF, AVIF, CR3 or JPEG XL file."""
    start = 0
    while start + 8 <= len(data):
        size, name, header = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8], 8
        if size == 1:
            size, header = int.from_bytes(data[start + 8 : start + 16]), 16
        # Phones append data of their own, so only a box that holds pixels can prove a cut.
        if start + size > len(data) and name in (b"mdat", b"jxlc", b"jxlp"):
            raise PictureError(CUT_OFF)
        yield name, start + header
        start = start + size if size >= header else len(data)


def tiff_directory(data: bytes, offset: int | None = None) -> "ImageFileDirectory_v2":
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    tags = ImageFileDirectory_v2(data[: 16 if data[2] == ord("+") else 8])
    stream = io.BytesIO(data)
    stream.seek(offset or tags.next)
    tags.load(stream)
    return tags


def check_tiff_is_whole(data: bytes) -> None:
    """Look where the pixels end: a RAW file's preview survives a cut, and libtiff would print about one."""
    first = tiff_directory(data)
    if Tag.ImageWidth not in first and Tag.Make not in first:
        raise PictureError(CUT_OFF)
    for tags in [first, *(tiff_directory(data, at) for at in first.get(Tag.SubIFDs, ()))]:
        starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
        lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
        if any(start + length > len(data) for start, length in zip(starts, lengths, strict=False)):
            raise PictureError(CUT_OFF)


class JxlHeader(NamedTuple):
    width: int
    height: int
    animated: bool


_JXL_RATIOS = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]


def jxl_header(data: bytes) -> JxlHeader:
    """Read a JPEG XL codestream's first fields; the plugin decodes every pixel before it says anything."""
    start = 0
    if not data.startswith(b"\xff\x0a"):
        start = [at + 4 * (name == b"jxlp") for name, at in boxes(data) if name in (b"jxlc", b"jxlp")][0]  # noqa: RUF015
    bits = int.from_bytes(data[start + 2 : start + 34], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def length(small: int) -> int:
        return 8 * (take(5) + 1) if small else take((9, 13, 18, 30)[take(2)]) + 1

    small = take(1)
    height = length(small)
    ratio = take(3)
    width = height * _JXL_RATIOS[ratio - 1][0] // _JXL_RATIOS[ratio - 1][1] if ratio else length(small)
    if take(1) or not take(1):  # all defaults, or no extra fields
        return JxlHeader(width, height, animated=False)
    take(3)  # orientation
    # The animation flag comes after two rare fields. A file with either may be animated.
    return JxlHeader(width, height, animated=take(3) != 0)
