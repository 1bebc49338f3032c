"""The files that are named after a picture."""

import pytest

from benchmarks.near_misses import saved
from tests.clearing.pairs import ORIGINAL
from tests.libraries import groups_of, photo, tree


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
