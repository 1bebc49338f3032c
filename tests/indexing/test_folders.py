import errno
import os

import pytest

from lookalike import UsageError
from tests.support import HERE, blotches, counts, fill


def indexed_names(index, folder=None):
    return sorted(file.path.name for file in index.files(folder))


def test_every_shared_format_is_indexed(index, data):
    report = index.update(data / "formats", method=["blend", "cah", "moments", "keypoints", "colors"])
    assert (report.added, report.skipped) == (65, [])


def test_hidden_files_and_housekeeping_folders_are_passed_over(index, folder):
    for name in (".git", "@eaDir", ".Trash-1000", "$RECYCLE.BIN", "#recycle", "__MACOSX", "deep/.thumbnails"):
        fill(folder / name, 1)
    for name in ("._a.jpg", ".hidden.jpg", "a.jpg"):
        blotches(1).save(folder / name)
    assert (index.update(folder, executor=HERE).skipped, indexed_names(index)) == ([], ["a.jpg"])


def test_pictures_are_told_by_their_bytes_and_other_files_are_no_problem(index, folder):
    for seed, name in enumerate(["a.JPG", "b.png", "c.dat", "d"]):
        blotches(seed).save(folder / name, "JPEG")
    (folder / "notes.txt").write_text("BMW and P1 are not pictures")
    assert (index.update(folder, executor=HERE).skipped, len(index)) == ([], 4)


def test_excludes_match_names_and_paths_and_are_remembered(index, folder):
    fill(folder / "keep", 2), fill(folder / "raw/old", 1, 2), fill(folder / "keep", 1, 3, ".png")
    index.update(folder, exclude=["*.png", "raw/old/"], executor=HERE)
    for again in (folder, folder / "keep", None):
        index.update(again, executor=HERE)
        assert indexed_names(index) == ["0000.jpg", "0001.jpg"]
    assert index.update(folder, exclude=[], executor=HERE).added == 2


def test_loops_fifos_and_dead_links_do_no_harm(index, folder):
    fill(folder / "a", 2), fill(folder.parent / "sibling", 1, 2)
    for name, target in {
        "a/loop": folder,
        "a/up": folder.parent,
        "dead.jpg": "nowhere",
        "self.jpg": "self.jpg",
    }.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")
    assert (index.update(folder, executor=HERE).skipped, len(index)) == ([], 2)


def test_one_file_by_several_paths_is_one_file(index, folder, tmp_path):
    (inside,), (outside,) = fill(folder / "a", 1), fill(tmp_path / "outside", 1, 1)
    for name, target in {"link.jpg": inside, "b": inside.parent, "out": outside.parent, "out.jpg": outside}.items():
        (folder / name).symlink_to(target)
    (folder / "hard.jpg").hardlink_to(inside)
    (tmp_path / "alias").symlink_to(folder)
    for path in (folder, tmp_path / "alias", folder / "a", outside.parent):
        index.update(path, executor=HERE)
    assert len(index) == len(index.search(blotches(9))) == len(index.files()) == 2
    assert len(index.search(folder / "link.jpg")) == 1
    assert index.duplicates() == index.duplicates(level="exact") == []


def test_photos_does_not_match_photos2(index, tmp_path):
    fill(tmp_path / "photos", 2), fill(tmp_path / "photos2", 3, 2), fill(tmp_path / "pho%os", 1, 5)
    index.update(list(tmp_path.glob("pho*")), executor=HERE)
    assert len(index.search(blotches(9), folder=tmp_path / "photos")) == 2
    assert counts(index.update(tmp_path / "photos")) == {}
    assert (index.forget(tmp_path / "photos"), len(index)) == (2, 4)


def test_a_hidden_folder_that_was_asked_for_survives_its_parents_update(index, folder):
    fill(folder, 1), fill(folder / ".private", 2, 1)
    for path in (folder, folder / ".private", folder):
        index.update(path, executor=HERE)
    assert len(index) == 3


def test_an_unreadable_subfolder_is_reported_and_loses_nothing(index, folder, monkeypatch):
    fill(folder, 1), fill(folder / "locked/deeper", 2, 1)
    index.update(folder, executor=HERE)
    scandir = os.scandir

    def refusing(path):
        if os.fsencode(path).endswith(b"locked/"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        report = index.update(folder)
    assert (counts(report), report.skipped) == ({}, [(folder / "locked", "cannot read this folder: Permission denied")])
    report = index.update(folder)
    assert (counts(report), report.skipped, len(index)) == ({}, [], 3)


def test_a_file_that_vanishes_mid_run_costs_only_itself(index, folder):
    paths = fill(folder, 3)
    index.update(folder, executor=HERE, progress=lambda step: step.stage == "Describing" and paths[1].unlink(True))
    assert (len(index), index.update(folder).skipped) == (2, [])


def test_a_folder_that_never_existed_is_an_error(index, folder):
    with pytest.raises(UsageError, match="not a folder"):
        index.update(folder / "typo")


def test_nothing_is_written_into_a_picture_folder(index, photos):
    before = {path: path.stat().st_ctime_ns for path in photos.rglob("*")}
    index.update(photos), index.search(blotches(0)), index.duplicates()
    assert {path: path.stat().st_ctime_ns for path in photos.rglob("*")} == before
