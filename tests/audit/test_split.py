import csv
import itertools
import logging
import os
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from lookalike.audit.data_set import DataSet
from lookalike.audit.split import split
from tests.support import run

SHARES = {"train": 80, "val": 10, "test": 10}


def parts_of(classes, sets, seed=0):
    files = [SimpleNamespace(path=Path(str(at)), digest=at) for at in range(len(classes))]
    data = DataSet(files, [], {file.path: str(label) for file, label in zip(files, classes, strict=True)}, {})
    return list(split(data, SimpleNamespace(sets=lambda: iter(sets)), SHARES, seed).values())


@given(st.lists(st.integers(0, 4), min_size=1, max_size=200), st.lists(st.integers(0, 200)), st.integers(0, 9))
def test_every_picture_gets_a_part_and_no_set_crosses_parts(classes, cuts, seed):
    sets = [list(range(a, b)) for a, b in itertools.pairwise(sorted({cut % len(classes) for cut in cuts}))]
    parts = parts_of(classes, sets, seed)
    assert len(parts) == len(classes)
    assert all(len({parts[at] for at in members}) == 1 for members in sets)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=300))
def test_unrelated_pictures_meet_the_shares_in_each_class_and_in_all(classes):
    parts = parts_of(classes, [])
    counts = Counter(zip(classes, parts, strict=True))
    for name, share in SHARES.items():
        assert all(abs(counts[label, name] - size * share / 100) < 1 for label, size in Counter(classes).items())
        assert abs(parts.count(name) - len(parts) * share / 100) < 3


def test_the_seed_decides_and_a_large_set_is_named(caplog):
    assert parts_of([0] * 100, []) == parts_of([0] * 100, []) != parts_of([0] * 100, [], seed=1)
    assert Counter(parts_of([0] * 100, [list(range(50))])) == SHARES
    assert not caplog.records
    with caplog.at_level(logging.WARNING):
        parts_of([0] * 100, [list(range(95))])
    assert "95 related pictures must stay together" in caplog.text


def test_audit_reads_the_file_and_finds_no_leak_until_one_is_made(photos, tmp_path):
    (photos / "forest").rename(photos / "=forest")
    os.rename(photos / "city/city-2.jpg", os.fsencode(photos / "city") + b"/caf\xe9\n.jpg")
    done = run("split", photos, "--into", "train=50,test=50", "--csv", table := tmp_path / "split.csv")
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert (done.returncode, len(rows), [line[:4] for line in done.out.splitlines()]) == (0, 39, ["trai", "test"])
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    audit = "audit", photos, "--labels", table, "--checks", "leak", "--fail-on", "leak"
    assert (run(*audit).returncode, run(*audit).err) == (0, "0 findings in 39 pictures.\n")

    for row in (row for row in rows if row["path"].endswith("city-1-detail.jpg")):
        row["split"] = "val"
    table.write_text("File;Split\n" + "".join(f"{row['path']};{row['split']}\n" for row in rows), "utf-16")
    done = run(*audit)
    assert (done.returncode, done.out.splitlines()[0]) == (1, "leak: 1")
