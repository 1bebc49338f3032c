import random

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.edits import EDITS, jpeg
from lookalike.matching import overlay
from lookalike.matching.exposure import same_exposure
from lookalike.pictures.read import read_picture
from tests.support import HERE, names

SIDE = 400
IN_PLACE = np.eye(2, 3)


@pytest.fixture(scope="module")
def shot():
    """Detail at every scale, as in a photo."""
    dice = np.random.default_rng(0)
    layers = (cv2.resize(dice.normal(size=(n, n, 3)), (SIDE, SIDE)) for n in (8, 20, 50, 130))
    return (128 + 25 * sum(layers)).clip(0, 255).astype(np.uint8)


def retaken(shot):
    """With the parallax of a hand that moved: under a pixel, and no affine map."""
    y, x = np.indices((SIDE, SIDE), np.float32)
    return cv2.remap(shot, x + 0.4 * np.sin(y / 40), y + 0.4 * np.sin(x / 50), cv2.INTER_CUBIC)


@pytest.mark.parametrize("kind", ["recompress", "resize", "noise", "blur", "brightness", "watermark"])
def test_an_edit_keeps_the_exposure_though_the_alignment_is_rough(shot, kind):
    copy = read_picture(jpeg(EDITS[kind](Image.fromarray(shot), random.Random(0), [])), 512)
    assert same_exposure(shot, copy, IN_PLACE + np.array([[0.003, 0, 0.002], [0, 0, -0.003]]))


def test_a_retake_shows_the_same_but_is_another_exposure(shot):
    assert overlay.evidence(shot, retaken(shot), IN_PLACE).is_copy
    assert not same_exposure(shot, retaken(shot), IN_PLACE)


@pytest.mark.parametrize("size", [(1, 1), (3, 300), (20, 20), (200, 200)])
def test_without_detail_nothing_is_shown(size):
    blank = np.full((*size, 3), 90, np.uint8)
    assert not same_exposure(blank, blank, IN_PLACE)


def test_a_crop_is_found_behind_a_long_burst(index, folder, shot):
    for number in range(14):
        Image.fromarray(retaken(shot)[number:]).save(folder / f"{number}.png")
    Image.fromarray(shot[50:250, 100:300]).save(folder / "crop.png")
    index.update(folder, method="keypoints", executor=HERE)
    assert names(index.copies(shot)) == ["crop.png"]


def test_a_portrait_matches_its_crop_and_no_other_portrait(index, data):
    faces, crops = (data / "objects" / name for name in ("Faces", "Faces_easy"))
    index.update([faces, crops], method="keypoints", executor=HERE)
    for face in sorted(faces.iterdir())[1:12:2]:
        assert [copy.path for copy in index.copies(face)] == [crops / face.name]


def test_a_drawn_stop_sign_matches_no_photo_of_one(index, data):
    signs = data / "objects/stop_sign"
    index.update(signs, method="keypoints", executor=HERE)
    assert index.copies(signs / "image_0001.jpg") == []
