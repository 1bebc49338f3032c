"""Which files are pictures, told by their first bytes, and the limits on them."""

import io
import os
import re
from pathlib import Path

from lookalike.errors import PictureError, UsageError
from lookalike.pictures.walk import is_placeholder

MAX_PIXELS = 16384 * 16384
MAX_FILE_BYTES = 2 << 30
HEAD_BYTES = 32

_EXTENSION = re.compile(
    rb"\.(jpe?g?|jfif|mpo|a?png|gif|webp|tiff?|bmp|p[bgpn]m|jp[2xf]|j2[kc]|avifs?|hei[cf]s?|hif|jxl|ps[db]|tga|pcx|ico"
    rb"|dng|cr[23w]|nef|nrw|arw|sr[2fw]|raf|orf|rw[2l]|pef|3fr|iiq|mrw|erf|kdc|dcr|mos|mef)\Z",
    re.IGNORECASE,
)
_VIDEO_EXTENSION = re.compile(
    rb"\.(mp4|m4v|mov|qt|avi|mkv|webm|wmv|asf|flv|mpe?g|m2v|m2?ts|vob|3g[p2]|mxf|ogv|dv|mod|tod|insv|lrv|braw|r3d)\Z",
    re.IGNORECASE,
)
_MAGIC = re.compile(
    rb"(?P<JPEG>\xff\xd8\xff)"
    rb"|(?P<PNG>\x89PNG\r\n\x1a\n)"
    rb"|(?P<GIF>GIF8[79]a)"
    rb"|(?P<WEBP>RIFF....WEBP)"
    rb"|(?P<RAW>II\*\0....CR|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|....ftypcrx |II\x1a\0\0\0HEAPCCDR|\0MRM)"
    rb"|(?P<TIFF>II[*+]\0|MM\0[*+])"
    rb"|(?P<BMP>BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0)"
    rb"|(?P<PPM>P[1-6]\s+[#\d])"
    rb"|(?P<JPEG2000>\0\0\0\x0cjP  |\xff\x4f\xff\x51)"
    rb"|(?P<JXL>\xff\x0a|\0\0\0\x0cJXL )"
    rb"|(?P<PSD>8BPS\0[\x01\x02])"
    rb"|(?P<AVIF>....ftyp(?:....){0,5}avi[fs])"
    rb"|(?P<HEIF>....ftyp(?:hei[cxms]|hev[cxms]|m[is]f1))",
    re.DOTALL,
)
# Other files may begin like these, so they count only where a picture is expected.
_WEAK_MAGIC = re.compile(
    rb"(?P<ICO>\0\0\x01\0[^\0]\0)"
    rb"|(?P<PCX>\x0a[\0\x02-\x05][\0\x01][\x01\x02\x04\x08])"
    rb"|(?P<TGA>.[\0\x01][\x01-\x03\x09-\x0b].{13}[\x01\x08\x0f\x10\x18\x20])",
    re.DOTALL,
)


def has_picture_extension(name: bytes) -> bool:
    return _EXTENSION.search(name) is not None


def has_video_extension(name: bytes) -> bool:
    return _VIDEO_EXTENSION.search(name) is not None


def sniff(data: bytes, *, is_named_so: bool = False) -> str | None:
    """The format that the first `HEAD_BYTES` bytes announce, if it is one of ours."""
    found = _MAGIC.match(data) or (_WEAK_MAGIC.match(data) if is_named_so else None)
    return found.lastgroup if found else None


def is_picture(path: Path) -> bool:
    """By its first bytes. What is missing, unreadable, in the cloud or no plain file is none."""
    try:
        with path.open("rb") if path.is_file() and not is_placeholder(os.stat(path)) else io.BytesIO() as file:
            return bool(sniff(file.read(HEAD_BYTES), is_named_so=has_picture_extension(os.fsencode(path))))
    except OSError:
        return False


def not_a_picture(output: Path) -> Path:
    """The path, unless writing to it would destroy a picture."""
    if is_picture(output):
        raise UsageError(f"writing {output} would overwrite a picture; choose another name")
    return output


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PictureError(
            f"{width}x{height} is past the limit of {MAX_PIXELS // 10**6} megapixels; use a smaller copy"
        )


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise PictureError(f"the file is past the limit of {MAX_FILE_BYTES >> 30} GiB; use a smaller copy")
