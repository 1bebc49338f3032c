"""The edits that people make to pictures, each with seeded random settings."""

import io
import random
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

Edit = Callable[[Image.Image, random.Random, Sequence[Image.Image]], Image.Image]  # also given other pictures

WORDS = "harbor light morning river stone garden window summer paper market quiet yellow field winter".split()  # noqa: SIM905
EDITS: dict[str, Edit] = {}


def edit(function: Edit) -> Edit:
    EDITS[function.__name__] = function
    return function


def jpeg(image: Image.Image, quality: int = 88) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=quality)
    return stream.getvalue()


def scaled(image: Image.Image, factor: float, resample: int = Image.Resampling.LANCZOS) -> Image.Image:
    return image.resize((round(image.width * factor), round(image.height * factor)), resample)


def words(dice: random.Random, count: int) -> str:
    return " ".join(dice.choices(WORDS, k=count))


@edit
def recompress(image, dice, others):
    return Image.open(io.BytesIO(jpeg(image, dice.randint(15, 50))))


@edit
def resize(image, dice, others):
    return scaled(image, dice.choice([0.35, 0.5, 0.7, 1.6]))


@edit
def stretch(image, dice, others):
    return image.resize((round(image.width * dice.choice([0.75, 1.3])), image.height))


@edit
def noise(image, dice, others):
    grain = np.random.default_rng(dice.getrandbits(32)).normal(0, dice.uniform(8, 22), (*image.size[::-1], 3))
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


@edit
def blur(image, dice, others):
    return image.filter(ImageFilter.GaussianBlur(dice.uniform(1, 2.5)))


@edit
def color(image, dice, others):
    hue, saturation, value = ImageEnhance.Color(image).enhance(dice.uniform(0.5, 1.8)).convert("HSV").split()
    shift = dice.randint(-25, 25)
    return Image.merge("HSV", [hue.point(lambda old: (old + shift) % 256), saturation, value]).convert("RGB")


@edit
def brightness(image, dice, others):
    image = ImageEnhance.Brightness(image).enhance(dice.choice([0.55, 0.75, 1.25, 1.5]))
    return ImageEnhance.Contrast(image).enhance(dice.uniform(0.7, 1.3))


@edit
def greyscale(image, dice, others):
    return image.convert("L").convert("RGB")


@edit
def mirror(image, dice, others):
    return ImageOps.mirror(image)


@edit
def rotate(image, dice, others):
    ground = dice.choice(["black", "white"])
    return image.rotate(dice.uniform(0, 360), Image.Resampling.BICUBIC, dice.random() < 0.5, fillcolor=ground)


@edit
def crop(image, dice, others):
    area = dice.choice([1 / 3, 1 / 3, 0.5, 0.7])
    across = area**0.5 * dice.uniform(0.85, 1.18)
    width, height = round(image.width * across), round(image.height * area / across)
    left, top = dice.randint(0, image.width - width), dice.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


@edit
def border(image, dice, others):
    return ImageOps.expand(
        image, round(min(image.size) * dice.uniform(0.05, 0.25)), dice.choice(["white", "black", "teal"])
    )


