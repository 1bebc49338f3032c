"""One account of how a file came from a source, and how well the pixels bear it out."""

import dataclasses
import functools
import itertools
from typing import NamedTuple, Self

import cv2
import numpy as np

from lookalike.arrays import Array
from lookalike.matching import blocks, residual
from lookalike.matching.compression import earlier_tables, recompressed
from lookalike.matching.prediction import RESIZERS, Prediction, Window, cut
from lookalike.pictures.coding import JpegTables

_TILE = 96  # the side of the part on which resizers are tried
_SAMPLE_PIXELS = 250_000
_BAND_PIXELS = 1_200_000
_MARGIN = 16  # rows; decoding spreads color from one block into the next
_COARSE = np.hypot(*np.mgrid[:8, :8]).ravel() < 3
_ALL = np.ones(64, bool)
_ROUNDING = 0.3  # the mean square that rounding to 8 bits leaves, over the few conversions of a saving
_RESIZING = 0.06  # the share of the finest detail by which a resizer may differ from the closest of ours


class _Band(NamedTuple):
    """The same rows, three times."""

    file: Array
    predicted: Array
    remade: Array  # the prediction after the file's compression


@dataclasses.dataclass
class Account:
    pixels: Array  # the file's
    prediction: Prediction
    tables: JpegTables | None  # None for no compression
    is_stand_in: bool = False  # whether the tables only stand in for those of another lossy format
    earlier: JpegTables | None = None  # those of a saving before the file's own

    def with_best_resizer(self) -> Self:
        """The one that comes closest to making the file's busiest part again."""
        if not self.prediction.is_resized:
            return self
        window = _busiest(self.pixels)
        tries = (dataclasses.replace(self.prediction, resizer=resizer) for resizer in RESIZERS)
        best = min(tries, key=lambda one: _error(self._remade(one.trial(window)), cut(self.pixels, window)))
        return dataclasses.replace(self, prediction=best)

    def with_earlier_saving(self) -> Self:
        """Likewise, the JPEG that the file may have been before its last saving."""
        window = _busiest(self.pixels)
        earlier = earlier_tables(self.prediction[window], cut(self.pixels, window), self.tables)
        return dataclasses.replace(self, earlier=earlier)

    @functools.cached_property
    def surplus(self) -> float:
        """The difference from the prediction over what compression and resizing would make: about 1 if they
        explain it. JPEG is judged by its coarse frequencies, where it is too exact to hide a sensor's noise."""
        own, expected = self._frequencies
        kept = _ALL if self.is_stand_in else _COARSE
        compressed = _frequencies(blocks.luma(self._compressed(self._sampled.predicted)))
        plane, gap = blocks.luma(self._sampled.predicted), (own - expected)[:, kept].ravel()
        explained = np.mean((compressed - expected)[:, kept] ** 2)
        explained += min(_ROUNDING, 0.01 + 0.005 * float(plane.var()))  # a label mask has nothing but small values
        if self.prediction.is_resized:
            explained += _RESIZING * _error(plane, cv2.GaussianBlur(plane, (0, 0), 0.7))
            # Resizers round sizes in their own ways, which moves the picture by up to half a pixel.
            effects = np.column_stack([_frequencies(effect)[:, kept].ravel() for effect in _displacements(plane)])
            gap = gap - effects @ np.linalg.lstsq(effects, gap)[0].clip(-0.5, 0.5)
        return float(np.mean(gap**2) / explained)

    @functools.cached_property
    def remake_error(self) -> float:
        """0 if doing it all again gives the very file, and about 1 if that comes no closer than the prediction."""
        file, predicted, remade = self._sampled
        return _error(file, remade) / (_error(file, predicted) + _ROUNDING)

    @property
    def is_exact(self) -> bool:
        """Whether doing it all again gives nearly all of the file to the bit."""
        return self._unmatched <= 0.1

    @property
    def has_detail(self) -> bool:
        return bool(np.count_nonzero(np.abs(self._frequencies[0][:, 1:]) > 2.5) >= 50)

    @functools.cached_property
    def loss_on_grid(self) -> float:
        """What the file's compression costs the prediction, over what it would with the blocks shifted. That is
        about 1, but far less if the source has come from the file and still bears the marks of its blocks."""
        parts = [band.predicted for band in self._sample if min(band.predicted.shape[:2]) > blocks.SIDE]
        on_grid, off_grid = (
            sum(
                _error(blocks.luma(one), blocks.luma(self._compressed(one)))
                for one in (part[shift:, shift:] for part in parts)
            )
            for shift in (0, 3)
        )
        return (on_grid + 0.05) / (off_grid + 0.05)

    @functools.cached_property
    def tone_change(self) -> float:
        """How far, in levels, the best linear change of colors moves the remake toward the file."""
        file, remade = (_coarse(cv2.cvtColor(one, cv2.COLOR_RGB2YCrCb)) for one in self._sampled[::2])
        inputs = np.column_stack([_coarse(self._sampled.predicted[..., :3]), np.ones(len(file))])
        return float(np.sqrt(np.mean((inputs @ np.linalg.lstsq(inputs, file - remade)[0]) ** 2, axis=0)).max())

    @functools.cached_property
    def sharpness_change(self) -> float:
        """The correlation of the difference with the file's own finest detail: near 1 if the source is only a
        sharpened file, near -1 if the file is the sharper one, and near 0 after compression."""
        own, expected = self._frequencies
        own, gap = own[:, ~_COARSE], (expected - own)[:, ~_COARSE]
        return float(np.sum(own * gap) / (np.linalg.norm(own) * np.linalg.norm(gap) + 1e-9))

    @functools.cached_property
    def new_detail(self) -> float:
        """The share of the file's detail, among what is too fine for a smaller source, that was not predicted."""
        first = min(7, int(np.ceil(blocks.SIDE * min(self.prediction.source.scale))))
        own, expected = (np.abs(one[:, np.mgrid[:8, :8].max(axis=0).ravel() >= first]) for one in self._frequencies)
        present = own > 2.5  # more than rounding makes
        return float(np.sum(present & (expected < own / 4)) / max(present.sum(), 50))

    def holds_everywhere(self) -> bool:
        """Whether no block differs by more than is explained."""
        bands = map(self._band, _bands(self.pixels, _BAND_PIXELS))
        unequal = (band for band in bands if cv2.norm(band.file, band.remade, cv2.NORM_INF))
        if self._unmatched <= 0.02 and not (self.is_stand_in or self.earlier or self.prediction.is_resized):
            return not any(unequal)  # an encoder that we match, we match everywhere
        sample = list(map(self._excesses, self._sample))
        allowed = residual.allowances(sample, self.tables or self.earlier, is_exact=self.is_exact)
        ceiling = residual.ceiling(sample) if self.is_stand_in else np.inf
        return all(
            planes[0].plain.max() <= ceiling
            and all((excess.size <= most[excess.contrast]).all() for excess, most in zip(planes, allowed, strict=True))
            for planes in map(self._excesses, unequal)
        )

    def _excesses(self, band: _Band) -> list[residual.Excess]:
        return residual.excesses(*band, None if self.is_stand_in else self.tables or self.earlier)

    def _remade(self, predicted: Array) -> Array:
        return predicted if self.is_stand_in else self._compressed(predicted)

    def _compressed(self, predicted: Array) -> Array:
        return recompressed(recompressed(predicted, self.earlier), self.tables)

    def _band(self, window: Window) -> _Band:
        _, top, width, bottom = window
        start = max(0, top - _MARGIN)
        predicted = self.prediction[0, start, width, min(bottom + _MARGIN, len(self.pixels))]
        rows = slice(top - start, bottom - start)
        return _Band(cut(self.pixels, window), predicted[rows], self._remade(predicted)[rows])

    @functools.cached_property
    def _unmatched(self) -> float:
        """The values that the remake gets wrong, for each that the prediction does."""
        file, predicted, remade = self._sampled
        return int(np.count_nonzero(file != remade)) / max(1, int(np.count_nonzero(file != predicted)))

    @functools.cached_property
    def _sample(self) -> list[_Band]:
        return list(map(self._band, sample_of(self.pixels)))

    @functools.cached_property
    def _sampled(self) -> _Band:
        return _Band(*map(np.concatenate, zip(*self._sample, strict=True)))

    @functools.cached_property
    def _frequencies(self) -> list[Array]:
        return [_frequencies(blocks.luma(one)) for one in self._sampled[:2]]


