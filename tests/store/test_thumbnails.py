from unittest import mock

import lookalike
from lookalike.store import thumbnails
from lookalike.store.thumbnails import FILE_NAME, Thumbnails
from tests.support import HERE, fill


def test_a_thumbnail_is_decoded_once_across_runs_until_its_folder_is_forgotten(index, folder, monkeypatch):
    fill(folder, 1)
    index.update(folder, executor=HERE)
    first = index.preview(file := index.files()[0], 400)
    with lookalike.Index() as again:
        monkeypatch.setattr("lookalike.index.browsing.preview", mock.Mock(side_effect=AssertionError))
        assert again.preview(file, 400) == first
        assert (index.path / FILE_NAME).stat().st_mode & 0o077 == 0
        again.forget(folder)
    assert not (index.path / FILE_NAME).exists()


def test_the_cache_is_bounded_and_keeps_the_latest(tmp_path, monkeypatch):
    monkeypatch.setattr(thumbnails, "MOST_BYTES", 500_000)
    for number in range(100):
        Thumbnails(tmp_path).get(bytes([number]), 400, lambda: bytes(20_000))
    assert (tmp_path / FILE_NAME).stat().st_size < 560_000
    assert [len(Thumbnails(tmp_path).get(bytes([number]), 400, bytes)) for number in (99, 0)] == [20_000, 0]


def test_a_damaged_or_impossible_cache_costs_only_the_decoding(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"junk" * 2000)
    for directory in (tmp_path, tmp_path / "nowhere"):
        assert Thumbnails(directory).get(b"1", 400, lambda: b"jpeg") == b"jpeg"
    assert Thumbnails(tmp_path).get(b"1", 400, bytes) == b"jpeg"
