import random

import numpy as np
from PIL import ImageOps

from benchmarks.edits import EDITS, SMALL_PARTS, jpeg
from lookalike.grouping import verdicts
from lookalike.methods.keypoints import fresh_points
from tests.libraries import groups_of, photo, write
from tests.support import HERE


def crops(image, count, name="crop"):
    return {f"{name} {seed}.jpg": jpeg(EDITS["crop"](image, random.Random(seed), [])) for seed in range(count)}


def test_the_mirror_image_of_points_is_the_points_of_the_mirror_image():
    plain, mirrored = (fresh_points(np.asarray(one), 100) for one in (photo(), ImageOps.mirror(photo())))
    bits = np.unpackbits(plain.mirrored().codes[:, None] ^ mirrored.codes, axis=2).sum(axis=2)
    assert np.median(bits.min(axis=1)) <= 4


def test_edits_of_real_photos_are_paired_by_the_workers_and_only_once(index, folder, strangers, monkeypatch):
    kinds = {**EDITS, "tenth": SMALL_PARTS["tenth_of_a_screenshot"]}
    chosen, dice = ["mirror", "rotate", "crop", "border", "screenshot", "tenth"], random.Random(0)
    for kind, image in zip(chosen, strangers, strict=False):
        write(folder, {f"{kind}.a.jpg": jpeg(image), f"{kind}.b.jpg": jpeg(kinds[kind](image, dice, []))})
    index.update(folder, executor=HERE)
    pairs = index.pairs(level="edited", executor=HERE)
    assert sorted(sorted((pair.first.stem, pair.second.stem)) for pair in pairs) == [
        [f"{kind}.a", f"{kind}.b"] for kind in sorted(chosen)
    ]
    monkeypatch.setattr(verdicts, "edits", None)
    assert index.pairs(level="edited", executor=HERE) == pairs


def test_crops_of_one_photo_cost_few_comparisons_each_and_share_a_group(index, folder, monkeypatch):
    compared, overlap = [], verdicts.overlap
    monkeypatch.setattr(verdicts, "overlap", lambda *pair: (compared.append(1), overlap(*pair))[1])
    (group,) = groups_of(index, folder, crops(photo(1, "city"), 30), level="edited", executor=HERE)
    assert (len(group.files), len(compared) <= 6 * 30) == (30, True)


def test_two_crowds_of_copies_are_joined_by_a_crop(index, folder):
    whole = photo(1, "city")
    part = whole.crop((20, 20, whole.width - 60, whole.height - 40))
    files = {f"{one.width} {quality}.jpg": jpeg(one, quality) for one in (whole, part) for quality in range(80, 96)}
    assert [len(group.files) for group in groups_of(index, folder, files, level="edited", executor=HERE)] == [32]


def test_edits_are_found_though_a_crowd_elsewhere_takes_their_votes(index, tmp_path):
    files = list(crops(photo(1, "city"), 24).items())
    for name, part in (("one", files[:1]), ("other", files[1:2]), ("crowd", files[2:])):
        write(tmp_path / name, dict(part))
        index.update(tmp_path / name, method="keypoints", executor=HERE)
    assert index.pairs(tmp_path / "one", level="edited") == index.pairs(tmp_path / "other", level="edited") == []
    assert len(index.pairs([tmp_path / "one", tmp_path / "other"], level="edited", executor=HERE)) == 1
