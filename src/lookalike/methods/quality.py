"""How sharp a picture is, and how it is exposed."""

import dataclasses

import cv2
import numpy as np

from lookalike.arrays import Array, Pixels
from lookalike.methods.base import Describer

MEASURES = np.dtype(
    [
        ("sharpness", "<f2"),  # of its strongest edges, whatever their contrast: about 3.5 as a rule
        ("shadows", "u1"),  # the level of the darkest spot
        ("highlights", "u1"),  # and of the brightest
        ("light", "u1"),  # the level that 99% of it stay under
        ("ground", "<f2"),  # the share of its commonest gray
        ("clipped", "<f2"),  # the share at the very top in some color
        ("burned", "<f2"),  # that share among what is not white, without its commonest shades
    ]
)


@dataclasses.dataclass(frozen=True)
class Quality(Describer):
    name = "quality"

    @property
    def side(self) -> int:
        return 256  # about what a network is trained on

    def encode(self, picture: Pixels) -> bytes:
        gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        counts = cv2.calcHist([cv2.blur(gray, (2, 2))], [0], None, [256], [0, 256]).ravel() / gray.size
        levels, light = np.flatnonzero(counts), np.searchsorted(counts.cumsum(), 0.99)
        channels = cv2.split(picture[::2, ::2])
        least, most = np.minimum.reduce(channels), np.maximum.reduce(channels)
        clipped, colored = most >= 248, least < 235
        # The fills of a drawing may be at the top too, but they come in a few shades, where a photo has many.
        shades = np.sort(np.bincount(least[clipped & colored] >> 4, minlength=16)[4:])
        burned = shades[:-3].sum() / max(1, int(colored.sum()))
        ground = counts.reshape(-1, 8).sum(axis=1).max()
        measures = _sharpness(gray), levels[0], levels[-1], light, ground, clipped.mean(), burned
        return np.array(measures, MEASURES).tobytes()


def _sharpness(gray: Array) -> float:
    """The bend at the strongest edges over their slope after a blur, across or down, whichever is less.

    Fourth powers let a small sharp subject on a soft background count as sharp.
    """
    plane = gray.astype(np.float32)
    soft, ratios = cv2.GaussianBlur(plane, (9, 9), 1.5), []
    for across, down in ((1, 0), (0, 1)):
        bend = cv2.Sobel(plane, cv2.CV_32F, 2 * across, 2 * down, ksize=1)
        slope = cv2.Sobel(soft, cv2.CV_32F, across, down, ksize=1, scale=0.5)
        if (edges := cv2.norm(slope * slope)) > 1:  # stripes have none along them
            ratios.append((cv2.norm(bend * bend) / edges) ** 0.5)
    return min(ratios, default=np.inf)
