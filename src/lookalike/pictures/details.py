"""What a file holds besides its first picture: further frames, metadata, transparency."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag
from PIL.JpegImagePlugin import JpegImageFile

from lookalike.pictures.decode import Picture, any_failure_as_picture_error, from_image, is_deep_color, open_image
from lookalike.pictures.headers import jxl_header

LOSSLESS_FORMATS = frozenset({"PNG", "BMP", "PPM", "TIFF"})
_ABOUT_THE_PICTURE = {
    *(Tag.Make, Tag.Model, Tag.DateTime, Tag.ImageDescription, Tag.Artist, Tag.Copyright, Tag.Rating),
    *(Tag.XPTitle, Tag.XPComment, Tag.XPAuthor, Tag.XPKeywords, Tag.XPSubject, Tag.IPTCNAA),
}


class Details(NamedTuple):
    metadata: int = 0  # fields that say something about the picture
    taken: str = ""  # as the camera wrote it, down to the second
    taken_fraction: str = ""
    transparent: bool = False
    coarseness: float = 0  # of lossy compression; 0 for none, and less for more than 8 bits
    frames: int = 1
    comparable: bool = True  # whether we can see all that it holds


def details_of(data: bytes, kind: str) -> Details:
    if kind == "RAW" or (kind == "JXL" and jxl_header(data).animated):
        return Details(comparable=False)
    with any_failure_as_picture_error():
        image = _opened(data, kind)
        frames = sum(1 for _ in _frames(image))
        exif = image.getexif()
        shot, place = exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
        notes = [key for key in ("xmp", "photoshop", "comment") if image.info.get(key)] + [*getattr(image, "text", ())]
        return Details(
            metadata=len(_ABOUT_THE_PICTURE & set(exif)) + len(shot) + len(place) + len(notes),
            taken=_time(shot.get(Tag.DateTimeOriginal)),
            taken_fraction=str(shot.get(Tag.SubsecTimeOriginal, "")).strip("\0 "),
            transparent=image.has_transparency_data
            and image.convert("RGBA").getchannel("A").getextrema() != (255, 255),
            coarseness=_coarseness(image, data, kind),
            frames=frames,
            # Measurements are stretched for display, which hides differences in their values.
            comparable=not image.mode.startswith(("I", "F")),
        )


def all_frames(data: bytes, kind: str, side: int) -> Iterator[tuple[Picture, object]]:
    """Each frame or page, with its duration."""
    with any_failure_as_picture_error():
        for frame in _frames(_opened(data, kind)):
            yield from_image(frame, side), frame.info.get("duration")


def _opened(data: bytes, kind: str) -> Image.Image:
    return open_image(data, "MPO" if kind == "JPEG" and b"MPF\0" in data[: 1 << 20] else kind)


def _frames(image: Image.Image) -> Iterator[Image.Image]:
    primary, size = image.tell(), image.size
    for number in range(getattr(image, "n_frames", 1)):
        image.seek(number)
        if image.format != "MPO" or image.size == size:  # a camera's smaller extras are previews or gain maps
            yield image
    image.seek(primary)


def _coarseness(image: Image.Image, data: bytes, kind: str) -> float:
    """JPEG's mean quantization step. Other lossy formats do not tell, so they get a middling one."""
    if isinstance(image, JpegImageFile):
        return sum(image.quantization[min(image.quantization)]) / 64
    if is_deep_color(data, kind):
        return -1
    lossless = kind in LOSSLESS_FORMATS or (kind == "WEBP" and b"VP8L" in data[:4096])
    return 0 if lossless and image.mode != "P" and image.info.get("compression") != "jpeg" else 20


def _time(value: object) -> str:
    try:
        return datetime.datetime.strptime(str(value)[:19], "%Y:%m:%d %H:%M:%S").isoformat(" ")
    except ValueError:
        return ""
