"""Camera RAW files: their large embedded preview, or failing that the sensor data."""

import functools
import io
from collections.abc import Callable
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.JpegImagePlugin import JpegImageFile

from lookalike.pictures.formats import check_pixels
from lookalike.pictures.headers import tiff_directory

LARGE_PREVIEW = 640  # long side; anything smaller is a thumbnail, often with black bars
_RGB, _COLOR_FILTER_ARRAY = 2, 32803
_EXIF_ORIENTATION_OF_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


class Developed(NamedTuple):
    open: Callable[[], Image.Image]  # anew, since a preview can be decoded at only one size
    orientation: int
    sensor_size: tuple[int, int]


def tiff_may_be_raw(data: bytes) -> bool:
    """Most RAW formats are TIFF files whose first picture is a thumbnail."""
    tags = tiff_directory(data)
    from_sensor = Tag.SubIFDs in tags or tags.get(Tag.PhotometricInterpretation) == _COLOR_FILTER_ARRAY
    return Tag.DNGVersion in tags or (Tag.Make in tags and from_sensor)


def scan_in(data: bytes) -> int | None:
    """Where a film scanner's file has the directory of its picture, which is plain RGB. LibRaw misreads those."""
    for offset in tiff_directory(data).get(Tag.SubIFDs, ()) if data[:4] in (b"II*\0", b"MM\0*") else ():
        tags = tiff_directory(data, offset)
        if (tags.get(Tag.NewSubfileType), tags.get(Tag.PhotometricInterpretation)) == (0, _RGB):
            return int(offset)
    return None


def develop(data: bytes) -> Developed | None:
    """The picture in a RAW file, or None if LibRaw does not know the file."""
    if (scan := scan_in(data)) is not None:
        return _scanned(data, scan)
    import rawpy

    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(io.BytesIO(data))
        except rawpy.LibRawFileUnsupportedError:
            return None
        open_picture, sizes = _preview(raw), raw.sizes
        check_pixels(sizes.width, sizes.height)
        if open_picture is None or max(open_picture().size) < LARGE_PREVIEW:
            samples = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
            open_picture = functools.partial(Image.fromarray, samples)
        return Developed(open_picture, _EXIF_ORIENTATION_OF_FLIP.get(sizes.flip, 1), (sizes.width, sizes.height))


def _scanned(data: bytes, directory: int) -> Developed:
    from PIL.TiffImagePlugin import TiffImageFile

    image = TiffImageFile(
        io.BytesIO(data[:4] + directory.to_bytes(4, "little" if data[:2] == b"II" else "big") + data[8:])
    )
    check_pixels(*image.size)
    image.load()  # which turns it upright
    image.info.setdefault("icc_profile", tiff_directory(data).get(Tag.InterColorProfile))
    return Developed(lambda: image, 1, image.size)


def _preview(raw: Any) -> Callable[[], Image.Image] | None:
    import rawpy

    try:
        preview = raw.extract_thumb()
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        return None
    if preview.format == rawpy.ThumbFormat.JPEG:
        return lambda: JpegImageFile(io.BytesIO(preview.data))
    return functools.partial(Image.fromarray, preview.data)
