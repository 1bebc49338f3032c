"""Which file of a pair may go. Each pair is tried with either file as the older one."""

import os
import random
import shutil
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageEnhance, ImageFont, PngImagePlugin, TiffImagePlugin

import lookalike
from benchmarks import renditions
from benchmarks.edits import scaled
from benchmarks.near_misses import saved
from tests.libraries import (
    CLIP,
    exif,
    groups_of,
    keywords,
    opened,
    photo,
    shot,
    taken,
    tree,
    with_iptc,
    with_segment,
    with_xmp,
    write,
    xmp,
)  # fmt: skip

ORIGINAL = shot()
SHOWN = opened(ORIGINAL).convert("RGB")
FIRMWARE = {272: "Model 5", 305: "Firmware 1.0"}
POSITION = {1: "N", 2: (48.0, 30.0, 0.0), 3: "W", 4: (2.0, 15.0, 0.0)}


@pytest.fixture
def judged(index, tmp_path):
    def judge(first, second, **options):
        """The keeper's letter, or None without a group; and the reason if the other is held."""
        answers = []
        for order in (1, -1):
            files = dict([("a.jpg", first), ("b.jpg", second)][::order])
            groups = groups_of(index, tmp_path / f"pair{len(list(tmp_path.iterdir()))}", files, **options)
            answers.append((groups[0].keep.stem, "".join(groups[0].held.values())) if groups else (None, ""))
        return answers

    return judge


def assert_first_replaces_second(answers):
    assert answers == [("a", "")] * 2


def assert_neither_is_spare(answers):
    assert all(keeper is None or reason for keeper, reason in answers)


def deep(samples, suffix=".png"):
    return cv2.imencode(suffix, samples)[1].tobytes()


def png_with(image, **texts):
    info = PngImagePlugin.PngInfo()
    for name, text in texts.items():
        info.add_text(name, text)
    return saved(image, pnginfo=info)


# Different pictures


@pytest.mark.parametrize("sides", [(128,), (128, 96, 64)], ids=["one size", "several sizes"])
def test_label_masks_make_no_group(index, folder, sides):
    dice, masks = random.Random(0), {}
    for number in range(20):
        mask = Image.new("L", (128, 128))
        for value in (1, 2, 3):
            ImageDraw.Draw(mask).circle((dice.randint(20, 108), dice.randint(20, 108)), dice.randint(6, 20), value)
        masks[f"{number}.png"] = saved(mask.resize([dice.choice(sides)] * 2, Image.Resampling.NEAREST))
    assert groups_of(index, folder, masks) == []


def test_masks_whose_classes_share_a_color_make_no_group(judged):
    masks = [Image.fromarray(np.tri(64, k=shift, dtype=np.uint8)) for shift in (0, 9)]
    for mask in masks:
        mask.putpalette([0] * 6)
    assert judged(*map(saved, masks)) == [(None, "")] * 2


@pytest.mark.parametrize("kind", ["PNG", "WEBP"])
def test_other_white_text_on_transparency_makes_no_group(judged, kind):
    def lettering(text):
        image = Image.new("RGBA", (300, 100))
        ImageDraw.Draw(image).text((30, 30), text, "white", ImageFont.load_default(30))
        ImageDraw.Draw(image).circle((10, 10), 5, "red")
        return saved(image, kind)

    assert judged(lettering("Spring"), lettering("Autumn")) == [(None, "")] * 2


@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm"])
def test_deep_files_that_differ_below_the_top_byte_make_no_group(judged, suffix):
    samples = np.asarray(photo()).astype(np.uint16) << 8
    assert judged(deep(samples, suffix), deep(samples + 3, suffix)) == [(None, "")] * 2
    assert [reason for _, reason in judged(deep(samples, suffix), deep(samples, ".tif") + b"\0")] == ["", ""]


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_very_long_screenshots_that_differ_in_one_number_make_no_group(index, folder, kind):
    files = {}
    for total in ("1,083", "1,088"):
        page = Image.new("RGB", (1440, 20_000), "white")
        for y in range(50, 20_000, 100):
            line = f"Total {total if y == 12_350 else y}"
            ImageDraw.Draw(page).text((40, y), line, "#222", ImageFont.load_default(16))
        files[f"{total}.png"] = saved(page, kind, compress_level=1, quality=90)
    assert groups_of(index, folder, files) == []


def healed(image):
    samples, mask = np.asarray(image), np.zeros(image.size[::-1], np.uint8)
    for spot in ((700, 500), (1500, 1900), (2400, 1200)):
        cv2.circle(mask, spot, 4, 255, -1)
    return Image.fromarray(cv2.inpaint(samples, mask, 3, cv2.INPAINT_TELEA))


