"""JPEG files through simplejpeg, which is quicker than Pillow and notices damage, but refuses any irregular file."""

import contextlib
import re

import simplejpeg

from lookalike.arrays import Pixels
from lookalike.pictures.appearance import Size

_PADDING_VALUES = 4
_LONGEST_PLAIN_HEADER = 2048
# Any marker but those of a baseline frame, its tables, its restarts, JFIF and a comment.
_FURTHER_MARKER = re.compile(rb"\xff[^\xc0\xc4\xdb\xdd\xe0\xfe]")


class QuickJpeg:
    def __init__(self, data: bytes, size: Size) -> None:
        self.size = size
        self.damage: str | None = None  # what decoding has noticed, where Pillow would pass over it
        self._data = data
        self._at_scale: dict[int, Pixels | None] = {}

    def at_least(self, size: Size) -> Pixels | None:
        """None if the file is irregular."""
        # The same choice of scale as Pillow's draft, so both decoders start from the same pixels.
        scale = next(n for n in (8, 4, 2, 1) if self.size[0] // n >= size[0] and self.size[1] // n >= size[1])
        if scale not in self._at_scale:
            width, height = (-(-length // scale) for length in self.size)
            try:
                self._at_scale[scale] = simplejpeg.decode_jpeg(self._data, min_width=width, min_height=height)
            except ValueError as complaint:
                self._at_scale[scale] = None
                if self._is_garbled(str(complaint)):
                    self.damage = f"garbled, though it can be shown ({str(complaint).partition(': ')[2]})"
        return self._at_scale[scale]

    def _is_garbled(self, complaint: str) -> bool:
        """Data that is left over at the end shows that decoding lost its way, unless it is only a camera's padding."""
        if left_over := re.search(r"(\d+) extraneous bytes before marker 0x(..)", complaint):
            count, marker, end = int(left_over[1]), int(left_over[2], 16), self._data.rfind(b"\xff\xd9")
            is_padding = len(set(self._data[end - count : end])) <= _PADDING_VALUES
            return 0xD0 <= marker <= 0xD7 or (marker == 0xD9 and not is_padding)
        return "Corrupt JPEG data" in complaint


def without_metadata(data: bytes) -> QuickJpeg | None:
    """If it is a baseline color JPEG with no EXIF, XMP or profile, as most in data sets are. It needs no Pillow."""
    further = _FURTHER_MARKER.search(data, 2, _LONGEST_PLAIN_HEADER)
    if data.startswith(b"\xff\xd8\xff") and further and further[0] == b"\xff\xda":  # the pixels start there
        with contextlib.suppress(ValueError, KeyError):  # it has no name for some subsamplings
            height, width, colors, _ = simplejpeg.decode_jpeg_header(data)
            return QuickJpeg(data, (width, height)) if colors == "YCbCr" else None
    return None
