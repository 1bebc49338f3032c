import contextlib
import errno
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lookalike
from benchmarks.near_misses import saved
from lookalike.clearing import moves, trash
from tests.libraries import groups_of, tree, write
from tests.support import COMMAND, HERE, blotches, fill, run, running


@pytest.fixture
def groups(index, photos):
    index.update(photos, method=[], executor=HERE)
    return index.duplicates()


def test_a_move_is_recorded_and_can_be_undone(index, photos, groups, tmp_path):
    before = tree(photos)
    cleared = index.clear(groups, move_to=tmp_path / "spare")
    assert sorted(tree(tmp_path / "spare")) == ["harbor/harbor-1-small.jpg", "sunset/sunset-1 copy.jpg"]
    assert (tree(photos) | tree(tmp_path / "spare"), index.status().moved) == (before, cleared.moved)
    index.undo()
    assert (tree(photos), tree(tmp_path / "spare"), index.status().moved) == (before, {}, [])


def test_neither_a_move_nor_its_undoing_overwrites(index, groups, tmp_path):
    (tmp_path / "spare/harbor").mkdir(parents=True)
    (occupied := tmp_path / "spare/harbor/harbor-1-small.jpg").write_text("mine")
    (move,) = index.clear(groups[:1], move_to=tmp_path / "spare").moved
    move.source.write_text("new")
    assert (len(index.undo().skipped), occupied.read_text(), move.source.read_text()) == (1, "mine", "new")
    assert move.destination.name == "harbor-1-small (2).jpg"
    move.source.unlink()
    assert index.undo(tmp_path / "spare").moved == [move]


def link_to_copy(group):
    group.keep.unlink()
    group.keep.symlink_to(group.others[0])


@pytest.mark.parametrize(
    "change",
    [
        lambda group: group.keep.unlink(),
        lambda group: blotches(0).save(group.keep),
        lambda group: blotches(0).save(group.others[0]),
        link_to_copy,
    ],
)
def test_nothing_moves_once_keeper_or_copy_has_changed(index, photos, groups, tmp_path, change):
    change(groups[1])
    before = tree(photos)
    cleared = index.clear(groups[1:], move_to=tmp_path / "spare")
    assert (cleared.moved, len(cleared.skipped), tree(photos), index.status().moved) == ([], 1, before, [])


def test_a_protected_folder_is_never_touched_by_any_path(index, photos, groups, tmp_path):
    archive = Path(shutil.move(photos / "harbor", tmp_path / "archive"))
    (photos / "linked").symlink_to(archive)
    index.update(photos, method=[], executor=HERE)
    before = tree(archive)
    assert len(index.clear(index.duplicates(protect=archive), move_to=tmp_path / "spare").moved) == 1
    assert tree(archive) == before
    with pytest.raises(lookalike.UsageError, match="not a folder"):
        index.duplicates(protect=tmp_path / "archiv")


def test_edited_copies_and_a_destination_among_the_pictures_are_refused(index, photos, groups):
    with pytest.raises(lookalike.UsageError, match="never cleared"):
        index.clear([lookalike.Group("edited", groups[0].files, "")], trash=True)
    with pytest.raises(lookalike.UsageError, match="outside it"):
        index.clear(groups, move_to=photos / "spare")


def test_folders_are_compared_by_identity(index, folder, monkeypatch):
    """As on a disk that ignores case."""
    groups_of(index, folder, dict.fromkeys(["a.png", "Archive/a.png", "Archive/b.png"], saved(blotches(0))))
    stat = os.stat
    monkeypatch.setattr(os, "stat", lambda path, **more: stat(os.fspath(path).replace("/archive", "/Archive"), **more))
    assert index.duplicates(protect=folder / "archive")[0].spare == [folder / "a.png"]


