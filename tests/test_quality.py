"""Floors on the real data sets."""

import numpy as np
import pytest

import lookalike
from benchmarks import papers, quality
from lookalike.evaluation.run import evaluate
from lookalike.methods import get_method


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    with lookalike.Index(tmp_path_factory.mktemp("real")) as index:
        yield index


def overall(index, folder, method, **options):
    index.update(folder, method=["blend", "cah", "moments"])
    return evaluate(index, folder, [method], cutoffs=[14, 20], **options)[method].overall


@pytest.mark.parametrize(("method", "floor"), [("cah", 0.60), ("blend", 0.86)])
def test_corel(real, data, method, floor):
    assert overall(real, data / "corel1000", method).with_query["P@20"] >= floor


def test_scenes(real, data):
    assert overall(real, data / "scenes", "blend").without_query["mAP"] >= 0.86


def test_coil(real, data):
    assert overall(real, data / "coil100", "moments", queries=papers.COIL_QUERIES).with_query["P@14"] >= 0.95
    assert overall(real, data / "coil100", "blend").with_query["P@14"] >= 0.99


def test_one_round_of_marking_removes_a_third_of_the_errors(real, data):
    real.update(data / "corel1000")
    before, after = quality.errors_with_feedback(real, data / "corel1000", step=5)
    assert after <= before * 2 / 3


def test_a_copy_of_the_query_comes_first(real, data):
    real.update(data / "corel1000")
    assert min(quality.copies_first(real, data / "corel1000", step=10).values()) >= 0.99


def test_storing_cah_in_bytes_costs_next_to_no_precision(real, data):
    method = get_method("cah")
    exact = np.array([lookalike.describe(data / f"corel1000/{number}.jpg", method) for number in range(1000)])
    hits = []
    for number, query in enumerate(exact):
        gap, smaller = abs(exact - query), np.minimum(exact, query)
        best = np.argsort(-np.where(smaller == 0, -gap, (1 - gap) * smaller).sum(axis=1))[:20]
        hits.append(best // 100 == number // 100)
    assert overall(real, data / "corel1000", "cah").with_query["P@20"] >= np.mean(hits) - 0.002
