"""Draw a few dozen small pictures, and some copies of them, for the demo, the tests and the manual.

python scripts/draw_examples.py FOLDER
"""

import itertools
import math
import random
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

WIDTH, HEIGHT = 960, 640  # twice the final size, for smooth edges
Color = tuple[int, ...]


class Canvas:
    def __init__(self, seed: str) -> None:
        self.dice = random.Random(seed)
        self.image = Image.new("RGB", (WIDTH, HEIGHT))
        self.draw = ImageDraw.Draw(self.image)

    def near(self, color: Color, spread: int = 18) -> Color:
        return tuple(min(255, max(0, value + self.dice.randint(-spread, spread))) for value in color)

    def place(self, top: float = 0, bottom: float = 1) -> tuple[float, float]:
        return self.dice.uniform(0, WIDTH), self.dice.uniform(top, bottom) * HEIGHT

    def wash(self, first: Color, last: Color, top: float = 0, bottom: float = 1) -> None:
        rows = range(int(top * HEIGHT), int(bottom * HEIGHT))
        for y, color in zip(rows, np.linspace(self.near(first), self.near(last), len(rows), dtype=int), strict=True):
            self.draw.line((0, y, WIDTH, y), tuple(color))

    def disc(self, x: float, y: float, radius: float, color: Color) -> None:
        self.draw.ellipse((x - radius, y - radius, x + radius, y + radius), color)

    def ridge(self, level: float, roughness: float, color: Color) -> None:
        heights = [level * HEIGHT + self.dice.gauss(0, roughness) for _ in range(3)]
        for _ in range(6):
            roughness *= 0.58
            pairs = itertools.pairwise(heights)
            heights = [y for a, b in pairs for y in (a, (a + b) / 2 + self.dice.gauss(0, roughness))] + heights[-1:]
        line = zip(np.linspace(0, WIDTH, len(heights)), heights, strict=True)
        self.draw.polygon([(0, HEIGHT), *line, (WIDTH, HEIGHT)], self.near(color, 8))

    def pines(self, count: int, top: float, bottom: float, color: Color, size: float) -> None:
        for x, y in sorted((self.place(top, bottom) for _ in range(count)), key=lambda place: place[1]):
            tall, shade = size * self.dice.uniform(0.6, 1.3), self.near(color, 12)
            for tier in range(4):
                base, half = y - tier * tall / 5, tall * (0.26 - 0.05 * tier)
                self.draw.polygon([(x - half, base), (x + half, base), (x, base - tall * 0.42)], shade)

    def clouds(self, count: int, color: Color) -> None:
        for x, y in (self.place(0.05, 0.35) for _ in range(count)):
            for _ in range(7):
                self.disc(x + self.dice.gauss(0, 34), y + self.dice.gauss(0, 7), self.dice.uniform(12, 30), color)

    def ripples(self, top: float, color: Color) -> None:
        for x, y in (self.place(top, 1) for _ in range(130)):
            self.draw.line((x, y, x + self.dice.uniform(15, 80), y), self.near(color), 4)

    def boats(self, count: int, top: float, hull: Color, sail: Color) -> None:
        for x, y in (self.place(top + 0.06, 0.92) for _ in range(count)):
            size = y / 6 * self.dice.uniform(0.7, 1.3)
            self.draw.polygon([(x, y - 5), (x, y - 1.5 * size), (x + size * 0.7, y - 5)], self.near(sail))
            self.draw.polygon([(x - 6, y - 5), (x - 6, y - size), (x - size / 2, y - 5)], self.near(sail))
            self.draw.polygon(
                [(x - size * 0.7, y), (x + size, y), (x + size / 2, y + 16), (x - size / 2, y + 16)], hull
            )


def sunset(canvas: Canvas) -> None:
    canvas.wash((110, 50, 120), (255, 170, 60), 0, 0.62)
    canvas.disc(*canvas.place(0.3, 0.55), canvas.dice.uniform(45, 80), (255, 232, 160))
    canvas.clouds(4, canvas.near((235, 120, 110)))
    canvas.wash((220, 110, 70), (70, 35, 85), 0.62, 1)
    canvas.ripples(0.63, (250, 180, 110))
    canvas.boats(4, 0.62, (35, 18, 45), (55, 28, 60))


