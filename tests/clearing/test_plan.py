import csv
import io
import os

import pytest

import lookalike
from tests.libraries import groups_of, keywords, photo, shot, tree, with_xmp, write
from tests.support import run

NAMES = ["café.jpg", "=1+1.jpg", 'cafe\N{COMBINING ACUTE ACCENT}; "b".jpg', os.fsdecode(b"new\nline \xff.jpg ")]


@pytest.fixture
def plan(index, folder, tmp_path):
    """Four twins, of which the first is the keeper; and a pair of which each has its own keyword."""
    tagged = {f"{word}.jpg": with_xmp(shot(photo(4)), keywords(f"={word}")) for word in ("lake", "sea")}
    index.write_plan(tmp_path / "plan.csv", groups_of(index, folder, dict.fromkeys(NAMES, shot()) | tagged))
    return tmp_path / "plan.csv"


def rows_of(plan):
    with plan.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(plan, rows, encoding="utf-8", title="", **dialect):
    writer = csv.DictWriter(text := io.StringIO(title), rows[0], **dialect)
    text.seek(len(title))
    writer.writeheader()
    writer.writerows(rows)
    plan.write_bytes(text.getvalue().encode(encoding))


def edit(plan, **actions):
    rows = rows_of(plan)
    save(plan, [row | {"action": actions.get(os.path.basename(row["path"])[:-4], row["action"])} for row in rows])


def test_a_plan_has_a_row_a_file_and_no_formula(plan):
    rows = rows_of(plan)
    assert [(row["action"], row["group"], row["status"]) for row in rows] == [
        ("keep", "1", "keeper"),
        *[("clear", "1", "spare")] * 3,
        ("keep", "2", "keeper"),
        ("keep", "2", "held"),
    ]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"encoding": "cp1252", "delimiter": ";"},
        {"encoding": "utf-16", "delimiter": "\t"},
        {"title": "My plan\r\n\r\n", "quoting": csv.QUOTE_ALL, "lineterminator": "\n"},
    ],
)
def test_a_plan_is_carried_out_as_a_spreadsheet_saved_it(index, plan, folder, form):
    rows = [dict(reversed(row.items())) | {"action": f" {row['action'].title()}"} for row in reversed(rows_of(plan))]
    save(plan, rows, **form)
    assert index.clear(index.read_plan(plan), trash=True).skipped == []
    assert set(tree(folder)) == {NAMES[0], "lake.jpg", "sea.jpg"}


def test_a_person_can_overrule_a_hold_and_the_keeper(plan, folder):
    before = tree(folder)
    edit(plan, **{"sea": "clear", "café": "clear", "=1+1": "keep"})
    done = run("clear", plan, "--trash", stdin=b"y\n")
    assert (done.returncode, set(tree(folder))) == (0, {"=1+1.jpg", "lake.jpg"})
    assert all(words in done.err for words in ("Move 4 files", "4 not proven spare", f"from {folder} to the trash?"))
    assert (run("undo").returncode, tree(folder)) == (0, before)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"sea": "clear", "lake": "clear"}, "line 6: no file of group 2 would stay"),
        ({"sea": "maybe"}, "line 7: .*maybe"),
    ],
)
def test_a_plan_that_empties_a_group_or_is_unclear_is_refused(index, plan, actions, message):
    edit(plan, **actions)
    with pytest.raises(lookalike.UsageError, match=message):
        index.read_plan(plan)


@pytest.mark.parametrize("changed", ["sea.jpg", "lake.jpg"])
def test_a_file_stays_if_it_or_what_replaces_it_has_changed(index, plan, folder, changed):
    edit(plan, sea="clear")
    write(folder, {changed: shot(photo(5)), "=1+1.xmp": b"new"})
    cleared = index.clear(index.read_plan(plan), trash=True)
    assert {path.name: reason.split()[-1] for path, reason in cleared.skipped} == {
        "=1+1.jpg": "=1+1.xmp",
        "sea.jpg": "compared",
    }


def test_a_pair_that_was_dismissed_after_the_plan_was_written_stays(index, plan, folder):
    index.dismiss(folder / NAMES[1], folder / NAMES[0])
    assert [path.name for path, _ in index.clear(index.read_plan(plan), trash=True).skipped] == [NAMES[1]]


def test_edited_copies_go_only_by_a_plan(photos, tmp_path):
    listed = run("duplicates", photos, "--level", "edited", "--paths", "--csv", plan := tmp_path / "plan.csv").out
    assert [os.path.basename(line) for line in listed.splitlines()] == ["harbor-1-small.jpg", "sunset-1 copy.jpg"]
    edit(plan, **{"city-1-detail": "clear", "harbor-1-small": "keep", "sunset-1 copy": ""})
    assert run("clear", plan, "--move-to", tmp_path / "spare", "--yes").returncode == 0
    assert list(tree(tmp_path / "spare")) == ["city/city-1-detail.jpg"]
