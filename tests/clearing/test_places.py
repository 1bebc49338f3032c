"""Where a file lies can hold it."""

import pytest

from tests.clearing.pairs import ORIGINAL, TAGGED
from tests.libraries import groups_of, write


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
