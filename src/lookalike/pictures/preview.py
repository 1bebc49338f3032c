"""Any picture as a file that a browser can show."""

import base64

import numpy as np
import simplejpeg

from lookalike.arrays import Pixels
from lookalike.pictures.read import Source, read_picture


def preview(source: Source, side: int) -> bytes:
    """An upright sRGB JPEG with no metadata. A large one keeps enough detail to compare copies by."""
    pixels: Pixels = np.ascontiguousarray(read_picture(source, side))
    quality, subsampling = (84, "420") if side <= 512 else (96, "444")
    return bytes(simplejpeg.encode_jpeg(pixels, quality, colorsubsampling=subsampling))


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
