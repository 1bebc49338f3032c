"""Findings about one picture by itself.

The limits were set on unlabeled photos and on every second class of Caltech's `objects`, clean and with planted faults.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lookalike.arrays import Floats
from lookalike.audit.finding import Finding
from lookalike.methods.quality import MEASURES
from lookalike.store.records import File

_LEAST_RANGE = 12  # levels; noise and compression leave less
_LEAST_LIGHT = 85  # clean pictures had 99 and more, but for night scenes
_LEAST_SHARPNESS = 1.2  # under 1 in 300 clean pictures fall below it, and 19 in 20 after a blur of 1.5 pixels
_PALEST_SHADOWS, _DRAWN_GROUND = 140, 0.6
_MOST_CLIPPED, _MOST_BURNED = 0.55, 0.15
_SIZE_FACTOR, _SHAPE_FACTOR = 3, 2.5  # from the median, in length and in the ratio of the sides
_SPREADS = 3  # and that many times the range of the middle half, where sizes vary anyway


def of_pixels(files: Sequence[File], signatures: Mapping[int, bytes]) -> Iterator[Finding]:
    for file in (file for file in files if file.content in signatures):
        measures = np.frombuffer(signatures[file.content], MEASURES)
        sharpness, shadows, highlights, light, ground, clipped, burned = measures.item()
        if highlights - shadows < _LEAST_RANGE:
            yield Finding(file.path, "blank", _below(highlights - shadows, _LEAST_RANGE), "nearly one even tone")
            continue
        is_drawn_on_black = ground > _DRAWN_GROUND and highlights > 2 * _LEAST_LIGHT
        if light < _LEAST_LIGHT and not is_drawn_on_black:
            detail = f"99% of it is under level {light + 1} of 255"
            yield Finding(file.path, "dark", _below(light, _LEAST_LIGHT), detail)
        if clipped > _MOST_CLIPPED and burned > _MOST_BURNED:
            yield Finding(file.path, "bright", clipped, f"{clipped:.0%} of it is burned out")
        elif shadows > _PALEST_SHADOWS and ground < _DRAWN_GROUND:
            yield Finding(file.path, "bright", shadows / 255, f"its darkest spot is at level {shadows} of 255")
        if sharpness < _LEAST_SHARPNESS:
            detail = f"its edges have a sharpness of {sharpness:.1f}, where 3.5 is usual"
            yield Finding(file.path, "blurry", _below(sharpness, _LEAST_SHARPNESS), detail)


def of_sizes(files: Sequence[File]) -> Iterator[Finding]:
    short, long = np.log(np.sort([(file.width, file.height) for file in files]).T)
    oddness = np.maximum(_oddness((short + long) / 2, _SIZE_FACTOR), _oddness(long - short, _SHAPE_FACTOR))
    usual = files[int(np.argmin(np.abs(short - np.median(short)) + np.abs(long - np.median(long))))]
    for at in np.flatnonzero(oddness > 1).tolist():
        detail = f"{files[at].width} x {files[at].height}, where {usual.width} x {usual.height} is usual"
        yield Finding(files[at].path, "odd_size", _below(1, oddness[at]), detail)


def _oddness(logarithms: Floats, factor: float) -> Floats:
    """Above 1 for an odd one."""
    low, median, high = np.percentile(logarithms, [25, 50, 75])
    return np.asarray(np.abs(logarithms - median) / max(np.log(factor), _SPREADS * (high - low)))


def _below(value: float, limit: float) -> float:
    """A score of 0.5 at the limit, and of 1 at nothing."""
    return 1 - value / limit / 2
