"""Pairs of files that are the same picture, and pairs that only nearly are."""

import io
import random
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.edits import jpeg, scaled, words

Pair = Callable[[Image.Image, random.Random], tuple[bytes, bytes]]  # from a photo, which some ignore
FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR, Image.Resampling.BOX]


def saved(image: Image.Image, kind: str = "PNG", **options: object) -> bytes:
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def page(lines: list[str], size: int = 16, ink: str = "#111") -> Image.Image:
    sheet = Image.new("RGB", (850, 1100), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(size)
    for row, line in enumerate(lines):
        draw.text((60, 60 + row * 24), line, ink, font)
    return sheet


def some_lines(dice: random.Random) -> list[str]:
    return [f"{words(dice, 10)} {dice.randint(1000, 9999)}" for _ in range(dice.choice([3, 20, 40]))]


def resaved(image: Image.Image, dice: random.Random) -> bytes:
    return jpeg(image, dice.randint(70, 95)) if dice.random() < 0.6 else saved(image, compress_level=1)


def grainy(image: Image.Image, dice: random.Random) -> Image.Image:
    grain = np.random.default_rng(dice.getrandbits(32)).normal(0, 2, (image.height, image.width, 3))
    return Image.fromarray((np.asarray(image) + grain).round().clip(0, 255).astype(np.uint8))


def recompressed(photo, dice):
    return saved(photo), jpeg(photo, dice.randint(30, 95))


def resized(photo, dice):
    return jpeg(photo, 92), jpeg(scaled(photo, dice.uniform(0.25, 0.95), dice.choice(FILTERS)), dice.randint(60, 95))


def enlarged(photo, dice):
    return jpeg(photo, 92), resaved(scaled(photo, dice.uniform(1.1, 2), dice.choice(FILTERS[:3])), dice)


def converted(photo, dice):
    return saved(photo), saved(photo, dice.choice(["WEBP", "AVIF"]), quality=dice.randint(60, 90), speed=9)


def page_saved_again(photo, dice):
    sheet = page(some_lines(dice))
    return saved(sheet), resaved(scaled(sheet, dice.choice([1, 1, 0.75, 0.5]), dice.choice(FILTERS[:3])), dice)


def other_word(photo, dice):
    lines = some_lines(dice)
    changed = [*lines[:-1], lines[-1][:-4] + dice.choice(["paid", "void", "due"])]
    return resaved(page(lines), dice), resaved(scaled(page(changed), dice.choice([1, 1, 0.75, 0.5])), dice)


def other_digit(photo, dice):
    lines, (old, new) = some_lines(dice), dice.sample("0123456789", 2)
    first, second = (page([lines[0] + digit, *lines[1:]]) for digit in (old, new))
    return resaved(first, dice), resaved(second, dice)


def other_small_grey_word(photo, dice):
    lines = some_lines(dice)
    first, second = (page([f"{lines[0]} {word}", *lines[1:]], 11, "#888") for word in ("paid", "void"))
    return resaved(first, dice), resaved(second, dice)


def other_faint_page(photo, dice):
    first, second = (page([words(dice, 30) for _ in range(40)], 13, "#bbb") for _ in range(2))
    return resaved(first, dice), resaved(second, dice)


def burst(photo, dice):
    """Something a thirtieth of the picture wide moves by its own width."""
    side = max(photo.size) // 30
    x, y = dice.randint(0, photo.width - 3 * side), dice.randint(0, photo.height - 2 * side)
    behind = np.mean(photo.crop((x, y, x + 2 * side, y + side)), axis=(0, 1))
    color = tuple(int(value + (-60 if behind.mean() > 128 else 60)) for value in behind)
    shots = [photo.copy(), photo.copy()]
    for step, shot in enumerate(shots):
        ImageDraw.Draw(shot).ellipse((x + step * side, y, x + (step + 1) * side, y + side), color)
    return jpeg(grainy(shots[0], dice), 90), jpeg(grainy(shots[1], dice), 90)


def other_flat_color(photo, dice):
    color = [dice.randint(0, 249) for _ in range(3)]
    first = Image.new("RGB", (200, 150), tuple(color))
    color[dice.randrange(3)] += 6
    return resaved(first, dice), resaved(Image.new("RGB", (200, 150), tuple(color)), dice)


SAME: list[Pair] = [recompressed, resized, enlarged, converted, page_saved_again]
DIFFERENT: list[Pair] = [other_word, other_digit, other_small_grey_word, other_faint_page, burst, other_flat_color]
