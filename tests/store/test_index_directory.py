import contextlib
import shutil
import sqlite3
import stat
from pathlib import Path

import pytest

import lookalike
from lookalike.store import derived
from tests.libraries import groups_of, shot, taken, with_xmp, write
from tests.support import HERE, blotches, fill


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def closed(folder, tmp_path):
    """An index that no one has open, and what it answers."""
    fill(folder, 200)
    with lookalike.Index() as index:
        index.update(folder, executor=HERE)
        return index.path, index.search(blotches(0))


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def execute(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute(sql)


DAMAGE = {
    "zeroed header": lambda path: overwrite(path, 0, bytes(100)),
    "scrambled middle": lambda path: overwrite(path, path.stat().st_size // 2, b"\xa5" * 20_000),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "emptied": lambda path: path.write_bytes(b""),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_derived_file_is_rebuilt(closed, damage):
    path, expected = closed
    (matrix,) = (path / "derived").iterdir()
    sound = matrix.read_bytes()
    DAMAGE[damage](matrix)
    with lookalike.Index() as index:
        assert index.search(blotches(0)) == expected
    assert matrix.read_bytes() == sound


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        *((harm, "is damaged") for harm in DAMAGE.values()),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "upgrade Lookalike"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "not a Lookalike index"),
        (lambda path: path.rename(path.with_name("letter.txt")), "not a Lookalike index"),
    ],
)
def test_what_cannot_be_used_gets_a_message_and_is_left_untouched(closed, folder, harm, message):
    path, _ = closed
    harm(path / "catalogue.sqlite")
    fill(folder, 1, 900)
    before = snapshot(path)
    with pytest.raises(lookalike.StoreError, match=message), lookalike.Index() as index:
        index.update(folder, executor=HERE)
    assert snapshot(path) == before


def test_only_its_owner_can_read_the_index(index, folder):
    fill(folder, 2)
    index.update(folder, executor=HERE)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (index.path, *index.path.rglob("*"))} == {0o600, 0o700}


def test_a_catalogue_from_a_backup_does_not_trust_newer_derived_files(closed, folder, tmp_path):
    path, _ = closed
    shutil.copy(path / "catalogue.sqlite", tmp_path / "backup")
    for seed in (300, 400):
        shutil.copy(tmp_path / "backup", path / "catalogue.sqlite")
        blotches(seed).save(folder / "new.png")
        with lookalike.Index() as index:
            index.update(folder, executor=HERE)
            assert index.search(blotches(seed), top=1)[0].score == 1


def test_adding_pictures_rewrites_only_the_small_tail(index, folder, monkeypatch):
    monkeypatch.setattr(derived, "SEGMENT_BYTES", 100 * 320)
    fill(folder, 230)
    index.update(folder, executor=HERE)
    before = set((index.path / "derived").iterdir())
    fill(folder, 5, 230)
    index.update(folder, executor=HERE)
    after = set((index.path / "derived").iterdir())
    assert (len(before), len(after), len(before & after), len(index.search(blotches(0), top=999))) == (3, 3, 2, 235)


@pytest.mark.parametrize("fixture", sorted(Path(__file__).parent.glob("released/*.sqlite")), ids=lambda path: path.stem)
def test_an_index_of_every_release_opens_whole(fixture, examples, tmp_path):
    (tmp_path / "index").mkdir()
    shutil.copy(fixture, tmp_path / "index/catalogue.sqlite")
    with lookalike.Index() as index:
        status = index.status()
        assert (status.pictures, status.folders) == (39, {Path("/pictures"): 39})
        assert sorted(key.split("/")[0] for key, count in status.signatures.items() if count == 38) == [
            *("blend", "cah", "colors", "fingerprint", "keypoints", "moments")
        ]
        assert status.skipped == [(Path("/pictures/empty.jpg"), "the file is empty")]
        assert [(move.source.name, move.keeper.name) for move in status.moved] == [("spare.jpg", "forest-1.jpg")]
        assert [sorted(path.name for path in pair) for pair in index.dismissals()] == [
            ["harbor-1-small.jpg", "harbor-1.jpg"]
        ]
        assert index._catalogue.roots() == {Path("/pictures"): ["*.tmp"]}
        # The pictures are not at that path, so these answers can only come from the stored signatures.
        for method in ("blend", "cah", "moments"):
            (best,) = index.search(examples / "forest/forest-2.jpg", method=method, top=1)
            assert (best.path, best.score > 0.95) == (Path("/pictures/forest/forest-2.jpg"), True)


def opened_release(name, place):
    place.mkdir()
    shutil.copy(Path(__file__).parent / f"released/{name}.sqlite", place / "catalogue.sqlite")
    return lookalike.Index(place)


def test_a_dismissal_of_format_1_still_holds_and_now_goes_by_the_picture(photos, tmp_path):
    with opened_release("format-1", tmp_path / "old") as index:
        rated = with_xmp((photos / "harbor/harbor-1.jpg").read_bytes(), "<xmp:Rating>4</xmp:Rating>")
        assert groups_of(index, photos / "harbor") == groups_of(index, photos / "harbor", {"harbor-1.jpg": rated}) == []
        assert index.undismiss(photos / "harbor/harbor-1.jpg") == len(index.duplicates(photos / "harbor")) == 1


def test_the_verdicts_and_decisions_of_format_2_are_kept(tmp_path):
    with opened_release("format-2", tmp_path / "old") as index:
        assert index._database.rows("SELECT level, action FROM decisions") == [("edited", "keeper")]
        assert index._database.value("SELECT count(*) FROM pairs WHERE test = 'edited' AND sameness")


def test_a_migrated_catalogue_has_the_shape_of_a_new_one(index, tmp_path):
    def shape(database):
        names = database.rows("SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY name")
        return [(name, database.rows(f"PRAGMA {kind}_info({name})")) for kind, name in names]

    with opened_release("format-1", tmp_path / "old") as old:
        assert shape(old._database) == shape(index._database)


def test_an_index_of_format_1_gets_its_facts_and_keeps_every_signature(folder, tmp_path):
    write(folder, {"a.jpg": shot(exif=taken()), "b.jpg": shot()})
    with lookalike.Index() as index:
        index.update(folder, executor=HERE)
        with index._database.writing() as connection:  # as the migration leaves it
            connection.execute("DELETE FROM facts")
        before = index._database.rows("SELECT * FROM signatures")
        assert index.update(folder, executor=HERE).decoded == 0
        assert [match.path.name for match in index.search(shot(), taken=2020)] == ["a.jpg"]
        assert index._database.rows("SELECT * FROM signatures") == before
