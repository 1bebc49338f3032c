"""Of a picture and its copy, which is the source."""

import random
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import lookalike
from benchmarks import renditions
from benchmarks.edits import scaled
from benchmarks.near_misses import saved
from tests.clearing.pairs import ORIGINAL, SHOWN, assert_first_replaces_second, deep
from tests.libraries import exif, groups_of, opened, photo, shot, taken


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
