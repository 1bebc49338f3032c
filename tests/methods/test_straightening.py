import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import lookalike
from lookalike.methods.straightening import straightened
from tests.libraries import photo


@given(st.integers(6, 60), st.sampled_from([1, -1]), st.booleans(), st.sampled_from(["black", "white", "magenta"]))
def test_a_turned_copy_is_close_to_its_original(angle, direction, grown, fill):
    original = photo(1, "forest")
    turned = original.rotate(direction * angle, Image.Resampling.BILINEAR, expand=grown, fillcolor=fill)
    assert lookalike.compare(original, turned) > 0.75


@pytest.mark.parametrize("frame", [0, 20])
def test_upright_pictures_are_left_alone(examples, frame):
    for path in examples.glob("*/*"):
        pixels = lookalike.read_picture(ImageOps.expand(Image.open(path).convert("RGB"), frame))
        assert np.array_equal(straightened(pixels), pixels)
