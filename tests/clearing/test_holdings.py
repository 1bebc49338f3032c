"""What a file holds beside its picture."""

import os
import plistlib
import struct
import sys
import types

import pillow_jxl  # noqa: F401 - so that Pillow writes that format
import pytest
from PIL import TiffImagePlugin

from benchmarks.near_misses import saved
from lookalike.clearing.desktop_tags import desktop_tags
from tests.clearing.pairs import FIRMWARE, ORIGINAL, POSITION, SHOWN, TAGGED, assert_first_replaces_second, png_with
from tests.libraries import CLIP, exif, groups_of, keywords, photo, shot, with_iptc, with_segment, with_xmp, write, xmp


def gain_mapped():
    gain = photo().convert("L").reduce(4)
    return saved(photo(), "MPO", quality=92, save_all=True, append_images=[gain])


def tiff_with(tag, value, kind):
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags.tagtype[tag] = 7
    tags[tag] = value
    data = saved(photo(), "TIFF", tiffinfo=tags)
    # Type 4 claims that the bytes are 32-bit numbers, as Photoshop does.
    return data.replace(
        struct.pack("<HHI", tag, 7, len(value)), struct.pack("<HHI", tag, kind, len(value) // (4 if kind == 4 else 1))
    )


RICHER = {
    "XMP": (TAGGED, with_xmp(ORIGINAL), "has keywords that the keeper lacks: Anna, Lake"),
    "more keywords": (with_xmp(ORIGINAL, keywords("Lake", "Zoë")), with_iptc(ORIGINAL, (25, b"Lake")), "lacks: Zoë"),
    "IPTC": (with_iptc(ORIGINAL, (120, b"At dawn")), ORIGINAL, "has a caption that the keeper lacks: At dawn"),
    "position": (shot(exif=exif(gps=POSITION)), ORIGINAL, "48.50000, -2.25000"),
    "comment": (shot(comment="Grandma, 1962"), ORIGINAL, "Grandma, 1962"),
    "PNG text": (png_with(photo(), parameters="a harbor, seed 7"), saved(photo()), "parameters"),
    "unreadable XMP": (with_xmp(ORIGINAL, "<dc:title>a & b"), ORIGINAL, "XMP"),
    "WebP XMP": (saved(photo(), "WEBP", xmp=xmp(keywords("Lake"))), saved(photo(), "WEBP"), "Lake"),
    "words about a program": (with_iptc(ORIGINAL, (120, b"Edited with Photoshop to hide a scar")), ORIGINAL, "scar"),
    "a camera's only date": (
        shot(exif=exif({**FIRMWARE, 306: "2003:01:01 10:00:00"})),
        shot(exif=exif(FIRMWARE)),
        "2003",
    ),
    "a second XMP packet": (with_xmp(with_xmp(ORIGINAL), keywords("Lake")), with_xmp(ORIGINAL), "Lake"),
    "IPTC in a TIFF": (tiff_with(33723, b"\x1c\2\x19\0\7Harbour", 4), saved(photo(), "TIFF"), "Harbour"),
    "Adobe RGB, half marked": (shot(exif=exif(camera={40965: {1: "R03"}})), ORIGINAL, "Adobe RGB"),
    "motion clip": (ORIGINAL + CLIP, ORIGINAL, "has a motion clip that the keeper lacks"),
    "gain map": (gain_mapped(), ORIGINAL, "gain map"),
    "layers": (
        tiff_with(37724, b"Adobe Photoshop Document Data Block\0" + bytes(range(200)), 7),
        saved(photo(), "TIFF"),
        "has layers",
    ),
    "unknown segment": (with_segment(ORIGINAL, 0xEB, b"JP signed claims"), ORIGINAL, "APP11"),
    **{
        f"after a {kind}": (saved(photo(), kind) + b"PK\x03\x04 an archive", saved(photo(), kind), "data")
        for kind in ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "PPM", "JPEG2000", "JXL")
    },
}


