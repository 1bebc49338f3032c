"""What compression does to a picture, and how coarse a file's was where its header does not tell."""

import bisect
import functools
import io

import cv2
import numpy as np
import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from lookalike.arrays import Array
from lookalike.pictures.coding import JpegTables, jpeg_tables

_JPEG_HEADER_BYTES = 600
_EARLIER_QUALITIES = range(10, 96)


def recompressed(pixels: Array, tables: JpegTables | None) -> Array:
    """As libjpeg, which most programs use, would save them. Without tables, or for alpha, nothing changes."""
    if tables is None:
        return pixels
    steps = [table.astype(int).ravel().tolist() for table in tables[:2]]
    subsampling = {(1, 1): 0, (2, 1): 1}.get(tables.subsampling, 2)
    Image.fromarray(pixels[..., :3]).save(stream := io.BytesIO(), "JPEG", qtables=steps, subsampling=subsampling)
    colors: Array = simplejpeg.decode_jpeg(stream.getvalue())
    return colors if pixels.shape[2] == 3 else np.dstack([colors, pixels[..., 3]])


def earlier_tables(predicted: Array, file: Array, tables: JpegTables | None) -> JpegTables:
    """The standard tables that best turn a prediction into the file, if it was saved with them before its own."""

    def error(earlier: JpegTables) -> float:
        return cv2.norm(recompressed(recompressed(predicted, earlier), tables), file, cv2.NORM_L2SQR)

    return min(map(_standard_tables, _EARLIER_QUALITIES), key=error)


def tables_at_bit_rate(pixels: Array, bit_rate: float) -> JpegTables:
    """Those of a JPEG that has as many bits. The newer formats lose about as much, or less."""
    encoded = functools.partial(simplejpeg.encode_jpeg, np.ascontiguousarray(pixels[..., :3]), colorsubsampling="420")
    size = bit_rate * pixels.shape[0] * pixels.shape[1] / 8 + _JPEG_HEADER_BYTES
    return _standard_tables(max(10, bisect.bisect(range(1, 101), size, key=lambda quality: len(encoded(quality)))))


@functools.cache
def _standard_tables(quality: int) -> JpegTables:
    Image.new("RGB", (1, 1)).save(stream := io.BytesIO(), "JPEG", quality=quality)
    tables = jpeg_tables(JpegImageFile(io.BytesIO(stream.getvalue())))
    assert tables
    return tables
