"""Pairs of an original and a file made from it: lesser copies, which may go, and edits, which may not."""

import io
import random

import cv2
import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401  (registers the format)
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from benchmarks.edits import jpeg, scaled
from benchmarks.near_misses import FILTERS, Pair, grainy, saved

pillow_heif.register_heif_opener()


def opened(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data)).convert("RGB")


def as_original(photo: Image.Image, dice: random.Random) -> tuple[bytes, Image.Image]:
    """A file as from a camera, with no trace of the photo's own JPEG blocks, and what it shows."""
    data = jpeg(photo.crop((3, 3, photo.width, photo.height)), dice.randint(85, 96))
    return data, opened(data)


def saved_again(photo, dice):
    original, shown = as_original(photo, dice)
    return original, saved(shown, "JPEG", quality=dice.randint(30, 98), subsampling=dice.choice([0, 2, 2]))


def messenger_copy(photo, dice):
    original, shown = as_original(photo, dice)
    return original, jpeg(scaled(shown, dice.uniform(0.25, 0.9), dice.choice(FILTERS)), dice.randint(55, 92))


def resized_by_opencv(photo, dice):
    original, shown = as_original(photo, dice)
    size = scaled(shown, dice.uniform(0.25, 0.9)).size
    kernel = dice.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
    small = Image.fromarray(cv2.resize(np.asarray(shown), size, interpolation=kernel))
    return original, jpeg(small, dice.randint(60, 95))


def small_png(photo, dice):
    original, shown = as_original(photo, dice)
    return original, saved(scaled(shown, dice.uniform(0.25, 0.9), dice.choice(FILTERS)))


def webp_or_avif(photo, dice):
    original, shown = as_original(photo, dice)
    shown = scaled(shown, dice.choice([1, 0.6]))
    return original, saved(shown, dice.choice(["WEBP", "AVIF"]), quality=dice.randint(50, 85), speed=9)


def export_of_heic(photo, dice):
    original = saved(photo, "HEIF", quality=dice.randint(45, 80), enc_params={"preset": "veryfast"})
    return original, jpeg(scaled(opened(original), dice.choice([1, 1, 0.5])), dice.randint(75, 95))


def export_of_lossless(photo, dice):
    return saved(photo, dice.choice(["PNG", "JXL", "TIFF"]), lossless=True, effort=1), jpeg(photo, dice.randint(70, 97))


def enlargement(photo, dice):
    original, shown = as_original(photo, dice)
    return original, jpeg(scaled(shown, dice.uniform(1.2, 2), dice.choice(FILTERS[:3])), dice.randint(40, 75))


def fine_enlargement(photo, dice):
    original = jpeg(photo, dice.randint(60, 90))
    large = cv2.resize(
        np.asarray(opened(original)), scaled(photo, dice.uniform(1.2, 2)).size, None, 0, 0, dice.choice([1, 2, 4])
    )
    return original, dice.choice([saved, lambda image: jpeg(image, dice.randint(75, 98))])(Image.fromarray(large))


def rough_enlargement(photo, dice):
    """Jagged, grainy or sharpened, so that it seems to have detail of its own."""
    original, shown = as_original(photo, dice)
    factor, roughness = dice.choice([1.25, 1.5, 2]), dice.choice(["jagged", "grainy", "sharpened"])
    large = scaled(shown, factor, Image.Resampling.NEAREST if roughness == "jagged" else Image.Resampling.BICUBIC)
    large = grainy(large, dice) if roughness == "grainy" else large
    return original, jpeg(
        large.filter(ImageFilter.UnsharpMask(1, 80 * (roughness == "sharpened"), 0)), dice.randint(85, 95)
    )


def saved_twice_more(photo, dice):
    original, shown = as_original(photo, dice)
    return original, jpeg(opened(jpeg(shown, dice.randint(55, 90))), dice.randint(55, 90))


def poor_copy_saved_finely(photo, dice):
    original, shown = as_original(photo, dice)
    poor = opened(jpeg(shown, dice.randint(25, 65)))
    return original, dice.choice([saved(poor), jpeg(poor, 100)])


def other_saturation(photo, dice):
    original, shown = as_original(photo, dice)
    return original, jpeg(ImageEnhance.Color(shown).enhance(dice.choice([0.85, 1.15])), dice.randint(80, 95))


def other_contrast(photo, dice):
    original, shown = as_original(photo, dice)
    edited = ImageEnhance.Contrast(scaled(shown, dice.choice([1, 0.6]))).enhance(dice.choice([0.92, 1.08]))
    return original, saved(edited, dice.choice(["JPEG", "WEBP"]), quality=dice.randint(70, 95))


def healed_spots(photo, dice):
    """Three specks of dust, which the second file no longer has."""
    dusty, mask = photo.copy(), Image.new("L", photo.size)
    for _ in range(3):
        ImageDraw.Draw(mask).circle((dice.randint(9, photo.width - 9), dice.randint(9, photo.height - 9)), 4, 255)
    dusty.paste(photo.point(lambda level: level - 20 if level > 60 else level + 20), mask=mask)
    original = saved(dusty, dice.choice(["JPEG", "JPEG", "HEIF"]), quality=85, enc_params={"preset": "veryfast"})
    healed = cv2.inpaint(np.asarray(opened(original)), np.asarray(mask), 3, cv2.INPAINT_TELEA)
    return original, saved(Image.fromarray(healed), dice.choice(["JPEG", "JPEG", "WEBP"]), quality=dice.randint(75, 95))


def sharpened(photo, dice):
    original = saved(photo, dice.choice(["JPEG", "WEBP"]), quality=dice.randint(70, 90))
    return original, jpeg(opened(original).filter(ImageFilter.UnsharpMask(1, 60, 0)), dice.randint(85, 95))


def next_frame(photo, dice):
    """Of a still scene, so that only the sensor's noise differs."""
    first, second = (jpeg(grainy(photo, dice), dice.randint(88, 96)) for _ in range(2))
    return first, second


LESSER: list[Pair] = [
    *(saved_again, messenger_copy, resized_by_opencv, small_png, webp_or_avif, export_of_heic, export_of_lossless),
    *(enlargement, fine_enlargement, rough_enlargement, saved_twice_more, poor_copy_saved_finely),
]
EDITED: list[Pair] = [other_saturation, other_contrast, healed_spots, sharpened, next_frame]
