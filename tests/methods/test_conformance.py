import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba.core import caching

from lookalike import UsageError, compare, describe, read_picture
from lookalike.methods import distances, get_describer, get_method
from tests.support import blotches

METHODS = ["blend", "cah", "cah:rotation=best,distance=chi2", "cah:distance=euclidean,space=hsi", "moments"]
pictures = arrays(np.uint8, st.tuples(st.integers(1, 20), st.integers(1, 20), st.just(3)))


@pytest.mark.parametrize("method", METHODS)
@given(pictures, pictures)
def test_nothing_scores_above_the_picture_itself(method, first, second):
    assert compare(first, first, method) == 1
    assert 0 <= compare(first, second, method) <= 1
    assert compare(first, second, method, raw=True) <= compare(first, first, method, raw=True)


@pytest.mark.parametrize("method", METHODS)
@given(pictures)
def test_a_signature_is_finite_of_one_length_and_survives_packing(method, picture):
    chosen, signature = get_method(method), describe(picture, method)
    assert signature.dtype.kind == "f"
    assert signature.shape == describe(np.zeros((1, 1, 3), np.uint8), method).shape
    assert chosen.unpack(chosen.pack(signature)) == pytest.approx(signature, abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_a_method_can_travel_to_a_worker(method):
    assert pickle.loads(pickle.dumps(get_method(method))) == get_method(method)


def test_a_signature_does_not_depend_on_the_batch():
    method, pictures = get_method("blend"), [read_picture(blotches(seed)) for seed in range(40)]
    pictures[3], pictures[35] = np.zeros((1, 1, 3), np.uint8), np.full((90, 7, 3), 255, np.uint8)
    assert list(method.encode_batch(pictures)) == [method.encode(picture) for picture in pictures]


def test_blend_takes_256_bytes():
    assert len(get_method("blend").encode(np.zeros((9, 9, 3), np.uint8))) == 256


def test_only_options_that_change_a_signature_change_its_key():
    assert get_method("cah").key == get_method("cah:distance=chi2,rotation=best").key
    assert len({get_method(f"cah:{option}").key for option in ("", "sectors=4", "space=hsi", "rotation=none")}) == 4


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("sift", "choose from blend, cah"),
        ("cah:bins=3", "its options are: space"),
        ("cah:sectors=many", "a whole number"),
        ("cah:sectors=0", "from 1 to 360"),
        ("cah:space", "hsv or hsi"),
        ("blend:x=1", "options are: none"),
    ],
)
def test_a_wrong_method_says_what_is_right(method, message):
    with pytest.raises(UsageError, match=message):
        get_method(method)


def test_a_large_scan_works_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    rows, sums = np.array([[0, 3], [4, 3]], np.uint8), np.empty(2, np.int32)
    distances._compiled.__wrapped__(distances.squared, rows.dtype, 2)(rows[0], rows, 0, sums)
    assert sums.tolist() == [0, 16]


def test_colors_and_keypoints_are_in_the_registry_but_rank_by_no_example():
    assert [get_describer(name).name for name in ("colors", "keypoints")] == ["colors", "keypoints"]
    with pytest.raises(UsageError, match="cannot rank"):
        get_method("keypoints")
