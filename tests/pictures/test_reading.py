import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
import pytest
from PIL import Image, ImageDraw

from benchmarks.near_misses import saved
from lookalike import PictureError, UsageError, read_picture
from lookalike.pictures.headers import jxl_header
from lookalike.pictures.read import load
from tests.support import blotches

pillow_heif.register_heif_opener()
PICTURE = blotches(1)
FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "PPM", "JPEG2000", "AVIF", "HEIF", "JXL"]
STORED_AS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}  # the transposition that each EXIF orientation undoes


def error(first, second):
    def small(picture):
        return np.asarray(Image.fromarray(np.asarray(picture)).resize((16, 16), Image.Resampling.BILINEAR), float)

    return np.abs(small(first) - small(second)).mean()


def test_every_shared_format_looks_as_a_viewer_shows_it(data):
    compared = 0
    for path in (data / "formats").glob("*/*"):
        picture = read_picture(path)
        expected = data / "formats-expected" / f"{path.parent.name}--{path.name}.png"
        if expected.exists():
            assert error(picture, Image.open(expected).convert("RGB")) < 6, path
            compared += 1
        else:
            assert picture.std() > 10, path
    assert compared == 57


def test_a_raw_file_gives_its_large_picture_not_its_thumbnail(data):
    picture = load(data / "formats/raw/canon_eos_6d.dng", side=600)
    assert (picture.format, picture.width, picture.pixels.shape[1]) == ("RAW", 1224, 600)


