"""The papers, a pixel at a time, in exact arithmetic."""

import math
import statistics
from fractions import Fraction


def hsv(red, green, blue):
    high, chroma = max(red, green, blue), max(red, green, blue) - min(red, green, blue)
    if not chroma:
        return 0, 0, Fraction(high, 255)
    if high == red:
        sixths = Fraction(green - blue, chroma)
    elif high == green:
        sixths = Fraction(blue - red, chroma) + 2
    else:
        sixths = Fraction(red - green, chroma) + 4
    return 60 * sixths % 360, Fraction(chroma, high), Fraction(high, 255)


def hsi(red, green, blue):
    hue = round(math.degrees(math.atan2(math.sqrt(3) * (green - blue), 2 * red - green - blue)), 9) % 360
    mean = Fraction(red + green + blue, 3)
    return hue, 1 - min(red, green, blue) / mean if mean else 0, mean / 255


def color(pixel, space, colors):
    h, s, v = {"hsv": hsv, "hsi": hsi}[space](*pixel)
    if colors == "uniform":
        return 4 * int(h // 40) + 2 * (s > Fraction(1, 2)) + (v > Fraction(1, 2))
    if v <= Fraction("0.2"):
        return 0
    if s <= Fraction("0.2"):
        return 36 if v > Fraction("0.8") else math.floor((v - Fraction("0.2")) * 10) + 1
    ends = [(22, 2), (45, 1), (70, 0), (155, 5), (186, 4), (260, 6), (330, 3), (360, 2)]
    return 4 * next(code for end, code in ends if h <= end) + 2 * (s > Fraction("0.65")) + (v > Fraction("0.7")) + 8


def histogram(picture, space, colors, sectors):
    height, width, _ = picture.shape
    counts = [0] * (sectors * (36 if colors == "uniform" else 37))
    for row in range(height):
        for column in range(width):
            angle = round(math.degrees(math.atan2((height - 1) / 2 - row, column - (width - 1) / 2)), 9) % 360
            sector = math.floor(Fraction(angle) * sectors / 360)
            counts[color(picture[row, column].tolist(), space, colors) * sectors + sector] += 1
    return [count / max(counts) for count in counts]


def similarity(first, second, distance):
    pairs = list(zip(first, second, strict=True))
    if distance == "euclidean":
        return -math.dist(first, second)
    if distance == "chi2":
        return -sum(((a - b) / (a + b)) ** 2 for a, b in pairs if a + b)
    return sum((1 - abs(a - b)) * min(a, b) if a and b else -abs(a - b) for a, b in pairs)


def moments(picture):
    height, width, _ = picture.shape
    means, deviations, lambdas = [], [], []
    for channel in range(3):
        values = {
            (i + 1, j + 1): Fraction(int(picture[i, j, channel]), 255) for i in range(height) for j in range(width)
        }
        g_x = statistics.mean(value * i for (i, _), value in values.items())
        g_y = statistics.mean(value * j for (_, j), value in values.items())
        means.append(statistics.mean(values.values()))
        deviations.append(statistics.pstdev(values.values()))
        lambdas.append(values[max(1, math.floor(g_x + Fraction(1, 2))), max(1, math.floor(g_y + Fraction(1, 2)))])
    return [float(value) for value in means + deviations + lambdas]
