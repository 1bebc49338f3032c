"""How a file codes its samples: how deep they are, and what its compression may have changed."""

import re
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from lookalike.arrays import Array
from lookalike.pictures.headers import in_boxes, jxl_header

_HEADER_BYTES = 1 << 16


class JpegTables(NamedTuple):
    luma: Array  # the 8 x 8 quantization steps
    chroma: Array
    subsampling: tuple[int, int]  # pixels for each chroma sample, across and down


class Coding(NamedTuple):
    lossless: bool
    depth: int = 8  # bits of a sample
    tables: JpegTables | None = None
    bit_rate: float = 0  # bits for each pixel; all that the other lossy formats tell of their compression


def coding_of(image: Image.Image, data: bytes, kind: str) -> Coding:
    """For the frame that `image` is at. In doubt a file counts as lossless, which excuses no difference."""
    if isinstance(image, JpegImageFile):
        return Coding(lossless=False, tables=jpeg_tables(image))
    lossless, depth = _tiff(image) if isinstance(image, TiffImageFile) else _from_header(image, data, kind)
    metadata = sum(len(image.info.get(part) or b"") for part in ("exif", "xmp", "icc_profile"))
    pixels = image.width * image.height * getattr(image, "n_frames", 1)
    return Coding(lossless, depth, bit_rate=8 * max(1, len(data) - metadata) / pixels)


def jpeg_tables(image: JpegImageFile) -> JpegTables | None:
    """None for the rare JPEG that is not coded as brightness and color differences."""
    if image.mode == "CMYK" or (image.mode == "RGB" and image.info.get("adobe_transform") == 0):
        return None
    luma, *chroma = (np.reshape(image.quantization[table], (8, 8)).astype(np.float32) for *_, table in image.layer)
    if not chroma:
        return JpegTables(luma, np.ones((8, 8), np.float32), (1, 1))
    (_, across, down, _), (_, chroma_across, chroma_down, _), _ = image.layer
    return JpegTables(luma, np.maximum(*chroma), (max(1, across // chroma_across), max(1, down // chroma_down)))


def _tiff(image: TiffImageFile) -> tuple[bool, int]:
    bits = image.tag_v2.get(Tag.BitsPerSample, (1,))
    # Pillow drops the channels that it has no mode for, so those count as depth.
    dropped = image.tag_v2.get(Tag.SamplesPerPixel, 1) > len(image.getbands())
    return "jpeg" not in image.info.get("compression", ""), max(*bits, 16 if dropped else 8)


def _from_header(image: Image.Image, data: bytes, kind: str) -> tuple[bool, int]:
    """Whether it is lossless, and its depth."""
    if kind == "JXL":
        header = jxl_header(data)
        return header.lossless, header.depth
    if kind == "WEBP":
        return not re.search(rb"VP8 .{7}\x9d\x01\x2a", data, re.DOTALL), 8
    if kind in ("HEIF", "AVIF"):
        meta = in_boxes(data, b"meta")
        depths = [found[0] for found in re.findall(rb"pixi\0{4}.(.)", meta, re.DOTALL)]
        # Any color matrix but the identity, number 0, rounds the samples.
        return bool(re.search(rb"nclx.{4}\0\0", meta, re.DOTALL)), max(image.info.get("bit_depth", 8), *depths, 8)
    if kind == "JPEG2000":
        size = data.index(b"\xff\x4f\xff\x51") + 2
        style = data.index(b"\xff\x52", size + int.from_bytes(data[size + 2 : size + 4]))
        return data[style + 13] == 1, max(8, (data[size + 40] & 127) + 1)  # wavelet 1 is the reversible one
    if kind == "PPM" and image.mode != "1":
        largest = re.sub(rb"#.*", b"", data[:_HEADER_BYTES]).split(maxsplit=4)[3]
        return True, max(8, int(largest).bit_length())
    return True, 8