@pytest.mark.parametrize(
    "edit",
    [lambda one: ImageEnhance.Color(one).enhance(1.15), lambda one: ImageEnhance.Contrast(one).enhance(1.08), healed],
    ids=["saturation", "contrast", "spots"],
)
def test_neither_a_camera_photo_nor_its_slight_edit_is_spare(index, folder, data, edit):
    original = (data / "camera/Canon PowerShot G11.jpg").read_bytes()
    files = {"a.jpg": original, "b.jpg": shot(edit(opened(original)), exif=opened(original).info["exif"])}
    assert [group.spare for group in groups_of(index, folder, files)] in ([], [[]])


@pytest.mark.parametrize("ids", [True, False])
def test_neither_of_two_frames_of_a_still_scene_is_spare(judged, ids):
    tags = [{"exif": taken(_42016=f"{grain:032d}")} if ids else {} for grain in (0, 1)]
    assert_neither_is_spare(judged(shot(photo(), 95, **tags[0]), shot(photo(grain=1), 90, **tags[1])))


@pytest.mark.parametrize(
    ("first", "second", "difference"),
    [
        (taken(), taken("2020:05:01 12:00:00"), "2020-05-01 12:00:00"),
        (exif({274: 1}), exif({274: 6}), "orientation"),
        (exif({274: 3}), exif(), "orientation"),
    ],
    ids=["clock", "turned", "upside down"],
)
def test_the_same_data_with_another_clock_or_orientation_is_grouped_and_held(judged, first, second, difference):
    assert all(difference in reason for _, reason in judged(shot(exif=first), shot(exif=second)))


