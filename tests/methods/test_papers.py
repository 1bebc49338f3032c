import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lookalike import compare, describe
from lookalike.methods import distances, get_method
from lookalike.methods.cah import turn_to_peak
from lookalike.methods.colors import quantize
from tests.methods import reference
from tests.support import blotches

pictures = arrays(np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12), st.just(3)))
QUANTIZERS = list(itertools.product(["hsv", "hsi"], ["nonuniform", "uniform"]))
DISTANCES = ["paper", "euclidean", "chi2"]


@pytest.mark.parametrize(("space", "colors"), QUANTIZERS)
def test_colors_on_and_beside_every_threshold_follow_the_rules(space, colors):
    levels = [0, 22, 35, 45, 50, 51, 52, 60, 80, 100, 120, 127, 128, 178, 179, 180, 204, 205, 240, 255]
    pixels = [*itertools.product(levels, repeat=3), *np.random.default_rng(0).integers(0, 256, (4000, 3)).tolist()]
    found = quantize(np.array(pixels, np.uint8).reshape(100, -1, 3), space, colors).ravel()
    assert found.tolist() == [reference.color(pixel, space, colors) for pixel in pixels]


@given(pictures, st.sampled_from(QUANTIZERS), st.sampled_from([1, 2, 3, 4, 7, 8, 16, 300]))
def test_the_histogram_equals_the_reference(picture, quantizer, sectors):
    method = "cah:space={},colors={},sectors={},rotation=none".format(*quantizer, sectors)
    assert describe(picture, method) == pytest.approx(reference.histogram(picture, *quantizer, sectors))


def test_the_papers_worked_example():
    turned = turn_to_peak(np.array([[4, 2, 0, 5], [0, 4, 6, 1], [5, 3, 3, 3]]))
    assert turned.tolist() == [[0, 5, 4, 2], [6, 1, 0, 4], [3, 3, 5, 3]]


@given(pictures, st.integers(1, 3), st.sampled_from([4, 8, 12]))
def test_a_quarter_turn_keeps_the_signature(picture, turns, sectors):
    method = f"cah:sectors={sectors}"
    assert np.array_equal(describe(picture, method), describe(np.rot90(picture, turns), method))


@pytest.mark.parametrize("size", [(200, 150), (384, 256), (1001, 333)])
def test_a_quarter_turn_of_a_reduced_picture_keeps_it_too(size):
    picture = np.asarray(blotches(0, size))
    assert describe(picture, "cah") == pytest.approx(describe(np.rot90(picture), "cah"), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_a_doubled_size_nearly_keeps_the_signature(seed):
    picture = np.asarray(blotches(seed, (60, 44)))
    assert compare(picture, picture.repeat(2, 0).repeat(2, 1), "cah:rotation=best") > 0.93


@pytest.mark.parametrize("seed", range(5))
def test_best_rotation_finds_a_mirror_image(seed):
    picture = np.asarray(blotches(seed, (96, 63)))
    assert compare(picture, picture[:, ::-1], "cah:rotation=best") > 0.95


@given(pictures, pictures, st.sampled_from(DISTANCES))
def test_similarity_equals_the_reference(first, second, distance):
    method = get_method(f"cah:distance={distance}")
    stored = [method.unpack(method.pack(method.describe(picture))).tolist() for picture in (first, second)]
    assert compare(first, second, method, raw=True) == pytest.approx(reference.similarity(*stored, distance), abs=0.01)


def test_a_small_count_is_never_stored_as_zero():
    assert get_method("cah").pack(np.array([0, 1e-6, 1])).tolist() == [0, 1, 255]


@pytest.mark.parametrize("term", [distances.paper, distances.squared, distances.chi2])
def test_the_compiled_scan_equals_numpys(term, monkeypatch):
    rows = np.random.default_rng(0).integers(-200, 300, (700, 296)).clip(0, 255).astype(np.uint8)
    sums = []
    for threshold in (np.inf, 0):
        monkeypatch.setattr(distances, "_COMPILE_AFTER_BYTES", threshold)
        sums.append(distances.total(term, rows[0, 9:200], rows, first=9).tolist())
    assert sums[0] == sums[1]


@given(pictures)
def test_moments_equal_the_reference(picture):
    assert describe(picture, "moments") == pytest.approx(reference.moments(picture))


@given(pictures, pictures)
def test_moments_distances(first, second):
    gaps = np.subtract(reference.moments(first), reference.moments(second))
    assert compare(first, second, "moments", raw=True) == pytest.approx(-np.linalg.norm(gaps), abs=1e-5)
    assert compare(first, second, "moments:distance=manhattan", raw=True) == pytest.approx(-abs(gaps).sum(), abs=1e-5)