@pytest.mark.parametrize("way", ["trash", "move_to"])
def test_a_move_that_takes_the_keeper_along_is_rolled_back(index, folder, tmp_path, monkeypatch, way):
    """As on a share that is mounted twice, where one file has two paths and two identities."""
    (group,) = groups_of(index, folder, dict.fromkeys(["a/x.png", "b/x.png"], saved(blotches(0))))
    relocate = moves.relocate
    monkeypatch.setattr(moves, "relocate", lambda *given: (relocate(*given), group.keep.unlink()))
    cleared = index.clear([group], **{way: way == "trash" or tmp_path / "spare"})
    assert (cleared.moved, list(tree(folder)), tree(tmp_path / "share")) == ([], ["b/x.png"], {})
    assert "put back" in cleared.skipped[0].reason


def test_a_link_or_a_sidecar_that_came_after_grouping_holds_its_file(index, photos, groups):
    (photos / "favorite.jpg").symlink_to(groups[0].spare[0])
    groups[1].spare[0].with_suffix(".xmp").write_text("five stars")
    cleared = index.clear(groups, trash=True)
    assert (cleared.moved, [reason.split()[:4] for _, reason in cleared.skipped]) == (
        [],
        [["it", "now", "is", "the"], ["it", "now", "has", "companions"]],
    )


