"""What compression does to a picture, and how coarse a file's was where its header does not tell."""

import bisect
import functools
import io

import numpy as np
import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from lookalike.arrays import Array
from lookalike.matching import blocks
from lookalike.pictures.coding import JpegTables, jpeg_tables

_JPEG_HEADER_BYTES = 600
_FEWEST_COEFFICIENTS = 40
_FINE_SAVING_NOISE = 3  # what saving at quality 98 or better, and rounding the pixels, adds to a frequency


def recompressed(pixels: Array, tables: JpegTables | None) -> Array:
    """As libjpeg, which most programs use, would save them. Without tables, or for alpha, nothing changes."""
    if tables is None:
        return pixels
    steps = [table.astype(int).ravel().tolist() for table in tables[:2]]
    subsampling = {(1, 1): 0, (2, 1): 1}.get(tables.subsampling, 2)
    Image.fromarray(pixels[..., :3]).save(stream := io.BytesIO(), "JPEG", qtables=steps, subsampling=subsampling)
    colors: Array = simplejpeg.decode_jpeg(stream.getvalue())
    return colors if pixels.shape[2] == 3 else np.dstack([colors, pixels[..., 3]])


def earlier_tables(pixels: Array) -> JpegTables | None:
    """The tables of the JPEG that these pixels were decoded from, if they show one of the standard kind.

    A JPEG leaves every frequency at a multiple of its step, and a lossless or very fine saving preserves that.
    """
    grid = pixels.shape[0] // blocks.SIDE, pixels.shape[1] // blocks.SIDE
    if not all(grid):
        return None
    pixels = pixels[: grid[0] * blocks.SIDE, : grid[1] * blocks.SIDE]
    unclipped = ~blocks.clipped(*blocks.extremes(pixels)).ravel()
    coefficients = blocks.one_a_row(blocks.frequencies(blocks.luma(pixels)))[unclipped, 1:]
    block, frequency = np.nonzero(np.abs(coefficients) > _FINE_SAVING_NOISE)
    step = 1 + len(block) // 5000
    values, frequency = coefficients[block[::step], frequency[::step]], 1 + frequency[::step]
    for quality in range(5, 96):
        steps = _standard_tables(quality).luma.ravel()[frequency]
        clear = steps > 2 * _FINE_SAVING_NOISE  # any value lies near some multiple of a smaller step
        if clear.sum() < _FEWEST_COEFFICIENTS:
            break
        if np.mean(np.abs(values - steps * np.rint(values / steps))[clear] < 1.5) > 0.85:
            return _standard_tables(quality)
    return None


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
