import numpy as np
import pytest
from PIL import Image

from benchmarks.inputs import variation
from lookalike import read_picture
from lookalike.ranking import clusters, matrix
from tests.support import HERE, blotches, fill, names

METHODS = ["blend", "cah", "cah:rotation=best"]


@pytest.fixture
def clustered(index, folder, examples, monkeypatch):
    monkeypatch.setattr(clusters, "WORTHWHILE_FROM", 600)
    monkeypatch.setattr(clusters, "PROBES", 16)
    sources, random = [read_picture(path) for path in sorted(examples.glob("*/*-?.jpg"))], np.random.default_rng(0)
    for number in range(900):
        Image.fromarray(variation(sources[number % 36], (96, 64), random)).save(folder / f"{number}.png")
    index.update(folder, method=METHODS, executor=HERE)
    return index


def centroid_files(index):
    return {path: path.stat().st_mtime_ns for path in (index.path / "derived").glob("*centroids*")}


def test_clusters_score_a_part_and_keep_the_best(clustered, folder, monkeypatch):
    scored, best_of = [], matrix._best_of
    monkeypatch.setattr(
        matrix,
        "_best_of",
        lambda block, *rest, **more: (scored.append(len(block.contents)), best_of(block, *rest, **more))[1],
    )
    queries = [folder / f"{number}.png" for number in range(0, 900, 30)]
    for method in METHODS[:2]:
        quick, exact = (clustered.search_many(queries, method=method, exact=exact) for exact in (False, True))
        assert np.mean([len(set(names(a)) & set(names(b))) for a, b in zip(quick, exact, strict=True)]) > 18
        assert np.median(scored[-60:-30]) < 450
        assert set(scored[-30:]) == {900}


def test_a_picture_from_outside_loses_nothing_to_clusters(clustered, folder):
    for query in (blotches(seed) for seed in range(5)):
        for method in METHODS:
            assert clustered.search(query, method=method) == clustered.search(query, method=method, exact=True)


def test_clusters_stay_right_as_pictures_come_and_go(clustered, folder):
    trained, new = centroid_files(clustered), fill(folder / "small", 5, suffix=".png")
    (folder / "0.png").rename(gone := folder.parent / "0.png")
    clustered.update(folder, method=METHODS, executor=HERE)
    assert (len(trained), centroid_files(clustered)) == (2, trained)
    for method in METHODS:
        for path in [*new, *(folder / f"{number}.png" for number in range(1, 900, 40))]:
            assert clustered.search(path.read_bytes(), method=method, top=1)[0].path == path
        assert "0.png" not in names(clustered.search(gone, method=method))
        assert len(clustered.search(gone, method=method, folder=folder / "small")) == 5
        assert len(clustered.search(gone, method=method, top=2000)) == 904
