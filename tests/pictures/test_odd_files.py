"""Files that browsers show, and that need more than a plain call of their decoder."""

import contextlib
import io
import sqlite3
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

import lookalike
from benchmarks.near_misses import saved
from lookalike import PictureError, read_picture
from lookalike.pictures.profiles import named_in_exif
from tests.libraries import groups_of, photo, shot, with_xmp, write
from tests.support import HERE

PLAIN = np.asarray(photo(1, "flowers"))
# From linear sRGB, as the standards give them.
TO_ADOBE = [[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]]
TO_P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]
TO_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]


def error_of(data):
    return np.abs(read_picture(data, None).astype(int) - PLAIN).mean()


def chunk(name, body, checksum=None):
    return struct.pack(">I4s", len(body), name) + body + (checksum or zlib.crc32(name + body)).to_bytes(4)


def converted(matrix, encode):
    light = np.where(PLAIN <= 10, PLAIN / 255 / 12.92, ((PLAIN / 255 + 0.055) / 1.055) ** 2.4)
    return Image.fromarray(np.rint(255 * encode(light @ np.transpose(matrix))).astype(np.uint8))


def in_adobe_rgb():
    (exif := Image.Exif()).get_ifd(0x8769).update({0xA001: 0xFFFF, 0xA005: {1: "R03"}})
    return saved(converted(TO_ADOBE, lambda light: light ** (256 / 563)), "JPEG", exif=exif, quality=100, subsampling=0)


ODD_CHUNKS = {
    "large text": chunk(b"zTXt", b"Comment\0\0" + zlib.compress(b"a" * 3_000_000)),
    "large international text": chunk(b"iTXt", b"Comment\0\1\0\0\0" + zlib.compress(b"a" * 3_000_000)),
    "bad checksum": chunk(b"tEXt", b"Comment\0words", 1),
}


@pytest.mark.parametrize("place", [33, -12])
@pytest.mark.parametrize("odd", ODD_CHUNKS)
def test_a_png_with_an_odd_optional_chunk_is_read_and_never_spare_for_that(index, folder, odd, place):
    plain = saved(Image.fromarray(PLAIN))
    data = plain[:place] + ODD_CHUNKS[odd] + plain[place:]
    assert error_of(data) == 0
    (group,) = groups_of(index, folder, {"a.png": plain, "b.png": data}, executor=HERE)
    assert folder / "b.png" not in group.spare


def test_a_pngs_large_profile_still_counts():
    profile = named_in_exif(in_adobe_rgb()) + bytes(2_000_000)
    assert ImageCms.getOpenProfile(io.BytesIO(profile))
    assert error_of(saved(converted(TO_ADOBE, lambda light: light ** (256 / 563)), icc_profile=profile)) < 1


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_without_its_end_marker_is_read_unless_a_real_part_is_missing(progressive):
    data = saved(Image.fromarray(PLAIN), "JPEG", progressive=progressive)
    for ending in (b"", bytes(500)):
        assert np.array_equal(read_picture(data[:-2] + ending), read_picture(data))
        for share in (0.3, 0.6, 0.95):
            with pytest.raises(PictureError, match="cut off"):
                read_picture(data[: int(share * len(data))] + ending)


