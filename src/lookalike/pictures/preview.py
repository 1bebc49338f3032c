"""Any picture as a file that a browser can show."""

import base64
import threading
from pathlib import Path

import simplejpeg

from lookalike.errors import PictureError
from lookalike.pictures.read import Source, read_picture

THUMBNAIL_SIDE = 400
_few_at_a_time = threading.Semaphore(4)  # a page asks for dozens at once


def preview(source: Source, side: int) -> bytes:
    """An upright sRGB JPEG with no metadata. A large one keeps enough detail to compare copies by."""
    quality, subsampling = (84, "420") if side <= THUMBNAIL_SIDE else (96, "444")
    with _few_at_a_time:
        return bytes(simplejpeg.encode_jpeg(read_picture(source, side), quality, colorsubsampling=subsampling))


def data_url(data: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def thumbnail_url(path: Path) -> str:
    """For a page that loads nothing. It is empty for a file that cannot be shown."""
    try:
        return data_url(preview(path, 220))
    except PictureError:
        return "data:,"
