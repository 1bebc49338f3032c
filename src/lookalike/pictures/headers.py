"""What must be known before a decoder runs, and that the decoders do not tell."""

import io
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import TiffTags
from PIL.ExifTags import Base as Tag

from lookalike.errors import PictureError

if TYPE_CHECKING:
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

CUT_OFF = "the file is cut off; copy or download it again"


class Box(NamedTuple):
    name: bytes
    start: int  # of its contents
    end: int


def boxes(data: bytes) -> Iterator[Box]:
    """The top-level boxes of a HEIF, AVIF, CR3, JPEG 2000 or JPEG XL file. Appended bytes count as one more."""
    start = 0
    while start < len(data):
        size, name, header = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8], 8
        if size == 1:
            size, header = int.from_bytes(data[start + 8 : start + 16]), 16
        # Phones append data of their own, so only a box that holds pixels can prove a cut.
        if start + size > len(data) and name in (b"mdat", b"jxlc", b"jxlp"):
            raise PictureError(CUT_OFF)
        end = start + size if size >= header else len(data)
        is_box = start + header <= end <= len(data) and name.strip().isalnum()
        yield Box(name, start + header, end) if is_box else Box(b"", start, end)
        start = end


def has_boxes(data: bytes) -> bool:
    return data[4:8] in (b"ftyp", b"jP  ", b"JXL ")


def in_boxes(data: bytes, wanted: bytes) -> bytes:
    """All that the top-level boxes of one name hold."""
    return b"".join(data[start:end] for name, start, end in boxes(data) if name == wanted)


def png_chunks(data: bytes) -> Iterator[Box]:
    """Up to the closing one. Each has its size and name before it, and its checksum after it."""
    at, name = 8, b""
    while at < len(data) and name != b"IEND":
        name, end = data[at + 4 : at + 8], at + 8 + int.from_bytes(data[at : at + 4])
        yield Box(name, at + 8, end)
        at = end + 4


def tiff_directory(data: bytes, offset: int | None = None) -> "ImageFileDirectory_v2":
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    tags = ImageFileDirectory_v2(data[: 16 if data[2] == ord("+") else 8])
    stream = io.BytesIO(data)
    stream.seek(offset or tags.next)
    tags.load(stream)
    return tags


def tiff_values(tags: "ImageFileDirectory_v2") -> dict[int, Any]:
    """All of them, read now. XMP and IPTC come as bytes, whatever type they claim to be."""
    tags.tagtype |= dict.fromkeys((Tag.XMLPacket, Tag.IPTCNAA), TiffTags.BYTE)
    return dict(tags)


def check_tiff_is_whole(data: bytes) -> None:
    """Look where the pixels end: a RAW file's preview survives a cut, and libtiff would print about one."""
    first = tiff_directory(data)
    if Tag.ImageWidth not in first and Tag.Make not in first:
        raise PictureError(CUT_OFF)
    directories = first, *(tiff_directory(data, at) for at in first.get(Tag.SubIFDs, ()))
    if max(map(end_of_tiff_pixels, directories)) > len(data):
        raise PictureError(CUT_OFF)


def end_of_tiff_pixels(tags: Mapping[int, Any]) -> int:
    starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
    lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
    return int(max(map(sum, zip(starts, lengths, strict=False)), default=0))


class JxlHeader(NamedTuple):
    width: int
    height: int
    animated: bool = False
    depth: int = 8
    lossless: bool = False


_JXL_RATIOS = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]


def jxl_header(data: bytes) -> JxlHeader:
    """Read a JPEG XL codestream's first fields; the plugin decodes every pixel before it says anything."""
    start = 0
    if not data.startswith(b"\xff\x0a"):
        start = [at + 4 * (name == b"jxlp") for name, at, _ in boxes(data) if name in (b"jxlc", b"jxlp")][0]  # noqa: RUF015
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
    if take(1):  # all defaults
        return JxlHeader(width, height)
    # After the orientation come two rare fields and the animation flag. A file with any of them may be animated.
    if take(1) and take(6) >> 3:
        return JxlHeader(width, height, animated=True, lossless=True)
    is_float, choice = take(1), take(2)
    depth = 32 if is_float else take(6) + 1 if choice == 3 else (8, 10, 12)[choice]
    take(1)
    extra_channels = take(2)
    if is_float or extra_channels > 1 or (extra_channels and not take(1)):  # anything but plain 8-bit alpha
        return JxlHeader(width, height, depth=max(depth, 16), lossless=True)
    return JxlHeader(width, height, depth=depth, lossless=not take(1))  # only lossy coding uses the XYB colors