@pytest.mark.parametrize("name", ["raw/canon_eos_6d.dng", "heic/arrow.heic", "heic/IMG_2927.HEIC"])
def test_a_cut_is_noticed_although_the_preview_survived_it(data, name):
    whole = (data / "formats" / name).read_bytes()
    with pytest.raises(PictureError, match="cut off"):
        read_picture(whole[: len(whole) * 9 // 10])


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_is_read_and_refused_when_cut_off(kind):
    data = saved(PICTURE, kind)
    assert error(read_picture(data), PICTURE) < 6
    with pytest.raises(PictureError):
        read_picture(data[: len(data) // 2])


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_orientation_is_applied_exactly_once(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = saved(PICTURE.transpose(STORED_AS[orientation]), kind, exif=exif.tobytes())
    for source in (data, Image.open(io.BytesIO(data))):
        picture = load(source)
        assert (picture.width, picture.height) == PICTURE.size
        assert error(picture.pixels, PICTURE) < 6


@pytest.mark.parametrize("broken", [{"exif": b"Exif\0\0II*\0\xff\xff\xff"}, {"icc_profile": b"no profile"}])
def test_broken_metadata_is_ignored(broken):
    assert error(read_picture(saved(PICTURE, "JPEG", **broken)), PICTURE) < 3


def test_a_jpeg_with_stray_bytes_is_read():
    data = saved(PICTURE, "JPEG")
    assert error(read_picture(data[:-2] + b"\0" * 9 + data[-2:] + b"trailer"), PICTURE) < 3


def drawing(ink, box, hidden=(0, 0, 0)):
    image = Image.new("RGBA", (300, 200), (*hidden, 0))
    ImageDraw.Draw(image).ellipse(box, ink)
    return read_picture(saved(image))


def test_hidden_pixels_do_not_count():
    assert np.array_equal(drawing("red", (9, 9, 99, 99)), drawing("red", (9, 9, 99, 99), hidden=(0, 255, 0)))


@pytest.mark.parametrize("ink", ["black", "white"])
def test_drawings_on_transparent_grounds_stay_visible_and_differ(ink):
    assert error(drawing(ink, (9, 9, 99, 99)), drawing(ink, (150, 50, 290, 190))) > 20


@pytest.mark.parametrize(
    ("scale", "offset", "kind"), [(257, 0, "u2"), (4, 900, "u2"), (1 / 255, 0, "f4"), (9, -70, "f4")]
)
@pytest.mark.parametrize("grey", [True, False])
def test_deep_samples_are_scaled_and_slivers_stretched(scale, offset, kind, grey):
    expected = np.asarray(PICTURE.convert("L").convert("RGB") if grey else PICTURE).copy()
    expected[0, :2] = [[0], [255]]
    samples = (expected * float(scale) + offset).astype(kind)
    for extension in [".tif", ".png"] if kind == "u2" else [".tif"]:
        options = [cv2.IMWRITE_TIFF_COMPRESSION, 1] if extension == ".tif" else []
        data = cv2.imencode(extension, samples[..., 0] if grey else samples[..., ::-1], options)[1].tobytes()
        assert error(read_picture(data), expected) < 1


def test_an_animation_gives_its_first_frame():
    for kind in ("GIF", "WEBP", "PNG", "TIFF"):
        assert error(read_picture(saved(PICTURE, kind, save_all=True, append_images=[blotches(2)])), PICTURE) < 6


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize(("size", "shape"), [((1, 1), (1, 1, 3)), ((20_000, 50), (1, 128, 3))])
def test_extreme_shapes_work(kind, size, shape):
    assert read_picture(saved(Image.new("RGB", size, "teal"), kind)).shape == shape


def test_a_small_picture_is_used_pixel_for_pixel():
    picture = blotches(3, (128, 77))
    assert np.array_equal(read_picture(saved(picture)), picture)


def test_every_kind_of_source_gives_the_same_picture(tmp_path):
    picture = blotches(4, (500, 300))
    picture.save(path := tmp_path / "named wrongly.JPG", "PNG")
    with path.open("rb") as file:
        for source in (str(path), path.read_bytes(), file, picture, np.asarray(picture)):
            assert np.array_equal(read_picture(source), read_picture(path))


def test_a_picture_past_the_limit_is_refused_from_its_header():
    data = bytearray(saved(PICTURE))
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(PictureError, match="268 megapixels"):
        read_picture(bytes(data))


def test_a_200_megapixel_picture_is_read_and_pillows_limit_is_left_alone():
    limit = Image.MAX_IMAGE_PIXELS
    assert read_picture(saved(Image.new("1", (16_320, 12_240), 1), "TIFF", compression="group4")).min() == 255
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("size", [(8, 8), (64, 48), (300, 200), (701, 33)])
@pytest.mark.parametrize("container", [False, True])
def test_a_jpeg_xl_size_is_known_before_decoding(size, container):
    assert jxl_header(saved(blotches(1, size), "JXL", use_container=container))[:3] == (*size, False)


def test_an_animated_jpeg_xl_is_told_from_a_still(data):
    animated = [path.stem for path in (data / "formats/jxl").iterdir() if jxl_header(path.read_bytes()).animated]
    assert animated == ["animation_spline"]


def test_postscript_starts_no_program(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
    with pytest.raises(PictureError, match="not a picture"):
        read_picture(saved(PICTURE, "EPS"))


@pytest.mark.parametrize(
    "source", [b"", "missing.jpg", 7, np.zeros((4, 4)), np.zeros((0, 4, 3), "u1"), io.StringIO("x")]
)
def test_what_is_no_picture_gets_our_error(source):
    with pytest.raises(PictureError):
        read_picture(source)


def test_a_region_is_measured_in_the_originals_pixels():
    large = Image.new("RGB", (4000, 3000))
    large.paste(blotches(5, (300, 200)), (1000, 2000))
    assert error(read_picture(saved(large, "JPEG"), region=(1000, 2000, 300, 200)), blotches(5)) < 4
    with pytest.raises(UsageError, match="4000x3000"):
        read_picture(large, region=(3900, 0, 200, 200))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_is_of_the_upright_picture(orientation):
    (tags := Image.Exif())[274] = orientation
    data = saved(blotches(3, (90, 70)), "PNG", exif=tags)
    assert np.array_equal(read_picture(data, region=(5, 11, 40, 23)), read_picture(data)[11:34, 5:45])


def test_a_small_region_of_a_huge_picture_stays_within_the_bound_on_memory(tmp_path):
    Image.new("RGB", (16_000, 16_000), "teal").save(tmp_path / "huge.png", compress_level=1)
    script = (
        "import lookalike, sys; lookalike.read_picture(sys.argv[1], region=(0, 0, 10, 10));"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script, tmp_path / "huge.png"])) < 1_300_000
