import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

import lookalike
from benchmarks import near_misses
from benchmarks.edits import jpeg, scaled, words
from benchmarks.near_misses import saved
from lookalike.matching import verified_file
from scripts.draw_examples import example
from tests.libraries import groups_of, photo, shot, taken, write
from tests.support import HERE, blotches

PHOTO = example("harbor", 3)


def grouped(index, folder, files, **options):
    write(folder, files)
    index.update(folder, method=[], executor=HERE)
    return [[path.stem for path in (group.keep, *group.others)] for group in index.duplicates(**options)]


def test_each_level_finds_its_own(indexed):
    found = {
        level: sorted(group.others[0].name for group in indexed.duplicates(level=level))
        for level in ("exact", "same", "edited")
    }
    assert found["exact"] == ["sunset-1 copy.jpg"]
    assert found["same"] == ["harbor-1-small.jpg", *found["exact"]]
    assert found["edited"] == ["city-1-detail.jpg", *found["same"]]


@pytest.mark.parametrize("pair", near_misses.SAME)
def test_the_same_picture_is_grouped(index, folder, pair):
    files = {
        f"{seed}{side}.jpg": data
        for seed in range(3)
        for side, data in zip("ab", pair(example("forest", seed), random.Random(seed)), strict=True)
    }
    assert [sorted(group) for group in grouped(index, folder, files)] == [["0a", "0b"], ["1a", "1b"], ["2a", "2b"]]


@pytest.mark.parametrize("pair", near_misses.DIFFERENT)
def test_a_near_miss_is_never_grouped(index, folder, pair):
    files = {
        f"{seed}{side}.jpg": data
        for seed in range(3)
        for side, data in zip("ab", pair(example("forest", seed), random.Random(seed)), strict=True)
    }
    assert grouped(index, folder, files) == []


def test_pages_that_look_alike_from_afar_are_each_read_once(index, folder, monkeypatch):
    dice, decoded, rasters = random.Random(0), [], verified_file.rasters
    monkeypatch.setattr(verified_file, "rasters", lambda *given: (decoded.append(1), rasters(*given))[1])
    pages = {f"{number}.png": saved(near_misses.page([words(dice, 30) for _ in range(40)])) for number in range(12)}
    assert (groups_of(index, folder, pages, executor=HERE), len(decoded)) == ([], 12)


def test_flat_pictures_one_level_apart_are_not_grouped(index, folder):
    files = {f"{grey}.png": saved(Image.new("L", (64, 64), grey)) for grey in (0, 1, 254, 255)}
    assert grouped(index, folder, files) == []


def test_something_tiny_that_moved_in_a_large_photo_is_noticed():
    shots = [scaled(PHOTO, 8) for _ in range(2)]
    for step, frame in enumerate(shots):
        ImageDraw.Draw(frame).ellipse((900 + 12 * step, 300, 910 + 12 * step, 310), "#333")
    assert not lookalike.same(*map(jpeg, shots))
    assert lookalike.same(jpeg(shots[0]), jpeg(scaled(shots[0], 0.2)))


def test_shots_that_only_the_cameras_clock_tells_apart_are_not_grouped(index, folder):
    moments = [taken(_37521="10"), taken(_37521="20"), taken("2020:05:01 10:00:01")]
    files = {f"{grain}.jpg": shot(photo(grain=grain), exif=tags) for grain, tags in enumerate(moments)}
    assert grouped(index, folder, files) == []


def test_different_shots_of_a_scene_are_not_grouped(index, data):
    index.update(data / "scenes", method=[])
    assert index.duplicates() == []


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG", "TIFF", "MPO"])
def test_files_that_only_start_alike_are_not_grouped(index, folder, kind):
    def film(*seeds, **options):
        first, *rest = (blotches(seed, (384, 256)) for seed in seeds)
        return saved(first, kind, save_all=True, append_images=rest, duration=100, **options)

    files = {
        "a.tif": film(1, 2),
        "b.tif": film(1, 3),
        "c.tif": film(1, 2, 3),
        "still.tif": film(1),
        "again.tif": film(1, 2) + b"\0",
    }
    assert grouped(index, folder, files) == [["a", "again"]]


def test_a_raw_file_and_its_jpeg_are_not_grouped(index, folder, data):
    raw = (data / "formats/raw/canon_eos_6d.dng").read_bytes()
    files = {"a.dng": raw, "b.jpg": jpeg(Image.fromarray(lookalike.read_picture(raw, None)), 98), "c.dng": raw}
    assert grouped(index, folder, files) == [["a", "c"]]


def test_what_joins_by_way_of_another_is_held(index, folder):
    base = np.asarray(PHOTO) // 2
    files = {f"{name}.jpg": jpeg(Image.fromarray(base + 2 * step), 95) for step, name in enumerate("abc")}
    assert lookalike.same(files["b.jpg"], files["c.jpg"])
    (group,) = groups_of(index, folder, files, keep="oldest")
    assert (group.spare, "by way of another" in group.held[folder / "c.jpg"]) == ([], True)


def test_thousands_of_identical_and_blank_files_make_one_group_each(index, folder):
    blank = saved(Image.new("RGB", (40, 40), "white"))
    files = {f"blank{n}.png": blank + bytes(n) for n in range(500)} | {
        f"twin{n}.png": saved(blotches(0)) for n in range(1500)
    }
    assert sorted(map(len, grouped(index, folder, files))) == [500, 1500]


@pytest.mark.parametrize(
    ("worse", "better", "reason"),
    [
        (saved(scaled(PHOTO, 0.5), "BMP"), jpeg(PHOTO, 90), "most pixels"),
        (jpeg(PHOTO, 80), saved(PHOTO, "JPEG", quality=80, exif=taken()), "most metadata"),
        (jpeg(PHOTO, 70) + bytes(900_000), jpeg(PHOTO, 90), "least compressed"),
        (jpeg(scaled(photo(), 1.5), 60), saved(photo()), "enlargement"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_keeper_comes_with_its_reason(index, folder, worse, better, reason):
    assert grouped(index, folder, {"a.jpg": worse, "better.jpg": better}) == [["better", "a"]]
    assert reason in index.duplicates()[0].reason
    assert [index.duplicates(keep=keep)[0].keep.stem for keep in ("oldest", "newest")] == ["a", "better"]


def test_against_lists_only_what_both_folders_hold(index, folder):
    same, inner, other = (jpeg(example("city", number)) for number in range(3))
    files = {
        "card/a.jpg": same,
        "card/b.jpg": inner,
        "card/c.jpg": inner,
        "archive/x.jpg": same,
        "archive/y.jpg": other,
        "archive/z.jpg": other,
    }
    assert grouped(index, folder, files, **{"against": folder / "archive"}) == [["x", "a"]]
    assert index.duplicates(folder / "card", against=folder / "archive") == index.duplicates(against=folder / "archive")


def test_edited_test_pictures_are_found_in_a_training_set(index, photos, tmp_path):
    (tmp_path / "test").mkdir()
    example("forest", 2).rotate(20).save(tmp_path / "test/leaked.jpg")
    example("forest", 9).save(tmp_path / "test/fresh.jpg")
    index.update([photos, tmp_path / "test"], method="keypoints")
    (group,) = index.duplicates(tmp_path / "test", against=photos, level="edited")
    assert {group.keep.name, *(path.name for path in group.others)} == {"forest-2.jpg", "leaked.jpg"}
