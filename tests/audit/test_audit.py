import csv
import json
import random
import shutil
import sys

import pytest
from PIL import Image, ImageDraw, ImageFilter

import lookalike
from benchmarks.audit import copied
from benchmarks.edits import jpeg, scaled
from benchmarks.near_misses import saved
from tests.libraries import photo, tree, write
from tests.support import HERE, blotches, run

RELATED = "leak,conflict,duplicate"


def audited(index, folder, files=None, **options):
    write(folder, files or {})
    index.update(folder, method=[], executor=HERE)
    findings = index.audit(folder, executor=HERE, **options)
    return {
        (one.kind, *(path.relative_to(folder).as_posix() for path in (one.path, one.other) if path)) for one in findings
    }


def sketch(ground, ink, fill=None):
    ImageDraw.Draw(image := Image.new("RGB", (320, 240), ground)).ellipse((90, 60, 220, 180), fill, ink, 2)
    return jpeg(image)


def test_poor_pictures_are_found_and_drawings_are_left_alone(index, folder):
    files = {f"{number}.jpg": jpeg(photo(number, "city")) for number in range(8)} | {
        "blurry.jpg": jpeg(photo().filter(ImageFilter.GaussianBlur(4))),
        "dark.jpg": jpeg(photo().point(lambda level: level // 6)),
        "bright.jpg": jpeg(photo().point(lambda level: 170 + level // 3)),
        "blank.jpg": jpeg(Image.new("RGB", (320, 240), "white")),
        "odd_size.jpg": jpeg(scaled(photo(), 0.1)),
        "ink.jpg": sketch("white", "black"),
        "pencil.jpg": sketch("white", "silver"),
        "cartoon.jpg": sketch("white", "black", "salmon"),
        "chalk.jpg": sketch("black", "white"),
    }
    assert audited(index, folder, files, checks="quality") == {
        (kind, f"{kind}.jpg") for kind in ("blurry", "dark", "bright", "blank", "odd_size")
    }


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_garbled_jpeg_is_found_and_padding_is_no_fault(index, folder, mode):
    good = saved(photo(1, "city").convert(mode), "JPEG")
    middle = len(good) // 2
    files = {
        "good.jpg": good,
        "padded.jpg": good[:-2] + bytes(300) + good[-2:],
        "gap.jpg": good[:middle] + good[middle + 900 :],
        "noise.jpg": good[:middle] + random.Random(0).randbytes(2000).replace(b"\xff", b"\0") + good[middle:],
        "text.jpg": b"words",
    }
    assert audited(index, folder, files, checks="unreadable") == {
        ("unreadable", f"{name}.jpg") for name in ("gap", "noise", "text")
    }


@pytest.fixture
def leaky(folder):
    city, harbor, forest = photo(1, "city"), photo(1, "harbor"), photo(1, "forest")
    files = {
        "train/city/a.jpg": jpeg(city),
        "test/city/crop.jpg": jpeg(city.crop((30, 20, city.width - 50, city.height - 30))),
        "train/harbor/b.jpg": jpeg(harbor),
        "train/train/small.jpg": jpeg(scaled(harbor, 0.5)),
        "train/forest/c.jpg": jpeg(forest),
        "val/forest/other.jpg": jpeg(photo(2, "flowers")),
    }
    write(folder, files)
    (folder / "val/forest/link.jpg").hardlink_to(folder / "train/forest/c.jpg")
    return folder


def test_leaks_conflicts_and_duplicates_name_their_other_file(index, leaky):
    assert audited(index, leaky, checks=RELATED) == {
        ("leak", "test/city/crop.jpg", "train/city/a.jpg"),
        ("leak", "val/forest/link.jpg", "train/forest/c.jpg"),
        ("conflict", "train/train/small.jpg", "train/harbor/b.jpg"),
        ("duplicate", "train/train/small.jpg", "train/harbor/b.jpg"),
        ("duplicate", "val/forest/link.jpg", "train/forest/c.jpg"),
    }
    assert len(audited(index, leaky, checks="leak", level="same")) == 1
    index.dismiss(leaky / "test/city/crop.jpg", leaky / "train/city/a.jpg")
    assert len(audited(index, leaky, checks="leak")) == 1


def test_classes_named_like_parts_are_classes(index, folder):
    names = ("bullet_train", "test_tube", "car", "cat", "dog")
    write(folder, {f"{name}/1.jpg": jpeg(blotches(0)) for name in names})
    index.update(folder, executor=HERE)
    findings = index.audit(folder, checks="leak,conflict", level="exact")
    assert ({one.kind for one in findings}, list(findings.left_out)) == ({"conflict"}, ["leak"])


def test_the_command_writes_its_reports_changes_nothing_and_can_fail_a_pipeline(leaky, tmp_path):
    shutil.copyfile(leaky / "train/city/a.jpg", leaky / "train/city/=<b>a&.jpg")
    before, table, page = tree(leaky), tmp_path / "findings.csv", tmp_path / "findings.html"
    done = run("audit", leaky, "--checks", "duplicate", "--fail-on", "leak", "--csv", table, "--html", page, "--json")
    records, rows = json.loads(done.out), list(csv.DictReader(table.read_text().splitlines()))
    assert (done.returncode, tree(leaky)) == (1, before)
    assert [(row["path"], float(row["score"])) for row in rows] == [(one["path"], one["score"]) for one in records]
    assert [one["score"] for one in records] == sorted((one["score"] for one in records), reverse=True)
    assert (page.read_text().count("data:image/jpeg"), "<b>a" in page.read_text()) == (2 * len(rows), False)
    done = run("audit", leaky, "--checks", "duplicate", "--fail-on", "blank")
    assert (done.returncode, done.out.splitlines()[0]) == (0, "duplicate: 3")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit . --checks blur", "no check 'blur'"),
        ("audit . --fail-on leaks", "no check 'leaks'"),
        ("audit . --labels nothing.csv", "no such file"),
        ("audit nowhere", "not a folder"),
        ("split . --into train=80 --csv s.csv", "2 to 100 parts"),
        ("split . --into a=1,b=0 --csv s.csv", "above 0"),
        ("split . --into a=1,a=1,b=1 --csv s.csv", "twice"),
        ("split . --into 80,20 --csv s.csv", "train=80"),
    ],
)
def test_bad_arguments_are_named(folder, arguments, message):
    done = run(*arguments.split(), cwd=folder)
    assert (done.returncode, message in done.err) == (2, True)


def test_without_the_extra_the_rest_runs(index, leaky, monkeypatch, tmp_path):
    monkeypatch.setenv("LOOKALIKE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    index.update(leaky, executor=HERE)
    findings = index.audit(leaky, level="same")
    assert (list(findings.left_out), findings[0].kind) == (["mislabeled", "outlier"], "leak")
    assert "'neural' extra" in findings.left_out["outlier"]
    with pytest.raises(lookalike.LookalikeError, match="extra"):
        index.audit(leaky, checks="mislabeled")


def test_wrong_labels_and_strangers_are_found_in_real_classes(index, folder, data):
    paths = copied([data / "objects" / name for name in ("dalmatian", "pagoda", "strawberry")], folder)
    for path in set(paths) - set(paths[::2]):
        path.unlink()
    wrong = paths[0].rename(folder / "pagoda/dog.jpg")
    stranger = shutil.copyfile(data / "corel1000/300.jpg", folder / "strawberry/bus.jpg")
    index.update(folder, method=[])
    findings = index.audit(folder, checks="mislabeled,outlier")
    assert {(one.path, one.kind) for one in findings[:2]} == {(wrong, "mislabeled"), (stranger, "outlier")}
    (mislabeled,) = (one for one in findings if one.kind == "mislabeled")
    assert (mislabeled.detail, mislabeled.other.parent.name) == (
        "labeled pagoda, but looks like dalmatian",
        "dalmatian",
    )


def test_results_show_as_thumbnails_in_a_notebook(indexed, examples):
    query = examples / "city/city-1.jpg"
    findings = indexed.audit(examples, checks="duplicate")
    for results, pictures in (
        (indexed.search(query)[:3], 3),
        (indexed.copies(query), 1),
        (indexed.duplicates(), 4),
        (indexed.pairs(), 4),
        (findings, 4),
        (findings[0], 2),
    ):
        assert results._repr_html_().count("data:image/jpeg") == pictures
    assert list(vars(findings[0])) == ["path", "kind", "score", "detail", "other"]
