import csv
import json
import os
import pty
import re
import subprocess

import numpy as np
import pyarrow.parquet
import pytest
from PIL import Image

import lookalike
from tests.libraries import tree
from tests.support import COMMAND, blotches, run, running

ODD_NAMES = [b"new\nline.jpg", "\N{SAUROPOD}.jpg".encode(), b"caf\xe9.jpg", b"=1+1,\x1b[2J<script>.jpg"]


@pytest.fixture
def odd(folder):
    paths = [folder / os.fsdecode(name) for name in ODD_NAMES]
    for path in paths:
        blotches(1).save(path)
    return paths


def test_search_indexes_then_prints_scores_and_paths(examples):
    first = run("search", "city/city-2.jpg", ".", "--top", 5, cwd=examples)
    rows = [line.split("\t") for line in first.out.splitlines()]
    assert (first.returncode, first.err, len(rows)) == (0, "", 5)
    assert all(0 < float(score) < 1 and path.startswith(str(examples / "city")) for score, path in rows)
    assert run("search", "city/city-2.jpg", "--top", 5, "--no-update", cwd=examples).out == first.out


def test_the_query_can_come_from_standard_input(indexed, examples):
    query = examples / "city/city-2.jpg"
    done = run("--index", indexed.path, "search", "-", "-n", 1, "--paths", stdin=query.read_bytes())
    assert done.out == f"{query}\n"


def test_steering_and_colors(indexed, examples):
    def best(*arguments):
        return json.loads(run("search", *arguments, "--json", "--index", indexed.path, cwd=examples).out)[0]["path"]

    assert "/forest/" in best("--like", "forest/forest-1.jpg", "--unlike", "city/city-1.jpg", ".")
    assert "/forest/" in best("--color", "#2a7040:50", "--color", "#d8ebc8:30", ".")
    assert "/flowers/" in best("flowers/flowers-1.jpg", "--region", "0,0,300,300")


