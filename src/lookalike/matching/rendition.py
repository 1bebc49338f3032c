"""Which of two pictures is a lesser rendition of the other: no more than that one, resized and compressed.

The limits here were set on pairs made from unlabeled photos and drawings by benchmarks/renditions.py.
"""

import functools
from collections.abc import Iterator

import numpy as np

from lookalike.matching import compression
from lookalike.matching.account import Account, sample_of
from lookalike.matching.prediction import cut, predictions, premultiplied
from lookalike.pictures.coding import JpegTables
from lookalike.pictures.rasters import Raster

_MOST_SURPLUS = 1.7  # lesser copies have about 1; a second exposure, or the wrong way round, 2 and more
_MOST_SURPLUS_REDUCED = 3  # programs differ more in how they reduce
_MOST_TONE_CHANGE = 0.8  # levels; programs round colors differently by up to 0.6
_SHARPENED_FILE, _SHARPENED_SOURCE = -0.7, 0.4  # the change of sharpness by compression stays between these
_LEAST_NEW_DETAIL, _SURPLUS_OF_NEW_DETAIL = 0.35, 9  # enlargements stay under both
_CLOSE_REMAKE = 0.6  # the right way round mostly stays under this, and the wrong way near 1
_FINE_STEP = 6  # a JPEG with no larger step keeps the marks of an earlier one


class Renditions:
    """Two pictures of one shape."""

    def __init__(self, first: Raster, second: Raster) -> None:
        self._files = _File(first, second), _File(second, first)

    def lesser(self) -> Raster | None:
        """None unless the other explains it everywhere, and the reverse is clearly less likely."""
        first, second = self._files
        plausible = [*first.plausible_accounts(beside=second), *second.plausible_accounts(beside=first)]
        if not plausible:
            return None
        account = min(plausible, key=lambda one: one.remake_error)
        file, source = (first, second) if any(account is one for one in first.accounts) else (second, first)
        rivals = [rival.remake_error for rival in source.plausible_accounts(beside=file)]
        if rivals and not account.remake_error < min(_CLOSE_REMAKE, min(rivals) / 3):
            return None
        # An enlargement explains its own original well, so more pixels count only if they hold more detail.
        if source.is_enlarged and (rivals or not account.is_exact):
            return None
        return file.raster if account.holds_everywhere() else None

    def poorer(self) -> Raster:
        """The one that seems to have less real detail, where neither is proven to come from the other."""
        small, large = sorted(self._files, key=lambda file: max(file.raster.size))
        if small.raster.size != large.raster.size:
            return large.raster if large.is_enlarged else small.raster
        return max(self._files, key=lambda file: (file.coarseness, -file.raster.coding.depth)).raster


class _File:
    """One of the two, as if it had been made from the other."""

    def __init__(self, raster: Raster, source: Raster) -> None:
        self.raster = raster
        self._source = source
        self._pixels = premultiplied(raster.pixels)
        self._sample = np.concatenate([cut(self._pixels, window) for window in sample_of(self._pixels)])

    @functools.cached_property
    def accounts(self) -> list[Account]:
        # Deep samples hold what no 8-bit comparison can vouch for.
        return list(self._accounts()) if self.raster.coding.depth == 8 else []

    def plausible_accounts(self, beside: "_File") -> list[Account]:
        is_reduced = max(self._source.size) > 1.1 * max(self.raster.size) and not beside.is_enlarged
        most_surplus = _MOST_SURPLUS_REDUCED if is_reduced else _MOST_SURPLUS
        return [account for account in self.accounts if _is_plausible(account, most_surplus)]

    @property
    def is_enlarged(self) -> bool:
        """Whether it has more pixels than the other, but no detail that needs them."""
        return max(self.raster.size) > max(self._source.size) and any(
            account.tone_change <= _MOST_TONE_CHANGE
            and account.new_detail < _LEAST_NEW_DETAIL
            and account.surplus < _SURPLUS_OF_NEW_DETAIL
            for account in self.accounts
        )

    @property
    def coarseness(self) -> float:
        tables = self._earlier_tables or self._tables
        return float(tables.luma.mean()) if tables else 0

    def _accounts(self) -> Iterator[Account]:
        is_other_format = not (self.raster.coding.lossless or self.raster.coding.tables)
        for prediction in predictions(self.raster, self._source):
            if self._tables or prediction.is_resized:
                yield Account(self._pixels, prediction, self._tables, "stand-in" if is_other_format else "own")
            if self._earlier_tables:
                account = Account(self._pixels, prediction, self._earlier_tables, "earlier")
                if account.remake_error < _CLOSE_REMAKE / 3:  # two steps make a weaker story
                    yield account

    @functools.cached_property
    def _tables(self) -> JpegTables | None:
        coding = self.raster.coding
        return (
            None if coding.lossless else coding.tables or compression.tables_at_bit_rate(self._sample, coding.bit_rate)
        )

    @functools.cached_property
    def _earlier_tables(self) -> JpegTables | None:
        coding = self.raster.coding
        is_fine = coding.lossless or (coding.tables and coding.tables.luma.max() <= _FINE_STEP)
        return compression.earlier_tables(self._sample) if is_fine else None


def _is_plausible(account: Account, most_surplus: float) -> bool:
    if account.tone_change > _MOST_TONE_CHANGE:
        return False
    # Rounding to a second JPEG's steps can sharpen too, but then the remake does the same.
    is_sharpened = account.sharpness_change < _SHARPENED_FILE and account.remake_error > _CLOSE_REMAKE
    is_sharpness_kept = not is_sharpened and account.sharpness_change < _SHARPENED_SOURCE
    return account.is_exact or (account.surplus <= most_surplus and is_sharpness_kept)
