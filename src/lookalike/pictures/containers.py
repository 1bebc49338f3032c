"""What a file holds beside its picture and its metadata: clips, maps, layers, and data that we do not know."""

import io
import re
from collections.abc import Callable, Iterator

from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from lookalike.errors import PictureError
from lookalike.pictures.decode import decode
from lookalike.pictures.headers import boxes, end_of_tiff_pixels, has_boxes, in_boxes, png_chunks, tiff_values
from lookalike.pictures.mending import refused_chunks
from lookalike.pictures.opening import open_image
from lookalike.pictures.read import digest_of

Payloads = dict[bytes, str]  # by its digest, what each is in words
_Found = Iterator[tuple[str, bytes]]

_PADDING = b"\0\xff\r\n\t "
_NEXT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_USUAL_SEGMENTS = (
    *(b"JFIF\0", b"JFXX\0", b"AVI1", b"Exif\0", b"ICC_PROFILE\0", b"MPF\0", b"Adobe", b"Ducky", b"Photoshop 3.0\0"),
    b"http://ns.adobe.com/xap/1.0/\0",
)
_USUAL_CHUNKS = frozenset(
    b"IHDR PLTE IDAT IEND tRNS cHRM gAMA iCCP sBIT sRGB bKGD hIST pHYs sPLT tIME tEXt zTXt iTXt eXIf acTL fcTL fdAT "
    b"iDOT orNT VP8 VP8L VP8X ALPH ANIM ANMF ICCP EXIF XMP".split()
)
_USUAL_BOXES = frozenset(b"ftyp meta mdat free skip jP jp2h jp2c JXL jxll jxli jxlc jxlp jbrd Exif xml".split())
_TIFF_LAYERS, _TIFF_PHOTOSHOP = 37724, 34377
_PHOTOSHOP_PATHS = range(2000, 2998)
# In the order of trial: bytes that give a part away, and what it then is.
_SIGNS = {
    rb"ftyp(?!hei|avi|mif)": "a motion clip",
    rb"hdrgm|HDRGainMap|hdrgainmap|21496|tmap": "a gain map",
    rb"(?i)depth": "a depth map",
    rb"\A\xff\xd8\xff": "a second picture, such as a gain map",
}


def payloads_of(data: bytes, kind: str) -> Payloads:
    """For any format but RAW."""
    return {digest_of(part): name for name, part in _READERS.get(kind, _unread_end)(data, kind)}


def _jpeg(data: bytes, kind: str) -> _Found:
    at = 2
    while (found := _NEXT_MARKER.search(data, at)) and (marker := found[0][1]) != 0xD9:
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        segment = data[found.end() + 2 : at]
        has_notes = segment.startswith(b"Ducky") and len(segment) > 15  # more than Save for Web's quality
        if 0xE0 <= marker <= 0xEF and (has_notes or not segment.startswith(_USUAL_SEGMENTS)):
            yield from _unknown(segment, f"extra data (APP{marker - 0xE0})")
    yield from _unknown(data[found.end() :] if found else b"")
    resources = open_image(data, kind).info.get("photoshop", {})
    yield from (("a clipping path", resources[number]) for number in resources if number in _PHOTOSHOP_PATHS)


def _png(data: bytes, _: str) -> _Found:
    texts, end = dict[bytes, bytes](), 0
    yield from (("a part that cannot be read", chunk.body) for chunk in refused_chunks(data))
    for name, start, end in png_chunks(data):
        yield from _unless_usual(name, part := data[start:end], _USUAL_CHUNKS)
        if name in (b"tEXt", b"zTXt", b"iTXt"):
            if texts.get(keyword := part.partition(b"\0")[0], part) != part:  # Pillow reads only the last
                yield "a further text", texts[keyword]
            texts[keyword] = part
    yield from _unknown(data[end + 4 :])


def _webp(data: bytes, _: str) -> _Found:
    at, end = 12, 8 + int.from_bytes(data[4:8], "little")
    while at < min(end, len(data)):
        name, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        yield from _unless_usual(name, data[at + 8 : at + 8 + size], _USUAL_CHUNKS)
        at += 8 + size + size % 2
    yield from _unknown(data[end:])


