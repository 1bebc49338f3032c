"""What the tests of the rule share. The fixture `judged` tries each pair with either file as the older one."""

import cv2
from PIL import PngImagePlugin

from benchmarks.near_misses import saved
from tests.libraries import keywords, opened, shot, with_xmp

ORIGINAL = shot()
SHOWN = opened(ORIGINAL).convert("RGB")
FIRMWARE = {272: "Model 5", 305: "Firmware 1.0"}
TAGGED = with_xmp(
    ORIGINAL, keywords("Lake", "Anna") + "<dc:description>At dawn</dc:description><xmp:Rating>5</xmp:Rating>"
)
POSITION = {1: "N", 2: (48.0, 30.0, 0.0), 3: "W", 4: (2.0, 15.0, 0.0)}


def assert_first_replaces_second(answers):
    assert answers == [("a", "")] * 2


def assert_neither_is_spare(answers):
    assert all(keeper is None or reason for keeper, reason in answers)


def deep(samples, suffix=".png"):
    return cv2.imencode(suffix, samples)[1].tobytes()


def png_with(image, **texts):
    info = PngImagePlugin.PngInfo()
    for name, text in texts.items():
        info.add_text(name, text)
    return saved(image, pnginfo=info)