def test_a_terminal_gets_a_progress_bar(examples):
    ours, theirs = pty.openpty()
    with running(*COMMAND, "index", examples, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        process.wait()
        assert b"Describing" in os.read(ours, 100_000)


def test_a_closed_pipe_is_no_error(indexed, examples):
    command = [*COMMAND, "search", examples / "city/city-2.jpg", "--index", indexed.path]
    with running(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("search missing.jpg .", "cannot read missing.jpg: No such file"),
        ("search city .", "cannot read city"),
        ("search city/city-1.jpg EMPTY", "no pictures"),
        ("copies city/city-1.jpg EMPTY", "no pictures"),
        ("search city/city-1.jpg missing", "not a folder"),
        ("search city/city-1.jpg", "the index is empty"),
        ("search city/city-1.jpg . --method sift", "unknown method"),
        ("search city/city-1.jpg . --method cah:bins=3", "no option 'bins'"),
        ("search city/city-1.jpg . --bogus", "--bogus"),
        ("search city/city-1.jpg . --top many", "--top"),
        ("search city/city-1.jpg . --top 0", "--top"),
        ("search city/city-1.jpg . --min-score nan", "from 0 to 1"),
        ("search city/city-1.jpg . --region 0,0,999,9", "480x320"),
        ("search --color blurple .", "cannot understand"),
        ("index EMPTY", "no pictures"),
        ("index . --workers -1", "--workers"),
        ("duplicates . --level edited --trash", "never cleared"),
        ("duplicates --trash --yes", "name the folders"),
        ("duplicates . --no-update --exclude city", "leave out --no-update"),
        ("duplicates . --html city/city-2.jpg", "overwrite a picture"),
        ("duplicates . --csv city/city-2.jpg", "overwrite a picture"),
        ("clear city/city-2.jpg --trash", "city-2.jpg"),
        ("dismiss city/city-2.jpg", "--list"),
        ("evaluate city", "has no labels"),
        ("evaluate . --at 5,x", "whole numbers"),
        ("export out.xls .", ".parquet"),
        ("forget city", "not in the index"),
        ("status --index city", "not a Lookalike index"),
        ("undo", "no move"),
    ],
)
def test_an_error_is_one_line_and_exit_2(examples, folder, command, message):
    done = run(*command.replace("EMPTY", str(folder)).split(), cwd=examples)
    assert (done.returncode, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_yes_or_no_questions_answer_by_exit_code(indexed, examples):
    def ask(*arguments):
        done = run(*arguments, "--index", indexed.path, cwd=examples)
        return done.returncode, done.out.strip().split("\t")[-1]

    assert ask("copies", "city/city-1.jpg") == (0, "mirrored, 55% of it")
    assert ask("copies", "city/city-2.jpg") == (1, "")
    assert ask("compare", "--same", "harbor/harbor-1.jpg", "harbor/harbor-1-small.jpg") == (0, "same")
    assert ask("compare", "--same", "harbor/harbor-1.jpg", "harbor/harbor-2.jpg") == (1, "different")


def test_odd_names_survive_every_output(odd, folder, tmp_path):
    (folder / os.fsdecode(b"empty\n\xff.png")).touch()
    search = ["search", odd[0], folder, "--include-self"]
    text = run(*search, "--sheet", tmp_path / "sheet.png").stdout
    assert (text.count(b"\n"), b"\x1b" in text, b"caf\xe9.jpg" in text) == (4, False, True)
    assert set(run(*search, "-0").out.split("\0")) == {"", *map(str, odd)}
    assert {row["path"] for row in json.loads(run(*search, "--json").stdout)} == set(map(str, odd))
    (group,) = json.loads(run("duplicates", "--json", "--html", tmp_path / "page.html").stdout)
    assert {group["keep"], *group["others"]} == set(map(str, odd))
    assert "&lt;script&gt;" in (tmp_path / "page.html").read_text()
    assert "empty\\n" in run("status").out
    assert json.loads(run("status", "--json").stdout)["skipped"][0]["reason"] == "the file is empty"
    assert Image.open(tmp_path / "sheet.png").width > 1000
    assert run("duplicates", folder, "--move-to", tmp_path / "spare", "--yes").returncode == run("undo").returncode == 0
    assert run("duplicates", folder, "--keep", "oldest", "--trash", "--yes").returncode == 0
    assert sum(path.exists() for path in odd) == 1


def test_exports_hold_paths_and_signatures(odd, folder, tmp_path):
    for suffix in ("csv", "npz", "npy", "parquet"):
        assert run("export", tmp_path / f"out.{suffix}", folder, "--method", "moments").returncode == 0
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    arrays, records = np.load(tmp_path / "out.npz"), np.load(tmp_path / "out.npy")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert set(arrays["paths"]) == set(records["path"]) == set(map(str, odd))
    assert table["path"] == [row[0] for row in rows]
    for signatures in ([row[1:] for row in rows], arrays["signatures"], records["signature"], table["signature"]):
        assert np.array(signatures, float) == pytest.approx(np.array([lookalike.describe(odd[0], "moments")] * 4))


def test_a_sheet_replaces_an_earlier_sheet_but_no_picture(photos, tmp_path):
    before, search = tree(photos), ["search", photos / "city/city-1.jpg", photos, "--top", 1, "--sheet"]
    sheets = [
        photos / "city/city-1.jpg",
        photos / "forest/forest-1.jpg",
        tmp_path / "sheet.png",
        tmp_path / "sheet.png",
    ]
    assert ([run(*search, sheet).returncode for sheet in sheets], tree(photos)) == ([2, 2, 0, 0], before)


def test_an_empty_argument_names_no_folder_to_clear(photos):
    done = run("duplicates", "", "--trash", "--yes", cwd=photos)
    assert (done.returncode, "empty" in done.err, len(tree(photos))) == (2, True, 39)


def test_a_remembered_pattern_is_shown_when_it_applies_and_by_status(photos):
    query = photos / "city/city-1.jpg"
    assert run("search", query, photos, "--exclude", "*-detail.jpg").err == ""
    assert "*-detail.jpg" in run("copies", query, photos / "city").err
    assert f"{photos}: *-detail.jpg" in run("status").out


def test_a_held_file_is_listed_with_its_reason(photos, tmp_path):
    (held := photos / "sunset/sunset-1 copy.jpg").with_suffix(".xmp").write_text("five stars")
    command, reason = (
        ["duplicates", held.parent, "--keep", "oldest"],
        "has companions that the keeper lacks: sunset-1 copy.xmp",
    )
    assert f"held\t{held}\t{reason}\n" in run(*command, "--html", tmp_path / "page.html").out
    assert reason in (tmp_path / "page.html").read_text()
    (group,) = json.loads(run(*command, "--json").out)
    assert (group["spare"], group["held"], run(*command, "--paths").out) == ([], {str(held): reason}, "")


def test_duplicates_shows_the_plan_and_asks(photos, tmp_path):
    spare = photos / "harbor/harbor-1-small.jpg"
    assert f"copy\t{spare}" in run("duplicates", photos).out
    assert run("duplicates", photos, "--trash").returncode == 2
    declined = run("duplicates", photos, "--trash", stdin=b"n\n")
    assert (declined.returncode, spare.exists()) == (0, True)
    assert re.search(rf"Move 2 files \(\d+ kB\) from {photos} to the trash\?", declined.err)
    assert (run("duplicates", photos, "--move-to", tmp_path / "spare", "--yes").returncode, spare.exists()) == (
        0,
        False,
    )
    assert (run("undo").returncode, spare.exists()) == (0, True)
    assert run("duplicates", photos, "--trash", "--protect", photos / "sunset", stdin=b"y\n").returncode == 0
    assert [path.name for path in (tmp_path / "share/Trash/files").iterdir()] == [spare.name]
    assert f"{spare} -> the trash" in run("status").out


def test_evaluate_gives_a_table_json_and_a_report(indexed, examples, tmp_path):
    command = ["evaluate", examples, "-m", "cah", "-m", "moments", "--at", "5", "--index", indexed.path]
    table = run(*command, "--classes", "--html", tmp_path / "report.html").out
    results = json.loads(run(*command, "--json").out)
    assert f"{results['cah']['classes']['city']['without_query']['mAP']:.3f}" in table
    report = (tmp_path / "report.html").read_text()
    assert (report.count("<polyline"), report.count("data:image/jpeg")) == (2, 2 * 6 * 9)
