from pathlib import Path

import numpy as np
import pytest

from lookalike import UsageError
from lookalike.evaluation import metrics
from lookalike.evaluation.run import evaluate
from lookalike.labels import labels_of

ROOT = Path("/set")
PATHS = [ROOT / name for name in ("a.jpg", "é b.jpg", "sub/c.jpg", "unlisted.jpg")]
CLEAN = "file,label\na.jpg,cat\né b.jpg,café\nsub/c.jpg,cat\n"


def from_table(tmp_path, content):
    (tmp_path / "labels.csv").write_bytes(content)
    return labels_of(PATHS, ROOT, tmp_path / "labels.csv")


def test_measures_of_a_ranking_worked_by_hand():
    hits = np.array([True, False, True, False, False, True])
    assert metrics.measures(hits, [2, 10]) == pytest.approx([1 / 2, 3 / 10, 1 / 3, 1, (1 + 2 / 3 + 3 / 6) / 3])
    assert metrics.precision_curve(hits)[[0, 10, 20]] == pytest.approx([1, 2 / 3, 1 / 2])


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        (["0.jpg", "99.jpg", "400.jpg"], ["Africa", "Africa", "dinosaurs"]),
        (["obj1__0.png", "obj12__355.png"], ["obj1", "obj12"]),
        (["cat/1.jpg", "dog/pug/2.jpg", "3.jpg"], ["cat", "dog/pug", None]),
    ],
)
def test_labels_come_from_names_or_subfolders(files, labels):
    assert labels_of([ROOT / name for name in files], ROOT) == labels


@pytest.mark.parametrize(("pattern", "last"), [("{}.png", 8), ("{}.jpg", 8), ("{}.jpg", 150), ("{}.png", 999)])
def test_pictures_that_are_only_numbered_are_not_corels(pattern, last):
    with pytest.raises(UsageError, match="has no labels"):
        labels_of([ROOT / pattern.format(number) for number in range(1, last + 1)], ROOT)


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(
            CLEAN.replace(*change).encode()
            for change in [(",", ";"), (",", "\t"), ("\n", "\r\n"), ("\n", "\r"), ("/", "\\")]
        ),
        *(
            CLEAN.replace(*change).encode()
            for change in [(",", " , "), ("\n", ",,\n,,\n"), ("é", "e\u0301"), ("sub/", "")]
        ),
        CLEAN.partition("\n")[2].encode(),
        f"sep=,\nOur labels\n\n{CLEAN}".encode(),
        'Note,Class,Image\n"x, y",cat,/set/a.jpg\n,"café",./é b.jpg\nz,cat,set/sub/c.jpg'.encode(),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_labels(tmp_path, content):
    assert from_table(tmp_path, content) == ["cat", "café", "cat", None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "d.jpg,dog", "line 5: 'd.jpg' is no readable picture"),
        ("d.jpg,dog\na.jpg,cat", "line 1: 'd.jpg'"),
        (CLEAN + "a.jpg,dog", "line 5: a.jpg already has"),
        (CLEAN + "unlisted.jpg,Cat", "spell each label one way"),
        ("a.jpg,cat,7", "head it 'label'"),
        ("", "names no picture"),
    ],
)
def test_an_unclear_table_gets_a_message_that_names_the_cause(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        from_table(tmp_path, content.encode())


@pytest.mark.parametrize("method", ["blend", "cah", "moments"])
def test_an_evaluation_ranks_as_a_search_does(indexed, examples, method):
    result = evaluate(indexed, examples, [method], cutoffs=[8])[method]
    for scores, include_self in ((result.overall.with_query, True), (result.overall.without_query, False)):
        hits = [
            match.path.parent == query.parent
            for query in examples.glob("*/*")
            for match in indexed.search(query, top=8, method=method, include_self=include_self)
        ]
        assert scores["P@8"] == pytest.approx(np.mean(hits))


def test_queries_can_be_drawn_or_listed(indexed, examples, tmp_path):
    def run(**options):
        return evaluate(indexed, examples, ["moments"], **options)["moments"]

    assert run(per_class=2, seed=1) == run(per_class=2, seed=1) != run(per_class=2, seed=2)
    assert {scores.queries for scores in run(per_class=2).classes.values()} == {2}
    (tmp_path / "queries.txt").write_text("city-1.jpg\nforest/forest-2.jpg\n")
    assert run(queries=tmp_path / "queries.txt") == run(queries=["city/city-1.jpg", "forest/forest-2.jpg"])