def test_a_harmless_fault_early_in_a_jpeg_hides_no_cut():
    data = saved(Image.fromarray(PLAIN), "JPEG").replace(b"\xff\xdb", b"junk\xff\xdb", 1)
    assert error_of(data) < 5
    with pytest.raises(PictureError, match="cut off"):
        read_picture(data[: len(data) // 2])


def test_a_jpeg_past_the_limit_is_not_decoded_to_mend_it(monkeypatch):
    data = bytearray(saved(Image.fromarray(PLAIN), "JPEG")[:-2])
    data[(at := data.index(b"\xff\xc0") + 5) : at + 4] = struct.pack(">HH", 60_000, 60_000)
    monkeypatch.setattr("simplejpeg.decode_jpeg", None)
    with pytest.raises(PictureError, match="past the limit"):
        read_picture(bytes(data))


@pytest.mark.parametrize("sampling", [0x111111, 0x221111, 0x121111, 0x411111, 0x141111])
@pytest.mark.parametrize("side", [20, 128, 300])
def test_a_jpeg_gives_the_same_pixels_with_and_without_metadata(sampling, side):
    plain = cv2.imencode(".jpg", PLAIN, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling])[1].tobytes()
    assert np.array_equal(read_picture(plain, side), read_picture(with_xmp(plain, ""), side))


def test_real_odd_files_show_their_picture(data):
    pictures = {path.name: read_picture(path) for path in (data / "formats-more").iterdir()}
    assert [name for name, pixels in pictures.items() if pixels.std() < 10] == []
    assert (pictures["film-scan.nef"] > 250).mean() < 0.1


@pytest.mark.parametrize("kind", ["TGA", "PCX", "ICO"])
def test_old_formats_are_indexed_by_their_names_alone(index, folder, kind):
    data = saved(Image.fromarray(PLAIN[:64, :64]), kind)
    write(folder, {f"a.{kind.lower()}": data, "b.bin": data})
    index.update(folder, executor=HERE)
    assert np.array_equal(read_picture(data), PLAIN[:64, :64])
    assert ([file.format for file in index.files()], index.status().ignored) == ([kind], {"BIN": 1})


def test_a_photoshop_variant_is_listed_and_other_files_are_counted_by_kind(index, folder):
    deep = struct.pack(">4sH6xHIIHH", b"8BPS", 1, 3, 8, 8, 16, 3) + bytes(500)
    write(folder, {"a.psd": deep, "b.mp4": b"x", "c.MOV": b"x", "d.svg": b"<svg/>", "e.pdf": b"%PDF", "README": b"x"})
    assert "more than 8 bits" in index.update(folder, executor=HERE).skipped[0].reason
    assert index.status().ignored == {"video": 2, "SVG": 1, "PDF": 1, "other": 1}


def test_a_tiff_of_64_bit_floats():
    assert error_of(cv2.imencode(".tiff", PLAIN[..., ::-1] / 255)[1].tobytes()) < 0.1


def pq(light):
    power = (light * 203 / 10_000) ** 0.1593017578
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def srgb(light):
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize(("matrix", "encode", "codes"), [(TO_P3, srgb, (12, 13)), (TO_2020, pq, (9, 16))])
def test_a_color_space_that_is_only_named_is_converted(matrix, encode, codes):
    marks = dict(zip(("color_primaries", "transfer_characteristics"), codes, strict=True))
    heif, stream = pillow_heif.from_pillow(converted(matrix, encode)), io.BytesIO()
    heif.save(stream, quality=-1, chroma=444, matrix_coefficients=0, full_range_flag=1, **marks)
    assert error_of(stream.getvalue()) < 1.5
    assert error_of(in_adobe_rgb()) < 1.2


def test_after_an_upgrade_only_what_was_misread_is_described_again(folder, monkeypatch):
    write(folder, {"adobe.jpg": in_adobe_rgb(), "plain.jpg": shot()})
    with lookalike.Index() as index, monkeypatch.context() as patch:
        patch.setattr("lookalike.pictures.profiles.named_in_exif", lambda _: None)
        index.update(folder, method="moments", executor=HERE)
    with contextlib.closing(sqlite3.connect(index.path / "catalogue.sqlite", isolation_level=None)) as connection:
        connection.execute("INSERT INTO unchecked SELECT id FROM contents")
    with lookalike.Index() as index:
        assert [index.update(folder, method="moments", executor=HERE).decoded for _ in range(2)] == [1, 0]
        assert index.search(PLAIN, method="moments")[0].score > 0.95
        assert len(index.search(PLAIN, method="moments")) == 2