def _gif(data: bytes, _: str) -> _Found:
    def palette_bytes(flags: int) -> int:
        return 6 << (flags & 7) if flags & 128 else 0

    at, frames = 13 + palette_bytes(data[10]), 0
    while data[at : at + 1] in (b"!", b","):  # an extension, or a frame
        start, at = at, at + (2 if data[at] == ord("!") else 11 + palette_bytes(data[at + 9]))
        while at < len(data) and data[at]:
            at += 1 + data[at]
        at += 1
        if data.startswith(b"!\xff", start) and not data.startswith(b"NETSCAPE", start + 3):
            yield "another program's data", data[start:at]
        elif data.startswith(b"!\xfe", start) and frames:  # Pillow reads only those before the first
            yield "a further comment", data[start:at]
        frames += data[start] == ord(",")
    yield from _unknown(data[at + 1 :])


def _boxed(data: bytes, kind: str) -> _Found:
    if not has_boxes(data):  # a bare stream
        yield from _unread_end(data, kind)
        return
    for name, start, end in boxes(data):
        yield from _unless_usual(name, data[start:end], _USUAL_BOXES)
    # A map is coded among the picture's own tiles, so only a file with the same tiles is sure to have it.
    items = in_boxes(data, b"meta")
    if signs := re.findall(rb"auxC\0{4}(?!\S*(?:auxid:1|alpha)\0)[^\0]*|infe.{8}(?:tmap|uri )", items, re.DOTALL):
        yield _named(b"".join(signs), "a depth or gain map"), in_boxes(data, b"mdat")


def _tiff(data: bytes, kind: str) -> _Found:
    from PIL.TiffImagePlugin import TiffImageFile

    image, end = TiffImageFile(stream := _Measured(data)), 0
    for page in range(image.n_frames):
        image.seek(page)
        tags, exif = tiff_values(image.tag_v2), image.getexif()
        if IFD.Interop in {**exif.get_ifd(IFD.Exif), **exif.get_ifd(IFD.GPSInfo)}:
            exif.get_ifd(IFD.Interop)
        end = max(end, end_of_tiff_pixels(tags), stream.reach)
        if _TIFF_LAYERS in tags:
            yield "layers", repr(tags[_TIFF_LAYERS]).encode()
        resources = bytes(tags.get(_TIFF_PHOTOSHOP, b""))
        if re.search(rb"8BIM(\x07[\xd0-\xff]|[\x08-\x0a].)", resources, re.DOTALL):
            yield "a clipping path", resources
        if Tag.SubIFDs in tags:
            yield "further pictures", data
    yield from _unknown(data[end:])


def _unread_end(data: bytes, kind: str) -> _Found:
    """Where a format does not tell its end: the picture must need the last byte."""
    try:
        decode(data.rstrip(_PADDING)[:-1])
    except PictureError:
        return
    yield "appended data", data


class _Measured(io.BytesIO):
    """Notes how far it has been read."""

    reach = 0

    def read(self, size: int | None = -1, /) -> bytes:
        part = super().read(size)
        self.reach = max(self.reach, self.tell())
        return part


def _unless_usual(name: bytes, part: bytes, usual: frozenset[bytes]) -> _Found:
    if name.strip() not in usual:
        yield from _unknown(part, f"extra data ({name.decode('latin-1').strip()})" if name else "appended data")


def _unknown(part: bytes, otherwise: str = "appended data") -> _Found:
    if part.strip(_PADDING):
        yield _named(part, otherwise), part.rstrip(_PADDING)


def _named(part: bytes, otherwise: str) -> str:
    return next((name for sign, name in _SIGNS.items() if re.search(sign, part[:65536])), otherwise)


_READERS: dict[str, Callable[[bytes, str], _Found]] = {
    **{"JPEG": _jpeg, "PNG": _png, "WEBP": _webp, "GIF": _gif, "TIFF": _tiff},
    **dict.fromkeys(["HEIF", "AVIF", "JXL", "JPEG2000"], _boxed),
}