def mountains(canvas: Canvas) -> None:
    canvas.wash((90, 150, 220), (225, 238, 250), 0, 0.8)
    canvas.clouds(3, (250, 252, 255))
    for level, color in (
        (0.38, (235, 240, 250)),
        (0.52, (135, 158, 195)),
        (0.66, (80, 104, 148)),
        (0.84, (44, 62, 96)),
    ):
        canvas.ridge(level, 62, color)
    canvas.pines(24, 0.9, 1.05, (18, 32, 50), 110)


def forest(canvas: Canvas) -> None:
    canvas.wash((190, 225, 200), (245, 245, 200), 0, 0.6)
    for level, color, size in ((0.42, (135, 185, 135), 70), (0.6, (70, 140, 85), 120), (0.84, (24, 84, 54), 190)):
        canvas.ridge(level, 16, color)
        canvas.pines(int(3400 / size), level, level + 0.2, tuple(value - 22 for value in color), size)


def harbor(canvas: Canvas) -> None:
    canvas.wash((70, 170, 235), (205, 238, 250), 0, 0.5)
    canvas.clouds(5, (255, 255, 255))
    canvas.wash((50, 185, 200), (10, 95, 150), 0.5, 1)
    canvas.ripples(0.52, (150, 220, 230))
    canvas.boats(7, 0.5, canvas.near((190, 50, 50), 30), (245, 245, 238))


def city(canvas: Canvas) -> None:
    canvas.wash((10, 14, 50), (90, 60, 130))
    for _ in range(70):
        canvas.disc(*canvas.place(0, 0.5), canvas.dice.uniform(1, 3), (230, 230, 255))
    canvas.disc(*canvas.place(0.1, 0.25), 36, (245, 240, 215))
    for left, top in sorted((canvas.place(0.3, 0.8) for _ in range(26)), key=lambda place: place[1]):
        columns = canvas.dice.randint(3, 6)
        canvas.draw.rectangle((left, top, left + 18 * columns + 8, HEIGHT), canvas.near((26, 26, 56), 10))
        for y in range(int(top) + 12, HEIGHT, 24):
            for x in (left + 9 + 18 * column for column in range(columns) if canvas.dice.random() < 0.4):
                canvas.draw.rectangle((x, y, x + 8, y + 12), canvas.near((250, 210, 110)))


def flowers(canvas: Canvas) -> None:
    canvas.wash((120, 175, 90), (40, 105, 60))
    for x, y in (canvas.place() for _ in range(260)):
        canvas.draw.line((x, y, x + canvas.dice.gauss(0, 14), y - 60), canvas.near((85, 150, 70), 25), 5)
    for x, y in (canvas.place() for _ in range(22)):
        size, petals = canvas.dice.uniform(16, 46), canvas.dice.randint(5, 7)
        color = canvas.near(canvas.dice.choice([(235, 70, 100), (245, 150, 190), (250, 240, 235)]))
        for angle in np.linspace(0, math.tau, petals, endpoint=False) + x:
            canvas.disc(x + size * math.cos(angle), y + size * math.sin(angle), size * 0.62, color)
        canvas.disc(x, y, size * 0.5, (250, 200, 60))


THEMES = {theme.__name__: theme for theme in (sunset, mountains, forest, harbor, city, flowers)}


def example(theme: str, number: int) -> Image.Image:
    canvas = Canvas(f"{theme}{number}")
    THEMES[theme](canvas)
    return canvas.image.reduce(2)


def draw_all(folder: Path) -> None:
    for theme in THEMES:
        (folder / theme).mkdir(parents=True, exist_ok=True)
        for number in range(1, 7):
            example(theme, number).save(folder / theme / f"{theme}-{number}.jpg", quality=90)
    (folder / "sunset/sunset-1 copy.jpg").write_bytes((folder / "sunset/sunset-1.jpg").read_bytes())
    example("harbor", 1).reduce(2).save(folder / "harbor/harbor-1-small.jpg", quality=75)
    ImageOps.mirror(example("city", 1)).crop((60, 70, 400, 320)).save(folder / "city/city-1-detail.jpg", quality=85)


if __name__ == "__main__":
    draw_all(Path(sys.argv[1]))
