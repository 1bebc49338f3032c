import builtins
import errno
import os
import shutil
import tempfile
import time
import types
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

import lookalike
from lookalike.indexing import reader
from lookalike.methods.moments import Moments
from lookalike.pictures.decode import decode_at
from lookalike.store.retention import DAY
from tests.support import HERE, blotches, counts, fill, names


@pytest.fixture
def watched(monkeypatch):
    """How often files are opened and decoded."""
    seen = {"open": 0, "decode": 0}

    def counting(name, function):
        return lambda *arguments, **options: (seen.update({name: seen[name] + 1}), function(*arguments, **options))[1]

    monkeypatch.setattr(reader, "open", counting("open", builtins.open), raising=False)
    monkeypatch.setattr(reader, "decode_at", counting("decode", reader.decode_at))
    return seen


@pytest.fixture
def paths(index, folder, watched):
    made = fill(folder / "album", 4, suffix=".bmp")
    index.update(folder, executor=HERE)
    watched.update(open=0, decode=0)
    return made


def pretend(monkeypatch, path, **fields):
    stat = os.stat

    def pretending(asked, **options):
        status = stat(asked, **options)
        if isinstance(asked, int) or os.fsencode(asked) != os.fsencode(path):
            return status
        return types.SimpleNamespace(
            **{name: getattr(status, name) for name in dir(status) if name.startswith("st_")} | fields
        )

    monkeypatch.setattr(os, "stat", pretending)


@pytest.mark.parametrize("kind", ["PNG", "HEIF", "WEBP"])
def test_one_decoding_serves_every_size(index, folder, monkeypatch, kind):
    pillow_heif.register_heif_opener()
    blotches(0, (900, 600)).save(folder / "a", kind)
    decodings = set()
    for plugin in {ImageFile.ImageFile, type(Image.open(folder / "a"))}:
        monkeypatch.setattr(plugin, "load", lambda image, load=plugin.load: (decodings.add(id(image)), load(image))[1])
    index.update(folder, method=["blend", "keypoints"], executor=HERE)
    assert (len(decodings), len(index)) == (1, 1)


def test_several_sizes_at_once_are_what_each_is_alone(data):
    for path in [*(data / "formats").glob("*/*"), *(data / "phone").iterdir()]:
        file, sides = path.read_bytes(), [128, 448, 256]
        for side, picture in zip(sides, decode_at(file, sides).pictures, strict=True):
            assert np.array_equal(picture.pixels, lookalike.read_picture(file, side)), (path, side)


def test_a_method_takes_batches_that_shrink_toward_the_end(index, folder):
    sizes = []

    class Batched(Moments):
        def encode_batch(self, pictures):
            sizes.append(len(pictures))
            return super().encode_batch(pictures)

    fill(folder, 80)
    index.update(folder, method=Batched(), executor=HERE, workers=1)
    assert sizes == [16, 13, 10, 8, 7, 5, 4, 3, 3, 2, 2, *[1] * 7]


def test_one_decode_serves_all_methods(index, folder, watched):
    fill(folder, 3)
    index.update(folder, method=["blend", "cah", "moments", "cah:space=hsi", "colors"], executor=HERE)
    assert watched == {"open": 3, "decode": 3}


def test_an_unchanged_file_is_not_opened(index, folder, paths, watched):
    assert (counts(index.update(folder, executor=HERE)), watched["open"]) == ({}, 0)


