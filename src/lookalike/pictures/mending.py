"""Small faults that browsers pass over and our decoders refuse, mended in memory."""

import contextlib
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from lookalike.errors import PictureError
from lookalike.pictures.formats import check_pixels
from lookalike.pictures.headers import CUT_OFF, boxes, png_chunks

_END, _SCAN = b"\xff\xd9", b"\xff\xda"
_NEGLIGIBLE = 0.005  # of a picture
_MOST_INFLATED = 1 << 20  # Pillow's limit on a chunk, which belongs to our host
_LARGEST_PROFILE = 64 << 20
_BEFORE_DEFLATED = {b"iCCP": rb"[^\0]*\0.", b"zTXt": rb"[^\0]*\0.", b"iTXt": rb"[^\0]*\0\x01.[^\0]*\0[^\0]*\0"}


class Chunk(NamedTuple):
    name: bytes
    body: bytes
    start: int  # of all of it
    end: int


def mended(data: bytes, kind: str) -> bytes:
    mend = {"JPEG": _with_end_marker, "MPO": _with_end_marker, "PNG": _without_refused, "AVIF": _with_one_map}.get(kind)
    return mend(data) if mend else data


def refused_chunks(data: bytes) -> Iterator[Chunk]:
    """A PNG's optional chunks that have a bad checksum, or inflate to more than Pillow allows."""
    for name, start, end in png_chunks(data):
        if name[:1].islower() and name != b"fdAT" and end + 4 <= len(data):
            chunk = Chunk(name, data[start:end], start - 8, end + 4)
            is_sound = zlib.crc32(name + chunk.body) == int.from_bytes(data[end : end + 4])
            if not is_sound or len(_inflated(chunk, _MOST_INFLATED)) == _MOST_INFLATED:
                yield chunk


def large_profile(data: bytes) -> bytes | None:
    """That of a PNG, if it is among the refused chunks."""
    profiles = (_inflated(chunk, _LARGEST_PROFILE) for chunk in refused_chunks(data) if chunk.name == b"iCCP")
    return next((profile for profile in profiles if len(profile) >= _MOST_INFLATED), None)


def _inflated(chunk: Chunk, most: int) -> bytes:
    if (heading := _BEFORE_DEFLATED.get(chunk.name)) and (found := re.match(heading, chunk.body, re.DOTALL)):
        with contextlib.suppress(zlib.error):
            return zlib.decompressobj().decompress(chunk.body[found.end() :], most)
    return b""


def _without_refused(data: bytes) -> bytes:
    cuts = [0, *itertools.chain.from_iterable(chunk[2:] for chunk in refused_chunks(data)), len(data)]
    return b"".join(data[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))


def _with_end_marker(data: bytes) -> bytes:
    """Some cameras stop a few blocks early, and some programs leave only the marker out."""
    if data.endswith(_END) or data.rfind(_END) > data.rfind(_SCAN):
        return data
    whole = data[: len(data.rstrip(b"\0")) + 3] + _END  # a broken download may end in zeros, but so may the last block
    check_pixels(*(header := JpegImageFile(io.BytesIO(data))).size)
    try:
        simplejpeg.decode_jpeg(whole, min_width=1, min_height=1)
    except ValueError as complaint:
        if "extraneous bytes before marker 0xd9" in str(complaint):  # the zeros that we kept
            return whole
        if "premature end" not in str(complaint):  # only the first fault is told, so Pillow must see any cut
            return data
        # What is missing comes out as middle gray. In a progressive file it is detail all over, which cannot be told.
        eighth = simplejpeg.decode_jpeg(whole, min_width=1, min_height=1, strict=False)
        gray = (eighth[-2:] == 128).all(axis=2)
        lacks_much = gray[-1].all() or gray.sum() > _NEGLIGIBLE * eighth[..., 0].size
        if lacks_much or "progressive" in header.info or header.mode == "CMYK":
            raise PictureError(CUT_OFF) from None
    return whole


def _with_one_map(data: bytes) -> bytes:
    """Early AVIF encoders list each item's properties in a box of its own. A filler keeps all offsets as they are."""
    for _, start, end in (box for box in boxes(data) if box.name == b"meta"):
        first = data.find(b"ipma", start, end) - 4
        second = first + int.from_bytes(data[first : first + 4])
        if first >= start and data[second + 4 : second + 12] == data[first + 4 : first + 12]:
            after = second + int.from_bytes(data[second : second + 4])
            count = sum(int.from_bytes(data[at + 12 : at + 16]) for at in (first, second))
            heading = (after - first - 16).to_bytes(4) + data[first + 4 : first + 12] + count.to_bytes(4)
            entries = data[first + 16 : second] + data[second + 16 : after]
            # The filler must lie outside the box that holds the maps.
            holder = data.rfind(b"iprp", start, first) - 4
            size = (int.from_bytes(data[holder : holder + 4]) - 16).to_bytes(4)
            filler = (16).to_bytes(4) + b"free" + bytes(8)
            return data[:holder] + filler + size + data[holder + 4 : first] + heading + entries + data[after:]
    return data
