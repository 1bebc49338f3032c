import contextlib
import errno
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lookalike
from benchmarks.near_misses import saved
from tests.support import HERE, blotches


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def groups(index, photos):
    index.update(photos, method=[], executor=HERE)
    return index.duplicates()


def test_a_move_is_recorded_and_can_be_undone(index, photos, groups, tmp_path):
    before = tree(photos)
    cleared = index.clear(groups, move_to=tmp_path / "spare")
    assert sorted(map(str, tree(tmp_path / "spare"))) == ["harbor/harbor-1-small.jpg", "sunset/sunset-1 copy.jpg"]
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


def failing_move(error, after_copying):
    def move(source, destination):
        if after_copying:
            Path(destination).write_bytes(Path(source).read_bytes()[:50])
        raise error

    return mock.patch("shutil.move", move)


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
            return {versions.index(data) // 2 for data in tree(root).values()}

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