def test_a_changed_file_is_described_again_even_with_its_old_size_and_date(index, folder, paths):
    before = paths[0].stat()
    time.sleep(0.02)
    blotches(50).save(paths[0])
    os.utime(paths[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert counts(index.update(folder, executor=HERE)) == {"changed": 1, "decoded": 1}
    assert [(match.path, match.score) for match in index.search(blotches(50), top=1)] == [(paths[0], 1)]


def test_a_renamed_folder_is_not_even_opened(index, folder, paths, watched):
    (folder / "album").rename(folder / "trip")
    assert (counts(index.update(folder, executor=HERE)), watched["open"]) == ({"moved": 4}, 0)


def test_moved_copied_and_touched_files_are_not_decoded(index, folder, paths, watched):
    paths[0].rename(folder / "renamed.bmp")
    shutil.copy(paths[1], folder / "copied.bmp")
    os.utime(paths[2], (1, 1))
    assert (counts(index.update(folder, executor=HERE)), watched["decode"]) == ({"added": 1, "moved": 1}, 0)
    assert names(index.search(blotches(0), top=1)) == ["renamed.bmp"]


def test_a_deleted_file_leaves_the_results(index, folder, paths):
    paths[0].unlink()
    assert counts(index.update(folder)) == {"removed": 1}
    assert sorted(names(index.search(blotches(0)))) == [path.name for path in paths[1:]]


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_loses_nothing_however_long(index, folder, paths, watched, monkeypatch, mount_point_stays):
    away = folder.rename(folder.with_name("away"))
    if mount_point_stays:
        folder.mkdir()
    now = time.time()
    for days in (0, 200, 400):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        assert counts(index.update(folder)) == {}
    away.replace(folder)
    assert (counts(index.update(folder, executor=HERE)), watched["open"], len(index)) == ({}, 0, 4)


def test_a_search_with_a_new_method_while_the_drive_is_away_removes_nothing(index, folder, paths):
    away = folder.rename(folder.with_name("away"))
    assert (index.search(blotches(0), method="cah"), len(index.search(blotches(0)))) == ([], 4)
    away.rename(folder)
    assert len(index.search(blotches(0), method="cah")) == 4


def test_a_search_with_a_new_method_indexes_no_changed_file(index, paths):
    blotches(50).save(paths[0])
    before = index.files()
    assert (len(index.search(blotches(0), method="cah")), index.files()) == (3, before)


def test_a_file_from_1601_is_indexed(index, folder, monkeypatch):
    """Few disks can hold that date, so `stat` is told to say it."""
    (old,) = fill(folder, 1)
    pretend(monkeypatch, old, st_mtime_ns=-11_644_473_600 * 10**9)
    assert [counts(index.update(folder, executor=HERE)) for _ in range(2)] == [{"added": 1, "decoded": 1}, {}]


def test_every_stamp_comes_from_stat_as_windows_needs(index, folder, monkeypatch):
    """There a directory entry has another change time."""
    (path,) = fill(folder, 1)
    pretend(monkeypatch, path, st_ctime_ns=7)
    index.update(folder, executor=HERE)
    assert index.preview(index.files()[0], 50)


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400000}, {"st_flags": 0x40000000}], ids=["Windows", "macOS"])
def test_files_that_are_only_in_the_cloud_are_counted_and_not_opened(index, folder, watched, monkeypatch, mark):
    fill(folder, 2)
    (folder / "film.mov").write_bytes(b"film")
    with monkeypatch.context() as patch:
        for name in ("0001.jpg", "film.mov"):
            pretend(patch, folder / name, **mark)
        for _ in range(2):
            index.update(folder, executor=HERE)
        assert (watched["open"], len(index), index.status().in_cloud) == (1, 1, 2)
    assert (index.update(folder, executor=HERE).added, index.status().in_cloud) == (1, 0)


def test_signatures_of_deleted_files_go_after_some_months(index, folder, paths, monkeypatch):
    paths[0].unlink()
    kept, now = [], time.time()
    for days in (0, 45, 125):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        index.update(folder)
        kept.append(max(index.status().signatures.values()))
    assert (kept, len(index.search(blotches(0)))) == ([4, 4, 3], 3)


def test_forget_drops_names_and_signatures_from_the_disk_at_once(index, folder, paths):
    signature = lookalike.methods.get_method("blend").encode(lookalike.read_picture(paths[0]))
    assert index.forget(folder) == 4
    stored = b"".join(path.read_bytes() for path in index.path.rglob("*") if path.is_file())
    assert (index.status().signatures, signature in stored, b"album" in stored) == ({}, False, False)


def test_a_bad_file_is_listed_and_tried_again_only_when_it_changes(index, folder, paths, watched):
    (folder / "empty.jpg").touch()
    (folder / "cut.bmp").write_bytes(paths[0].read_bytes()[:999])
    index.update(folder, executor=HERE)
    assert [(path.name, reason[:19]) for path, reason in index.status().skipped] == [
        ("cut.bmp", "the file is cut off"),
        ("empty.jpg", "the file is empty"),
    ]
    watched.update(open=0)
    assert (len(index.update(folder, executor=HERE).skipped), watched["open"]) == (2, 0)
    blotches(60).save(folder / "cut.bmp")
    assert (index.update(folder, executor=HERE).added, len(index.status().skipped)) == (1, 1)


def test_a_passing_cause_is_tried_again(index, folder, monkeypatch):
    fill(folder, 2)

    def failing(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(reader, "open", failing, raising=False)
        assert len(index.update(folder, executor=HERE).skipped) == 2
    assert (index.update(folder, executor=HERE).added, index.status().skipped) == (2, [])


places = st.sampled_from(["a.png", "b.png", "x/a.png", "x/y/b.png"])
steps = st.one_of(st.tuples(places, st.integers(-1, 3) | places | st.none()), st.just("update"))


@given(st.lists(steps, max_size=14))
def test_after_any_changes_the_index_holds_what_the_folder_does(script):
    with tempfile.TemporaryDirectory() as temporary, lookalike.Index(Path(temporary, "index")) as index:
        root = Path(temporary, "root").resolve()
        (root / "x/y").mkdir(parents=True)
        for tick, step in enumerate([*script, "update"]):
            if step == "update":
                index.update(root, method="moments", executor=HERE)
                continue
            path, change = root / step[0], step[1]
            if change is None:
                path.unlink(missing_ok=True)
            elif isinstance(change, int):
                path.write_bytes(b"broken") if change < 0 else blotches(change).save(path)
                os.utime(path, (tick, tick))
            elif path.exists():
                path.replace(root / change)
        sound = [path for path in root.rglob("*.png") if path.stat().st_size > 6]
        found = {match.path: match.score for match in index.search(blotches(0), method="moments")}
        assert found == {path: lookalike.compare(blotches(0), path, "moments") for path in sound}
