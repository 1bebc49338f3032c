import random

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.edits import EDITS, SHARED_PARTS, SMALL_PARTS, jpeg, scaled
from benchmarks.near_misses import page, saved, some_lines
from lookalike.matching import votes
from scripts.draw_examples import example
from tests.support import HERE, blotches, names


def test_edited_copies_of_real_photos_are_found_both_ways(index, folder, strangers):
    dice, pairs = random.Random(0), []
    for number, original in enumerate(strangers[: 2 * len(EDITS)]):
        edit = list(EDITS.values())[number // 2]
        stored, query = (jpeg(original), jpeg(edit(original, dice, strangers[-6:])))[:: 1 if number % 2 else -1]
        (folder / f"{number}.jpg").write_bytes(stored)
        pairs.append((edit.__name__, f"{number}.jpg", query))
    index.update(folder, method="keypoints")
    missed = [edit for edit, name, query in pairs if name not in names(index.copies(query))]
    assert len(missed) <= 1, missed


@pytest.mark.parametrize(("kind", "fewest"), [("tenth_of_a_screenshot", 9), ("quarter_crop", 7)])
def test_a_small_shared_part_is_found_both_ways(index, folder, strangers, kind, fewest):
    dice, pairs = random.Random(0), [(folder / f"{n}.jpg", folder / f"{n}-part.jpg") for n in range(10)]
    for photo, (original, edited) in zip(strangers, pairs, strict=False):
        original.write_bytes(jpeg(photo))
        edited.write_bytes(jpeg(SMALL_PARTS[kind](photo, dice, [])))
    index.update(folder, method="keypoints", executor=HERE)
    for way in (pairs, map(reversed, pairs)):
        assert sum(names(index.copies(query)) == [other.name] for query, other in way) >= fewest


@pytest.mark.parametrize("part", SHARED_PARTS)
def test_a_shared_watermark_caption_or_frame_is_no_copy(index, folder, strangers, part):
    photos = [ImageOps.fit(photo, (384, 288)) for photo in strangers[:10]]
    pictures = [SHARED_PARTS[part](photo, random.Random(1), strangers[-6:]) for photo in photos]
    for number, picture in enumerate(pictures[:5]):
        picture.save(folder / f"{number}.jpg", quality=90)
    index.update(folder, method="keypoints", executor=HERE)
    assert [names(index.copies(picture)) for picture in pictures[4:]] == [["4.jpg"], [], [], [], [], []]


def test_a_match_says_how_the_two_relate_and_where(index, folder):
    original = example("flowers", 1)
    ImageOps.mirror(original).rotate(12, Image.Resampling.BICUBIC).crop((80, 45, 400, 275)).save(folder / "a.png")
    pasted = Image.new("RGB", (800, 600), "white")
    pasted.paste(scaled(original, 0.75), (300, 100))
    pasted.save(folder / "b.png")
    index.update(folder, method="keypoints", executor=HERE)
    fits = {copy.path.stem: copy.fit for copy in index.copies(original)}
    assert str(fits["a"]) == "mirrored, turned 12 degrees, 48% of it"
    assert str(fits["b"]) == "at 75% size, fills 18% of this picture"
    corners = [*np.min(fits["b"].outline, axis=0), *np.max(fits["b"].outline, axis=0)]
    assert corners == pytest.approx([300, 100, 660, 340], abs=3)


def test_look_alikes_are_no_copies(indexed, examples):
    assert [indexed.copies(path) for path in examples.glob("*/*-4.jpg")] == [[]] * 6


def test_pages_with_other_text_are_no_copies(index, folder):
    pages = [page(some_lines(random.Random(seed))) for seed in range(8)]
    for number, sheet in enumerate(pages):
        sheet.save(folder / f"{number}.png")
    index.update(folder, method="keypoints", executor=HERE)
    assert [names(index.copies(jpeg(scaled(sheet, 0.7)))) for sheet in pages] == [[f"{n}.png"] for n in range(8)]


def test_a_smooth_picture_is_found_when_resized_and_recompressed(index, folder):
    skies = [
        Image.fromarray(np.linspace(top, (250, 150, 40), 400).astype(np.uint8)[:, None].repeat(600, 1))
        for top in ((40, 30, 90), (90, 30, 60))
    ]
    for number, sky in enumerate([*skies, Image.new("RGB", (1, 1))]):
        (folder / f"{number}.png").write_bytes(saved(sky))
    index.update(folder, method="keypoints", executor=HERE)
    assert names(index.copies(jpeg(scaled(skies[0], 0.4), 50))) == ["0.png"]
    assert index.copies(blotches(0)) == []


def test_all_of_many_copies_are_found_also_through_trained_lists(index, photos, monkeypatch):
    monkeypatch.setattr(votes, "_POINTS_A_LIST", 100)
    original = example("flowers", 9)
    for number in range(40):
        original.crop((number, 0, 400 + number, 300)).save(photos / f"{number}.jpg")
    index.update(photos, method="keypoints")
    assert len(index.copies(original)) == 40
    stored = sum(path.stat().st_size for path in index.path.glob("derived/*"))
    assert stored / len(index) + 4096 <= 8192