@edit
def caption(image, dice, others):
    size = max(8, image.width // 12)
    font, in_bar = ImageFont.load_default(size), dice.random() < 0.5
    result = ImageOps.expand(image, (0, 0, 0, 2 * size * in_bar), "black")
    for y in [result.height - size] if in_bar else [size, result.height - size]:
        text = words(dice, 3).upper()
        ImageDraw.Draw(result).text(
            (image.width / 2, y), text, "white", font, "mm", stroke_width=2, stroke_fill="black"
        )
    return result


@edit
def watermark(image, dice, others):
    text, strength, tiled = words(dice, 1), dice.randint(90, 170), dice.random() < 0.5
    mask = Image.new("L", image.size)
    font = ImageFont.load_default(max(8, image.width // (14 if tiled else 5)))
    for x in (0.17, 0.5, 0.83) if tiled else (0.5,):
        for y in (0.15, 0.38, 0.62, 0.85) if tiled else (0.5,):
            ImageDraw.Draw(mask).text((x * image.width, y * image.height), text, strength, font, "mm", stroke_width=1)
    return Image.composite(Image.new("RGB", image.size, "white"), image, mask)


def text_page(dice: random.Random, leading: int, fewest_words: int, most_words: int) -> tuple[Image.Image, str]:
    """A screen with a title bar and lines of text, and the color of its ground."""
    width, height = dice.choice([(1280, 800), (1280, 800), (720, 1280)])
    ink, ground = dice.choice([("#222", "#f6f6f6"), ("#ddd", "#1c1e22")])
    page = Image.new("RGB", (width, height), ground)
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, width, 64), "#4468a8")
    draw.text((20, 16), words(dice, 4), "white", ImageFont.load_default(28))
    for y in range(90, height, leading):
        draw.text((24, y), words(dice, dice.randint(fewest_words, most_words)), ink, ImageFont.load_default(17))
    return page, ground


def set_into(page: Image.Image, ground: str, shown: Image.Image, dice: random.Random) -> Image.Image:
    left, top = dice.randint(0, page.width - shown.width), dice.randint(70, page.height - shown.height)
    ImageDraw.Draw(page).rectangle((left - 16, top - 6, left + shown.width + 16, top + shown.height + 16), ground)
    page.paste(shown, (left, top))
    return page


@edit
def screenshot(image, dice, others):
    page, ground = text_page(dice, 30, 2, 22)
    width, height = page.size
    room = dice.uniform(0.45, 0.65) if width > height else dice.uniform(0.7, 0.95)
    return set_into(page, ground, ImageOps.contain(image, (round(width * room), round(height * 0.7))), dice)


@edit
def collage(image, dice, others):
    columns, rows = dice.choice([(2, 1), (2, 2), (2, 2), (3, 2)])
    sheet = Image.new("RGB", (400 * columns, 320 * rows), "white")
    tiles = [ImageOps.pad(image, (392, 312), color="white")]
    tiles += [ImageOps.fit(other, (392, 312)) for other in dice.sample(list(others), columns * rows - 1)]
    dice.shuffle(tiles)
    for place, tile in enumerate(tiles):
        sheet.paste(tile, (4 + 400 * (place % columns), 4 + 320 * (place // columns)))
    return sheet


@edit
def two_at_once(image, dice, others):
    kinds = [kind for kind in EDITS if kind != "two_at_once"]
    for kind in sorted(dice.sample(kinds, 2), key=kinds.index):
        image = EDITS[kind](image, dice, others)
    return image


def tenth_of_a_screenshot(image, dice, others):
    page, ground = text_page(dice, 22, 24, 28)
    factor = (page.width * page.height / 10 / (image.width * image.height)) ** 0.5
    return set_into(page, ground, scaled(image, factor), dice)


def quarter_crop(image, dice, others):
    """A quarter of each side, from anywhere, and mirrored half of the time."""
    width, height = image.width // 4, image.height // 4
    left, top = dice.randint(0, image.width - width), dice.randint(0, image.height - height)
    part = image.crop((left, top, left + width, top + height))
    return ImageOps.mirror(part) if dice.random() < 0.5 else part


# These leave little of the one picture in the other. They are measured apart, and never combined.
SMALL_PARTS: dict[str, Edit] = {edit.__name__: edit for edit in (tenth_of_a_screenshot, quarter_crop)}


def logo(image, dice, others):
    """An opaque emblem in one corner."""
    result, side = image.copy(), image.width // 4
    result.paste(ImageOps.fit(others[0], (side, side)), (image.width - side - 6, image.height - side - 6))
    return result


def window(image, dice, others):
    """The same viewer, with its bars and its list, around any picture."""
    page = Image.new("RGB", (800, 560), "#e8e8ec")
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 800, 44), "#30343c")
    draw.text((14, 10), words(dice, 7), "white", ImageFont.load_default(20))
    for y in range(60, 550, 26):
        draw.text((12, y), words(dice, 9), "#222", ImageFont.load_default(16))
    page.paste(ImageOps.fit(image, dice.choice([(590, 440), (420, 320)])), (190, 64))
    return page


# With the same dice, these give two different pictures something in common.
SHARED_PARTS: dict[str, Edit] = {edit.__name__: edit for edit in (caption, watermark, logo, window, screenshot)}