def test_equal_samples_under_another_profile_are_held(judged, data):
    wide = Image.open(data / "formats/derived/prophoto.jpg").info["icc_profile"]
    grey = ImageEnhance.Color(photo()).enhance(0.1).point(lambda level: 235 + level // 16)
    assert_neither_is_spare(judged(saved(grey), saved(grey, icc_profile=wide)))
    assert_neither_is_spare(judged(shot(exif=exif(camera={40961: 65535, 40965: {1: "R03"}})), ORIGINAL))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert judged(saved(grey), saved(grey, icc_profile=srgb)) == [("a", ""), ("b", "")]


# What else a file holds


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


TAGGED = with_xmp(
    ORIGINAL, keywords("Lake", "Anna") + "<dc:description>At dawn</dc:description><xmp:Rating>5</xmp:Rating>"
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
    ],
    ids=["IPTC", "Windows", "PNG", "time and position", "XMP of a program", "EXIF of a program"],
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


def test_a_phones_motion_photo_is_the_keeper_of_its_still(judged, data):
    motion = (data / "phone/samsung-one-ui-6.heic").read_bytes()
    assert_first_replaces_second(judged(motion, motion[: motion.index(b"mpvd") - 4]))


def test_a_held_file_is_the_keeper_of_its_own_copies(index, folder):
    captioned, placed = shot(exif=exif({270: "At dawn"})), shot(exif=exif(gps=POSITION))
    (group,) = groups_of(index, folder, {"a.jpg": placed, "b.jpg": placed, "c.jpg": captioned, "d.jpg": captioned})
    assert (group.keep.stem, list(group.held)) == ("a", [folder / "c.jpg"])
    assert {path.stem: group.keeper_of(path).path.stem for path in group.spare} == {"b": "a", "d": "c"}


# Companions


@pytest.mark.parametrize(
    ("picture", "companion"),
    [
        *(("IMG_1.HEIC", name) for name in ("IMG_1.MOV", "IMG_1.AAE", "img_1.xmp", "IMG_1.HEIC.json", "IMG_O1.AAE")),
        ("IMG_1.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        ("IMG_1(2).jpg", "IMG_1.jpg(2).json"),
        (f"{'x' * 50}.jpg", f"{'x' * 46}.json"),
        ("cat.7.jpg", "cat.7_boxes.txt"),
    ],
)
def test_the_file_with_companions_is_the_keeper(index, folder, picture, companion):
    files = {"a.jpg": ORIGINAL, f"phone/{picture}": ORIGINAL, f"phone/{companion}": b"own"}
    (group,) = groups_of(index, folder, files)
    assert (group.keep.name, group.spare) == (picture, [folder / "a.jpg"])
    (group,) = index.duplicates(folder, keep="oldest")
    assert group.held == {folder / "phone" / picture: f"has companions that the keeper lacks: {companion}"}


def test_equal_companions_move_along_and_shared_ones_stay(index, folder, tmp_path):
    files = {"a/1.jpg": ORIGINAL, "a/1.xmp": b"equal", "b/1.jpg": ORIGINAL, "b/1.xmp": b"equal", "b/10.xmp": b"other"}
    files |= {
        "c/2.jpg": ORIGINAL,
        "c/2.png": saved(photo(4)),
        "c/2.txt": b"shared",
        "d/3.jpg": ORIGINAL,
        "d/3.xmp": b"?",
    }
    index.clear(groups_of(index, folder, files), move_to=tmp_path / "spare")
    assert set(tree(tmp_path / "spare")) == {"b/1.jpg", "b/1.xmp", "c/2.jpg"}


def test_a_companion_is_equal_only_to_one_with_the_same_role(index, folder):
    files = {"a/x.jpg": ORIGINAL, "a/x_true.txt": b"cat", "a/x_guess.txt": b"dog"}
    files |= {"b/x.jpg": ORIGINAL, "b/x_true.txt": b"dog", "b/x_guess.txt": b"cat"}
    assert [group.spare for group in groups_of(index, folder, files)] == [[]]


def test_the_last_picture_of_a_shared_companion_stays(index, folder, tmp_path):
    other = saved(photo(4))
    files = {"a/x.jpg": ORIGINAL, "a/y.png": other, "b/1.jpg": ORIGINAL, "b/1.png": other, "b/1.txt": b"shared"}
    cleared = index.clear(groups_of(index, folder, files, prefer=folder / "a"), move_to=tmp_path / "spare")
    assert (len(cleared.moved), cleared.skipped, len(tree(folder / "b"))) == (1, [], 2)


# Places


@pytest.mark.parametrize("inner", ["Photos Library.photoslibrary/originals/A/A1.jpeg", "upload/2024/A1.jpeg"])
def test_nothing_moves_out_of_a_library_that_another_program_manages(index, folder, inner):
    files = {"a.jpg": ORIGINAL, inner: ORIGINAL, "upload/.immich": b""}
    assert groups_of(index, folder, files)[0].spare == [folder / "a.jpg"]
    assert "another program manages" in index.duplicates(folder, keep="oldest")[0].held[folder / inner]
    assert groups_of(index, (folder / inner).parent, {"twin.jpg": ORIGINAL})[0].spare == []


@pytest.mark.parametrize("album", ["folder/album", "folder/.album", "protected"])
def test_no_link_is_left_dangling(index, folder, tmp_path, album):
    write(folder, {"a.jpg": ORIGINAL, "deep/b.jpg": ORIGINAL})
    (tmp_path / album).mkdir()
    (tmp_path / album / "best.jpg").symlink_to(folder / "deep/b.jpg")
    options = {"protect": tmp_path / album} if album == "protected" else {}
    assert groups_of(index, folder, **options)[0].spare == [folder / "a.jpg"]
    assert "best.jpg" in index.duplicates(folder, keep="oldest", **options)[0].held[folder / "deep/b.jpg"]


@pytest.mark.parametrize("keep", ["best", "oldest", "newest"])
@pytest.mark.parametrize(("link", "target"), [("shortcut", "outside"), ("0.jpg", "outside/a.jpg")])
def test_what_a_link_leads_to_is_neither_spare_nor_a_keeper(index, folder, tmp_path, link, target, keep):
    write(tmp_path, {"outside/a.jpg": TAGGED, "folder/a.jpg": ORIGINAL})
    (folder / link).symlink_to(tmp_path / target)
    (group,) = groups_of(index, folder, keep=keep)
    assert (group.keep, group.spare) == (folder / "a.jpg", [])
    assert "is only a link to" in "".join(group.held.values())


def test_prefer_chooses_the_keeper_but_makes_no_richer_file_spare(index, folder):
    files = {"a/rich.jpg": TAGGED, "a/bare.jpg": ORIGINAL, "b/bare.jpg": ORIGINAL}
    (group,) = groups_of(index, folder, files, prefer=folder / "b")
    assert (group.keep, group.spare, list(group.held)) == (
        folder / "b/bare.jpg",
        [folder / "a/bare.jpg"],
        [folder / "a/rich.jpg"],
    )
    assert group.reason == "it is in a preferred folder"


# Which is the source


def poor():
    return opened(shot(SHOWN, 40))


def transparent():
    image = photo().convert("RGBA")
    image.paste((255, 255, 255, 0), (0, 0, 100, 320))
    return image


WORSE = {
    "enlargement": (ORIGINAL, shot(scaled(SHOWN, 1.2), 75)),
    "large enlargement": (shot(exif=taken()), shot(scaled(SHOWN, 2), 40, exif=taken())),
    "export of lossless JPEG XL": (saved(photo(), "JXL", lossless=True, effort=1), shot(quality=85)),
    "PNG of a poor copy": (ORIGINAL, saved(poor())),
    "fine JPEG of a poor copy": (ORIGINAL, shot(poor(), 100)),
    "PNG of the very samples": (ORIGINAL, saved(SHOWN)),
    "finer saving": (shot(quality=75), shot(opened(shot(quality=75)), 97)),
    "export of 16 bits": (
        deep(np.asarray(photo())[..., ::-1].astype(np.uint16) * 257, ".tif"),
        shot(comment="CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 92"),
    ),
    "flattened": (saved(transparent()), shot(transparent().convert("RGB"), comment="Created with GIMP")),
    "saved again with an editor's tags": (
        shot(exif=taken()),
        shot(
            SHOWN,
            75,
            exif=exif(
                {271: "Maker", 305: "Editor", 306: "2024:01:01 00:00:00", 296: 2}, {36867: "2020:05:01 10:00:00"}
            ),
        ),
    ),
    "turned upright and reduced": (shot(exif=exif({274: 6})), shot(scaled(SHOWN.rotate(-90, expand=True), 0.5), 80)),
}


@pytest.mark.parametrize("case", WORSE)
def test_the_source_is_the_keeper(judged, case):
    assert_first_replaces_second(judged(*WORSE[case]))


def test_a_poor_copy_with_tags_of_its_own_is_held_under_the_original(judged):
    tagged = shot(SHOWN, 75, exif=exif({270: "At dawn", 315: "A. Author", 33432: "2020"}))
    assert [(keeper, "At dawn" in reason) for keeper, reason in judged(ORIGINAL, tagged)] == [("a", True)] * 2


def test_messenger_copies_of_camera_files_are_spare_whatever_resized_them(index, folder, data):
    files = {}
    for number, path in enumerate(sorted((data / "camera").iterdir())):
        photo, factor = Image.open(path), 1600 / max(Image.open(path).size)
        small = cv2.resize(
            np.asarray(photo), scaled(photo, factor, Image.Resampling.NEAREST).size, interpolation=cv2.INTER_AREA
        )
        files |= {f"{number}.jpg": path.read_bytes(), f"{number} small.jpg": shot(Image.fromarray(small), 78)}
    assert [[path.stem[2:] for path in group.spare] for group in groups_of(index, folder, files)] == [["small"]] * 3


@pytest.mark.parametrize("profile", ["kept", "dropped", "converted"])
def test_a_heic_original_is_the_keeper_of_its_export(index, folder, data, profile):
    original = Path(shutil.copy(data / "phone/IMG_2682.heic", folder))
    image = Image.open(original)
    pixels = Image.fromarray(lookalike.read_picture(original, None)) if profile == "converted" else image
    options = {"exif": image.info["exif"], "icc_profile": image.info["icc_profile"] if profile == "kept" else None}
    (group,) = groups_of(index, folder, {"export.jpg": shot(pixels, 85, **options)})
    assert (group.keep, group.spare) == (original, [folder / "export.jpg"])


@pytest.mark.parametrize("name", ["IMG_17 (1).jpg", "IMG_17 copy.jpg", "IMG_17 - Copy (2).jpg", "Copy of IMG_17.jpg"])
def test_among_equals_the_name_of_a_copy_loses(index, folder, name):
    (group,) = groups_of(index, folder, {name: ORIGINAL, "A long wedding/IMG_17.jpg": ORIGINAL})
    assert (group.spare, group.reason) == ([folder / name], "it is not named as a copy")


@pytest.mark.parametrize("pair", [*renditions.LESSER, *renditions.EDITED], ids=lambda pair: pair.__name__)
def test_of_real_photos_lesser_copies_go_and_no_original_or_edit_does(index, folder, data, pair):
    files = {}
    for number, path in enumerate(sorted((data / "scenes").glob("*/*"))[7::63]):
        original, made = pair(Image.open(path).convert("RGB"), random.Random(number))
        files |= {f"made {number}.jpg": made, f"original {number}.jpg": original}
    spare = [path.stem.split()[0] for group in groups_of(index, folder, files) for path in group.spare]
    least = 0 if pair in [*renditions.EDITED, renditions.fine_enlargement, renditions.rough_enlargement] else 5
    assert "original" not in spare
    assert least <= len(spare) <= (0 if pair in renditions.EDITED else 6)
