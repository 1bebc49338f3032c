"""Pictures that differ, however little, never make each other spare."""

import random

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageEnhance, ImageFont

from benchmarks.near_misses import saved
from tests.clearing.pairs import ORIGINAL, assert_neither_is_spare, deep
from tests.libraries import exif, groups_of, opened, photo, shot, taken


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