@pytest.mark.parametrize("case", RICHER)
def test_the_file_that_holds_more_is_the_keeper_and_is_never_made_spare(judged, case):
    richer, bare, reason = RICHER[case]
    assert_first_replaces_second(judged(richer, bare))
    (keeper, held), _ = judged(richer, bare, keep="newest")
    assert (keeper, reason in held) == ("b", True), held


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (with_xmp(ORIGINAL, keywords("Zoë", "Lake")), with_iptc(ORIGINAL, (25, b"Lake"), (25, "Zoë".encode()))),
        (with_xmp(ORIGINAL, keywords("a", "b")), shot(exif=exif({40094: "b;a\0".encode("utf-16-le")}))),
        (shot(exif=exif({270: "At dawn"})), png_with(SHOWN, Description="At dawn", Software="Paint")),
        (
            shot(exif=exif(camera={36867: "2020:05:01 10:00:00"}, gps=POSITION)),
            with_xmp(
                ORIGINAL,
                "<exif:DateTimeOriginal>2020-05-01T10:00:00</exif:DateTimeOriginal>"
                "<exif:GPSLatitude>48,30.0N</exif:GPSLatitude><exif:GPSLongitude>2,15.0W</exif:GPSLongitude>",
            ),
        ),
        (ORIGINAL, with_xmp(ORIGINAL, "<xmp:CreatorTool>X</xmp:CreatorTool><xmpMM:InstanceID>7</xmpMM:InstanceID>")),
        (ORIGINAL, shot(exif=exif({305: "Editor 3", 306: "2024:01:01 00:00:00", 282: 72.0}), comment="Lavc58.1.100")),
        (saved(photo(), "TIFF", compression="tiff_lzw", software="Scanner 2.0"), saved(photo(), "TIFF")),
    ],
    ids=["IPTC", "Windows", "PNG", "time and position", "XMP of a program", "EXIF of a program", "tags after pixels"],
)
def test_equal_values_are_equal_in_any_standard_and_an_encoders_own_do_not_count(judged, first, second):
    assert [judged(first, second, keep="oldest")] == [[("a", ""), ("b", "")]]


def test_files_that_each_hold_something_both_stay_with_their_reasons(judged):
    answers = judged(shot(exif=exif({270: "At dawn"})), shot(exif=exif(gps=POSITION)))
    assert answers == [
        ("a", "has a position that the keeper lacks: 48.50000, -2.25000"),
        ("b", "has a caption that the keeper lacks: At dawn"),
    ]


def test_it_matters_which_name_goes_with_which_face(judged):
    def faces(*names):
        regions = "".join(f'<rdf:li dc:name="{name}" dc:x="0.{at + 1}"/>' for at, name in enumerate(names))
        return with_xmp(ORIGINAL, f"<dc:regions><rdf:Bag>{regions}</rdf:Bag></dc:regions>")

    assert all(reason for _, reason in judged(faces("Anna", "Ben"), faces("Ben", "Anna")))


def test_a_file_managers_tags_count(index, folder):
    write(
        folder,
        dict.fromkeys(["a.jpg", "b.jpg", "c.jpg"], ORIGINAL) | {"._c.jpg": b"com.apple.metadata:_kMDItemUserTags"},
    )
    os.setxattr(folder / "b.jpg", "user.xdg.tags", b"Lake")
    assert [group.spare for group in groups_of(index, folder)] == [[folder / "a.jpg"]]


def test_the_finders_tags_count_on_a_mac(folder, monkeypatch):
    """Linux allows no such attribute, so a stand-in answers for the Mac's library."""
    tags = {"a.jpg": ["Red\n6", "Lake"], "b.jpg": []}
    xattr = types.SimpleNamespace(
        listxattr=lambda _: ("com.apple.quarantine", "com.apple.metadata:_kMDItemUserTags"),
        getxattr=lambda path, _: plistlib.dumps(tags[path.name], fmt=plistlib.FMT_BINARY),
    )
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "xattr", xattr)
        patch.setattr(sys, "platform", "darwin")
        assert [list(desktop_tags(folder / name).values()) for name in tags] == [["Red, Lake"], []]


def test_a_phones_motion_photo_is_the_keeper_of_its_still(judged, data):
    motion = (data / "phone/samsung-one-ui-6.heic").read_bytes()
    assert_first_replaces_second(judged(motion, motion[: motion.index(b"mpvd") - 4]))


def test_a_held_file_is_the_keeper_of_its_own_copies(index, folder):
    captioned, placed = shot(exif=exif({270: "At dawn"})), shot(exif=exif(gps=POSITION))
    (group,) = groups_of(index, folder, {"a.jpg": placed, "b.jpg": placed, "c.jpg": captioned, "d.jpg": captioned})
    assert (group.keep.stem, list(group.held)) == ("a", [folder / "c.jpg"])
    assert {path.stem: group.keeper_of(path).path.stem for path in group.spare} == {"b": "a", "d": "c"}