def test_two_clearings_at_once_and_an_undo_leave_all_as_before(index, folder, tmp_path):
    fill(folder / "a", 200), fill(folder / "b", 200)
    before = tree(folder)
    index.update(folder, method=[])
    command = [*COMMAND, "duplicates", folder, "--level", "exact", "--move-to", tmp_path / "spare"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with running(*command, **pipes) as first, running(*command, **pipes) as second:
        for process in (first, second):
            assert b"200 spare" in process.stderr.readline()
        for process in (first, second):
            os.write(process.stdin.fileno(), b"y\n")
        first.communicate(), second.communicate()
    assert (len(tree(folder)), len(tree(tmp_path / "spare"))) == (200, 200)
    assert (run("undo").returncode, tree(folder), tree(tmp_path / "spare")) == (0, before, {})


def test_undo_restores_only_what_is_as_it_was(index, groups, tmp_path):
    changed, fetched = index.clear(groups, move_to=tmp_path / "spare").moved
    changed.destination.write_bytes(b"")
    fetched.destination.rename(fetched.source)
    restored = index.undo()
    assert (restored.moved, changed.source.exists(), index.status().moved) == ([], False, [])
    assert [(path, "has changed" in reason) for path, reason in restored.skipped] == [(changed.destination, True)]


@pytest.mark.parametrize("data_home", ["", "relative"])
def test_the_trash_is_the_default_one_unless_a_whole_path_names_another(
    index, groups, tmp_path, monkeypatch, data_home
):
    monkeypatch.setenv("XDG_DATA_HOME", data_home)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    index.clear(groups[1:], trash=True)
    trashed = tree(tmp_path / "home/.local/share/Trash")
    assert sorted(trashed) == ["files/sunset-1 copy.jpg", "info/sunset-1 copy.jpg.trashinfo"]
    assert f"Path={groups[1].keep.parent}/sunset-1%20copy.jpg\n".encode() in trashed["info/sunset-1 copy.jpg.trashinfo"]


def test_undo_finds_what_the_first_release_trashed(index, photos, groups):
    before = tree(photos)
    index.clear(groups, trash=True)
    with index._database.writing() as connection:
        connection.execute("UPDATE moves SET destination = NULL")
    assert (len(index.undo().moved), tree(photos)) == (2, before)


def test_other_systems_trashes_get_the_file_under_its_own_name(index, photos, groups, monkeypatch):
    monkeypatch.setattr(trash, "IS_FREEDESKTOP", False)
    monkeypatch.setattr(trash, "send_to_system_trash", Path.unlink)
    before = set(tree(photos))
    assert index.clear(groups, trash=True).moved == index.status().moved
    assert (set(tree(photos)), index.undo().moved) == (
        before - {"harbor/harbor-1-small.jpg", "sunset/sunset-1 copy.jpg"},
        [],
    )


@pytest.mark.parametrize("pattern", ["originals", "p/originals", "./originals", "{}/p/originals/", "../here/originals"])
@pytest.mark.parametrize("indexed_by_name", [False, True])
def test_an_excluded_folder_is_not_cleared_however_it_is_spelled(
    index, tmp_path, monkeypatch, pattern, indexed_by_name
):
    write(tmp_path / "p", dict.fromkeys(["a.png", "b.png", "originals/a.png"], saved(blotches(0))))
    (tmp_path / "here").symlink_to("p")
    monkeypatch.chdir(tmp_path / "share")
    index.update(tmp_path / "p", method=[], exclude=pattern.format(tmp_path), executor=HERE)
    if indexed_by_name:
        index.update(tmp_path / "p/originals", method=[], executor=HERE)
    index.clear(index.duplicates(tmp_path / "p"), trash=True)
    assert (len(tree(tmp_path / "p")), "originals/a.png" in tree(tmp_path / "p")) == (1 + (not indexed_by_name), True)


def failing_move(error, after_copying):
    """Between two disks."""

    def copy(source, destination):
        destination.write(source.read(50 * after_copying))
        raise error

    patches = contextlib.ExitStack()
    for name in ("os.link", "os.rename"):
        patches.enter_context(mock.patch(name, side_effect=OSError(errno.EXDEV, "Invalid cross-device link")))
    patches.enter_context(mock.patch("shutil.copyfileobj", copy))
    return patches


places, numbers = st.sampled_from(["a.png", "b.png", "c.png", "d/a.png"]), st.integers(0, 3)
failures = st.sampled_from([None, None, None, OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
actions = st.one_of(
    st.tuples(st.just("write"), places, numbers),
    st.tuples(st.sampled_from(["rename", "symlink", "hardlink"]), places, places),
    st.tuples(st.just("delete"), places),
    st.tuples(st.just("plan"), st.sampled_from(["best", "oldest", "newest"])),
    st.tuples(st.sampled_from(["clear", "clear", "undo"]), numbers, failures, st.booleans()),
)


@settings(max_examples=120)
@given(st.lists(actions, min_size=3, max_size=14))
def test_whatever_happens_a_copy_of_every_picture_stays_in_place(script):
    """Plans go stale, contradict each other and fail half way, while the user changes the folder."""
    versions = [saved(blotches(number // 2), compress_level=number) for number in range(4)]  # two of each picture
    with tempfile.TemporaryDirectory() as temporary, lookalike.Index(Path(temporary, "index")) as index:
        root, spare, plans = Path(temporary, "root"), Path(temporary, "spare"), []
        (root / "d").mkdir(parents=True)

        def pictures_in_place():
            return {versions.index(data) // 2 for data in map(Path.read_bytes, filter(Path.is_file, root.rglob("*")))}

        def real_files():
            paths = [*root.rglob("*.png"), *spare.rglob("*.png")]
            return sorted(path.read_bytes() for path in paths if not path.is_symlink())

        start = [
            ("write", "a.png", 0),
            ("write", "b.png", 0),
            ("write", "c.png", 1),
            ("plan", "oldest"),
            ("plan", "newest"),
        ]
        for action, first, *rest in [*start, *script]:
            if action == "plan":
                index.update(root, method=[], executor=HERE)
                plans.append(index.duplicates(keep=first))
            elif action in ("clear", "undo"):
                pictures, files = pictures_in_place(), real_files()
                with (
                    failing_move(*rest) if rest[0] else contextlib.nullcontext(),
                    contextlib.suppress(KeyboardInterrupt),
                ):
                    index.clear(plans[first % len(plans)], move_to=spare) if action == "clear" else index.undo()
                assert (pictures_in_place() >= pictures, real_files()) == (True, files)
            else:
                with contextlib.suppress(OSError):
                    (root / first).unlink(missing_ok=True)
                    if action == "write":
                        (root / first).write_bytes(versions[rest[0]])
                    elif action != "delete":
                        {"rename": os.rename, "symlink": os.symlink, "hardlink": os.link}[action](
                            root / rest[0], root / first
                        )
