"""Every tag in a file's EXIF, IPTC, XMP and text, as a name and a value. `recorded` makes sense of them."""

import contextlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PIL import ExifTags, Image
from PIL.ExifTags import IFD

from lookalike.pictures.headers import boxes
from lookalike.pictures.opening import is_deep_color, open_image

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Tags = Iterator[tuple[str, object]]

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
# The XMP of programs about themselves, their files and their history of savings.
_PROGRAM_NAMESPACES = re.compile(r"/xap/1\.0/(mm|t/pg|g/img)/|/xmp/note/|gimp\.org|adobe:ns:meta|/XML/1998/")
_IPTC_NAMES = {
    **{5: "Title", 25: "Keywords", 55: "IptcDate", 60: "IptcTime", 62: "IptcDigitizedDate", 63: "IptcDigitizedTime"},
    **{80: "Creator", 90: "City", 92: "Location", 95: "State", 100: "CountryCode", 101: "Country", 105: "Headline"},
    **{110: "Credit", 115: "Source", 116: "Copyright", 120: "Description", 0: "Version", 65: "Software", 70: "Version"},
}
_TIFF_XMP, _TIFF_IPTC, _PHOTOSHOP_IPTC = 700, 33723, 0x0404


def tags_of(data: bytes, kind: str) -> Tags:
    """For any format but RAW. Raises what Pillow raises."""
    if kind == "TIFF" and is_deep_color(data, kind):  # which Pillow may refuse to open
        (exif := Image.Exif()).load(data)
        yield from _exif(exif)
        return
    image = open_image(data, kind)
    texts = dict(getattr(image, "text", {}))  # which also reads what follows a PNG's pixels
    for page in range(getattr(image, "n_frames", 1) if kind == "TIFF" else 1):
        if page:
            image.seek(page)
        yield from _exif(image.getexif())
    packets = [data[start:end] for name, start, end in boxes(data) if name == b"xml "] if data[4:8] == b"JXL " else []
    for packet in filter(None, [image.info.get("xmp"), *packets]):
        yield from xmp_tags(packet)
    yield from _iptc(image.info.get("photoshop", {}).get(_PHOTOSHOP_IPTC, b""))
    comments = [part for name, part in getattr(image, "applist", ()) if name == "COM"] or [image.info.get("comment")]
    yield from (("Comment", comment) for comment in comments if comment)
    if abs(image.info.get("gamma", 1 / 2.2) - 1 / 2.2) > 0.01:
        yield "Gamma", image.info["gamma"]
    for name, text in texts.items():
        yield from _png_text(name, text)


def xmp_tags(packet: bytes | str) -> Tags:
    from xml.etree import ElementTree

    text = packet.encode() if isinstance(packet, str) else packet
    try:
        root = ElementTree.fromstring(text[text.find(b"<") : text.rfind(b">") + 1])
    except ElementTree.ParseError:
        yield from [("XMP", text)] if text.strip(b"\0 \r\n") else []
    else:
        yield from _properties(root, "")


def _properties(element: "Element", outer: str) -> Tags:
    """A field of a structure is named `Structure/Field`."""

    def named(tag: str) -> str:
        own = "" if tag.startswith((_RDF, "{adobe:ns:meta/}")) else tag.rpartition("}")[2]
        return "/".join(filter(None, (outer, own)))

    outer = named(element.tag)
    for tag, value in element.attrib.items():
        if not _PROGRAM_NAMESPACES.search(tag) and (tag == f"{_RDF}resource" or not tag.startswith(_RDF)):
            yield named(tag), value
    if outer and element.text:
        yield outer, element.text
    for child in element:
        if not _PROGRAM_NAMESPACES.search(child.tag):
            yield from _properties(child, outer)


def _exif(exif: Image.Exif) -> Tags:
    for number, value in [*exif.items(), *exif.get_ifd(IFD.Exif).items()]:
        if number == _TIFF_XMP:
            yield from xmp_tags(value[0] if isinstance(value, tuple) else value)
        elif number != _TIFF_IPTC:
            yield ExifTags.TAGS.get(number, f"tag {number}"), value
    if _TIFF_IPTC in exif:
        yield from _iptc(_as_bytes(exif[_TIFF_IPTC], exif.endian))
    for number, value in exif.get_ifd(IFD.GPSInfo).items():
        yield ExifTags.GPSTAGS.get(number, f"GPS tag {number}"), value


def _as_bytes(value: bytes | int | tuple[int, ...], endian: str | None) -> bytes:
    """Photoshop stores IPTC as if it were 32-bit numbers."""
    if isinstance(value, bytes):
        return value
    return b"".join(
        number.to_bytes(4, "little" if endian == "<" else "big")
        for number in (value if isinstance(value, tuple) else [value])
    )


def _iptc(block: bytes) -> Tags:
    at = 0
    while block[at : at + 1] == b"\x1c" and at + 5 <= len(block):
        record, number, size = block[at + 1], block[at + 2], int.from_bytes(block[at + 3 : at + 5])
        at += 5 + size
        if record == 2:  # the others are about transmission and encoding
            yield _IPTC_NAMES.get(number, f"IPTC field {number}"), block[at - size : at]


def _png_text(name: str, text: str) -> Tags:
    """ImageMagick wraps other metadata in text: as hexadecimal after three lines of heading, or a tag a line."""
    kind = name.removeprefix("Raw profile type ").lower()
    if name == "XML:com.adobe.xmp" or name == "Raw profile type exif":
        return  # Pillow has unwrapped these
    if kind in ("xmp", "iptc", "8bim") and name != kind:
        with contextlib.suppress(ValueError):
            block = bytes.fromhex("".join(text.split("\n")[3:]))
            yield from xmp_tags(block) if kind == "xmp" else _iptc(block[max(0, block.find(b"\x1c")) :])
            return
    yield name.removeprefix("exif:"), text
