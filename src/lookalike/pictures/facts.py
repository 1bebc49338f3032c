"""What the index keeps about a picture beside its signatures: when and with what it was taken, and any damage."""

import functools
import re
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

from lookalike.pictures.decode import DAMAGE
from lookalike.pictures.recorded import TAKEN, as_text, is_stamped, time_fields
from lookalike.pictures.tags import Tags, exif_blocks, xmp_tags

_TEXT_TAGS = {
    271: "Make",
    272: "Model",
    305: "Software",
    306: "DateTime",
    36867: "DateTimeOriginal",
    36868: "CreateDate",
}
_EXIF_DIRECTORY, _TIFF_XMP = 34665, 700
_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
_XMP_TIMES = ["DateTimeOriginal", "DateCreated", "CreateDate"]  # the most telling first


class Facts(NamedTuple):
    taken: str | None  # by the camera's clock, as "2020-05-01 10:00:00" or only the date
    camera: str | None
    damage: str | None  # what the decoder noticed, though it gave a picture


def facts_of(data: bytes, metadata: Mapping[Any, Any]) -> Facts:
    """From the file's bytes, and what decoding found in them."""
    return Facts(*_origin(data, metadata), metadata.get(DAMAGE))


def _origin(data: bytes, metadata: Mapping[Any, Any]) -> tuple[str | None, str | None]:
    """The time taken and the camera. EXIF comes first, and XMP fills in what it lacks."""
    tags = dict(tag for block in exif_blocks(data, metadata) for tag in _text_tags(block))
    packet = tags.pop("XMP", None) or metadata.get("xmp")
    if not (tags or packet):
        return None, None
    taken = _time(tags, ["DateTimeOriginal"])
    if packet and not (taken and "Model" in tags):
        from_xmp = dict(xmp_tags(packet))  # type: ignore[arg-type]
        taken, tags = taken or _time(from_xmp, _XMP_TIMES), from_xmp | tags
    taken = taken or _time(tags, ["CreateDate"] if is_stamped(tags) else ["CreateDate", "DateTime"])
    return taken, _camera(tags.get("Make", ""), tags.get("Model", ""))


@functools.lru_cache
def _camera(*make_and_model: object) -> str | None:
    make, model = map(as_text, make_and_model)
    repeats_make = model.lower().startswith(make.lower().partition(" ")[0])
    return (model if repeats_make else f"{make} {model}".strip()) or None


def _time(tags: Mapping[str, object], names: list[str]) -> str | None:
    times = (dict(time_fields(TAKEN, as_text(tags[name]))).get(TAKEN, "") for name in names if name in tags)
    return next(filter(_DATE.match, times), None)


def _text_tags(block: bytes) -> Tags:
    """Pillow would build every tag of both directories, which takes longer than decoding a small picture."""
    order = "<" if block[:2] == b"II" else ">"
    try:
        starts = [struct.unpack_from(f"{order}I", block, 4)[0]]
        for start in starts:
            (count,) = struct.unpack_from(f"{order}H", block, start)
            entries = struct.iter_unpack(f"{order}HHII", block[start + 2 : start + 2 + 12 * count])
            for number, (tag, _, length, offset) in enumerate(entries):
                if tag == _EXIF_DIRECTORY and len(starts) == 1:
                    starts.append(offset)
                elif tag == _TIFF_XMP:
                    yield "XMP", block[offset : offset + length]
                elif tag in _TEXT_TAGS:
                    at = offset if length > 4 else start + 12 * number + 10  # a short value stands in its entry
                    yield _TEXT_TAGS[tag], block[at : at + min(length, 200)].partition(b"\0")[0]
    except struct.error:
        return  # viewers show a picture whatever is wrong with its metadata
