"""Every tag in a file's EXIF, IPTC, XMP and text, as a name and a value. `recorded` makes sense of them."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from PIL import ExifTags
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from lookalike.pictures.headers import boxes, has_boxes, tiff_directory, tiff_values
from lookalike.pictures.opening import open_image

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Tags = Iterator[tuple[str, object]]

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
# The XMP of programs about themselves, their files and their history of savings.
_PROGRAM_NAMESPACES = re.compile(
    r"/xap/1\.0/(mm/(?!}PreservedFileName)|t/pg/|g/img/)|/xmp/note/|gimp\.org|adobe:ns:meta|/XML/1998/"
)
_IPTC_NAMES = {
    **{5: "Title", 25: "Keywords", 55: "IptcDate", 60: "IptcTime", 62: "IptcDigitizedDate", 63: "IptcDigitizedTime"},
    **{80: "Creator", 90: "City", 92: "Location", 95: "State", 100: "CountryCode", 101: "Country", 105: "Headline"},
    **{110: "Credit", 115: "Source", 116: "Copyright", 120: "Description", 0: "Version", 65: "Software", 70: "Version"},
}
_INNER_DIRECTORIES = {IFD.Exif: ExifTags.TAGS, IFD.GPSInfo: ExifTags.GPSTAGS, IFD.Interop: ExifTags.TAGS}
_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_PHOTOSHOP_IPTC, _PHOTOSHOP_NAMES = 1028, {1008: "Caption", 1034: "CopyrightFlag", 1035: "URL"}


def tags_of(data: bytes, kind: str) -> Tags:
    """For any format but RAW. Raises what Pillow raises."""
    if kind == "TIFF":
        yield from _exif(data)
        return
    image = open_image(data, kind)
    texts = dict(getattr(image, "text", {}))  # which also reads what follows a PNG's pixels
    segments: list[tuple[str, bytes]] = getattr(image, "applist", [])
    for block in exif_blocks(data, image.info):
        yield from _exif(block)
    packets = {image.info.get("xmp"), *(part[len(_JPEG_XMP) :] for _, part in segments if part.startswith(_JPEG_XMP))}
    if has_boxes(data):
        packets.update(data[start:end] for name, start, end in boxes(data) if name == b"xml ")
    for packet in filter(None, packets):
        yield from xmp_tags(packet)
    resources = image.info.get("photoshop", {})
    yield from _iptc(resources.get(_PHOTOSHOP_IPTC, b""))
    yield from (
        (name, resources[number].strip(b"\0")) for number, name in _PHOTOSHOP_NAMES.items() if number in resources
    )
    comments: list[object] = [part for name, part in segments if name == "COM"]
    comments += [image.info.get("comment"), *re.findall(rb"#(.*)", _ppm_header(data) if kind == "PPM" else b"")]
    yield from (("Comment", comment) for comment in comments if comment)
    if abs(image.info.get("gamma", 1 / 2.2) - 1 / 2.2) > 0.01:
        yield "Gamma", image.info["gamma"]
    for name, text in texts.items():
        yield from _png_text(name, text)


def exif_blocks(data: bytes, metadata: Mapping[Any, Any]) -> list[bytes]:
    """The parts of a file that are laid out as TIFF, given the `info` that Pillow found in it."""
    if data[:2] in (b"II", b"MM"):  # TIFF itself, and most RAW formats
        return [data]
    if data[4:12] == b"ftypcrx ":  # Canon's RAW has a box for each directory
        return [data[found.end() : found.end() + 65536] for found in re.finditer(rb"CMT[12]", data[:65536])]
    block = metadata.get("exif") or ((text := metadata.get("Raw profile type exif")) and _unwrapped(text))
    if isinstance(block, bytes) and (start := re.search(rb"II\*\0|MM\0\*", block)):
        return [block[start.start() :]]
    return []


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
    found: list[tuple[str, object]] = [
        (named(tag), value)
        for tag, value in element.attrib.items()
        if not _PROGRAM_NAMESPACES.search(tag) and (tag == f"{_RDF}resource" or not tag.startswith(_RDF))
    ]
    found += [(outer, element.text)] if outer and element.text and element.text.strip() else []
    found += [
        one for child in element if not _PROGRAM_NAMESPACES.search(child.tag) for one in _properties(child, outer)
    ]
    yield from found
    if element.tag == f"{_RDF}li" and len(found) > 1:  # it matters which name goes with which face
        yield outer, "; ".join(sorted(f"{name.removeprefix(outer)}={value}" for name, value in found))


def _exif(block: bytes) -> Tags:
    """Of every page, with the directories inside each."""
    waiting: list[tuple[int | None, Mapping[int, str]]] = [(None, ExifTags.TAGS)]
    for offset, names in waiting:  # which grows meanwhile
        tags = tiff_directory(block, offset)
        further: list[tuple[int, Mapping[int, str]]]
        further = [(tags[number], inner) for number, inner in _INNER_DIRECTORIES.items() if number in tags]
        further += [(tags.next, names)] if offset is None or Tag.ImageWidth in tags else []
        waiting += [one for one in further if 0 < one[0] < len(block) and one not in waiting]
        values = tiff_values(tags)
        yield from xmp_tags(values.pop(Tag.XMLPacket, b""))
        yield from _iptc(values.pop(Tag.IPTCNAA, b""))
        yield from ((names.get(number, f"tag {number}"), value) for number, value in values.items())


def _iptc(block: bytes) -> Tags:
    at = 0
    while block[at : at + 1] == b"\x1c" and at + 5 <= len(block):
        record, number, size = block[at + 1], block[at + 2], int.from_bytes(block[at + 3 : at + 5])
        at += 5 + size
        if record == 2:  # the others are about transmission and encoding
            yield _IPTC_NAMES.get(number, f"IPTC field {number}"), block[at - size : at]


def _png_text(name: str, text: str) -> Tags:
    """ImageMagick wraps other metadata in text, whole or a tag at a time."""
    if name in ("Raw profile type iptc", "Raw profile type 8bim") and (block := _unwrapped(text)):
        yield from _iptc(block[max(0, block.find(b"\x1c")) :])
    elif name == "Raw profile type xmp" and (block := _unwrapped(text)):
        yield from xmp_tags(block)
    elif name not in ("XML:com.adobe.xmp", "Raw profile type exif"):  # which were read above
        yield name.removeprefix("exif:"), text


def _ppm_header(data: bytes) -> bytes:
    found = re.match(rb"P.(?:\s+|#.*|\d+){0,999}", data)
    return found[0] if found else b""


def _unwrapped(text: str) -> bytes:
    """Hexadecimal, after three lines of heading."""
    with contextlib.suppress(ValueError):
        return bytes.fromhex("".join(text.split("\n")[3:]))
    return b""