def sample_of(pixels: Array) -> list[Window]:
    """Four bands, each the busiest of its quarter; or all of a small picture."""
    if pixels.shape[0] * pixels.shape[1] <= _SAMPLE_PIXELS:
        return _bands(pixels, 2 * _SAMPLE_PIXELS)
    bands = _bands(pixels, _SAMPLE_PIXELS // 4)
    quarters = (part.tolist() for part in np.array_split(np.arange(len(bands)), min(4, len(bands))))
    return [max((bands[at] for at in part), key=lambda band: _busyness(cut(pixels, band)[::8])) for part in quarters]


def _bands(pixels: Array, band_pixels: int) -> list[Window]:
    height, width = pixels.shape[:2]
    rows = 32 * max(1, band_pixels // width // 32)  # whole blocks at any subsampling
    return [(0, top, width, min(top + rows, height)) for top in range(0, height, rows)]


def _busiest(pixels: Array) -> Window:
    height, width = pixels.shape[:2]
    lefts, tops = ({max(0, length - _TILE) * step // 7 // 32 * 32 for step in range(8)} for length in (width, height))
    windows = [(x, y, min(x + _TILE, width), min(y + _TILE, height)) for x, y in itertools.product(lefts, tops)]
    return max(sorted(windows), key=lambda window: _busyness(cut(pixels, window)))


def _frequencies(plane: Array) -> Array:
    return blocks.one_a_row(blocks.frequencies(blocks.padded(plane)))


def _displacements(plane: Array) -> list[Array]:
    """What a shift by one pixel adds to a plane, across and down, and a stretch by one pixel at either edge."""
    across, down = (cv2.Sobel(plane, cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    y, x = np.ogrid[-1 : 1 : len(plane) * 1j, -1 : 1 : plane.shape[1] * 1j]
    return [effect + 128 for effect in (across, down, across * x, down * y)]  # frequencies count from middle grey


def _busyness(pixels: Array) -> float:
    return cv2.norm(pixels[:, 1:], pixels[:, :-1], cv2.NORM_L1)


def _error(first: Array, second: Array) -> float:
    return cv2.norm(first, second, cv2.NORM_L2SQR) / first.size


def _coarse(pixels: Array) -> Array:
    """The mean color of each 16 x 16 pixels, one a row."""
    size = -(-pixels.shape[1] // 16), -(-pixels.shape[0] // 16)
    return cv2.resize(pixels.astype(np.float32), size, interpolation=cv2.INTER_AREA).reshape(-1, 3)
