import json
import shutil

import pytest

from benchmarks.edits import scaled
from tests.libraries import groups_of, opened, shot, with_xmp
from tests.support import HERE, run

ORIGINAL = shot()
SMALL = shot(scaled(opened(ORIGINAL), 0.5))


def members(groups):
    return [sorted(path.stem for path in (group.keep, *group.others)) for group in groups]


def test_a_dismissed_pair_stays_dismissed_after_moves_and_rescans(index, photos):
    index.update(photos, method=[], executor=HERE)
    for group in index.duplicates():
        index.dismiss(*group.others, group.keep)
    moved = shutil.copytree(photos, photos.with_name("elsewhere"))
    index.forget(photos)
    index.update(moved, method=[], executor=HERE)
    assert index.duplicates() == index.duplicates(level="exact") == []
    assert [group.keep.name for group in index.duplicates(level="edited")] == ["city-1.jpg"]


@pytest.mark.parametrize("other", [SMALL, ORIGINAL], ids=["smaller", "identical"])
def test_a_dismissed_pair_stays_dismissed_when_a_file_is_rated_and_renamed(index, folder, other):
    (group,) = groups_of(index, folder, {"a.jpg": ORIGINAL, "b.jpg": other})
    index.dismiss(group.keep, *group.others)
    assert groups_of(index, folder, {"a.jpg": with_xmp(ORIGINAL, "<xmp:Rating>4</xmp:Rating>")}) == []
    (folder / "b.jpg").rename(folder / "z.jpg")
    assert groups_of(index, folder) == []


@pytest.mark.parametrize("named", ["cab", "ac"])
@pytest.mark.parametrize("level", ["exact", "same"])
def test_dismissing_one_of_three_identical_files_leaves_the_other_two_a_group(index, folder, named, level):
    groups_of(index, folder, dict.fromkeys(["a.jpg", "b.jpg", "c.jpg"], ORIGINAL))
    index.dismiss(*(folder / f"{name}.jpg" for name in named))
    assert members(index.duplicates(level=level)) == [["a", "b"]]


def test_a_pair_that_is_dismissed_after_grouping_is_not_cleared(index, folder):
    groups = groups_of(index, folder, {"a.jpg": ORIGINAL, "b.jpg": SMALL})
    index.dismiss(folder / "b.jpg", folder / "a.jpg")
    assert (index.clear(groups, trash=True).moved, (folder / "b.jpg").exists()) == ([], True)


def test_dismissals_are_listed_and_taken_back(index, folder):
    groups_of(index, folder, {"a.jpg": ORIGINAL, "b.jpg": SMALL})
    for _ in range(2):
        assert run("dismiss", "a.jpg", "b.jpg", cwd=folder).returncode == 0
    (folder / "b.jpg").rename(folder / "c.jpg")
    assert groups_of(index, folder) == []
    listed = json.loads(run("dismiss", "--list", "--json").out)
    assert listed == [{"first": str(folder / "a.jpg"), "second": str(folder / "c.jpg")}]
    assert [run("dismiss", "--undo", "c.jpg", "a.jpg", cwd=folder).returncode for _ in range(2)] == [0, 2]
    assert (members(index.duplicates()), index.dismissals()) == ([["a", "c"]], [])
