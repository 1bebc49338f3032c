"""Which of two pictures is a lesser rendition of the other: no more than that one, resized and compressed.

The limits here were set on pairs made from unlabeled photos and drawings by benchmarks/renditions.py.
"""

import functools
import math

import numpy as np

from lookalike.matching import compression
from lookalike.matching.account import Account, sample_of
from lookalike.matching.prediction import cut, predictions, premultiplied
from lookalike.pictures.rasters import Raster

_MOST_SURPLUS = 1.7  # lesser copies have about 1; a second exposure, or the wrong way round, 2 and more
_MOST_SURPLUS_REDUCED = 3  # programs differ more in how they reduce
_MOST_TONE_CHANGE = 0.8  # levels; programs round colors differently by up to 0.6
_SHARPENED_FILE, _SHARPENED_SOURCE = -0.7, 0.4  # the change of sharpness by compression stays between these
_LEAST_NEW_DETAIL, _SURPLUS_OF_NEW_DETAIL = 0.35, 9  # enlargements stay under both
_CLOSE_REMAKE = 0.6  # the right way round mostly stays under this, and the wrong way near 1
_REMAKE_OF_TWO_SAVINGS = 0.08  # a last saving at quality 100 leaves up to 0.07
_FAINT_MARKS, _CLEAR_MARKS = 0.1, 0.4  # 49 in 50 true reductions stay under the first


class Renditions:
    """Two pictures of one shape."""

    def __init__(self, first: Raster, second: Raster) -> None:
        self._files = _File(first, second), _File(second, first)

    def lesser(self) -> Raster | None:
        """None unless the other explains it everywhere, and the reverse is clearly less likely."""
        found = self._beyond_doubt() or self._likeliest()
        if not (found and found[1].is_exact):  # looking for an earlier saving takes longer, so only now
            for file in self._files:
                file.add_earlier_savings()
            found = self._likeliest()
        return found[0].raster if found and found[1].holds_everywhere() else None

    def poorer(self) -> Raster:
        """The one that seems to have less real detail, where neither is proven to come from the other."""
        small, large = sorted(self._files, key=lambda file: max(file.raster.size))
        if small.raster.size != large.raster.size:
            is_reduction = (
                small.remake_error < min(_CLOSE_REMAKE, large.remake_error) and small.marks_left < _FAINT_MARKS
            )
            return large.raster if large.is_enlarged(beside=small) and not is_reduction else small.raster
        return max(self._files, key=lambda file: (file.coarseness, -file.raster.coding.depth)).raster

    def _beyond_doubt(self) -> "tuple[_File, Account] | None":
        """Most copies: a JPEG that we make again to the bit, from a source that bears no marks of its blocks.

        That source cannot have come from the JPEG, so the costly test of the other way round is not needed.
        """
        file = min(self._files, key=lambda file: (max(file.raster.size), -file.coarseness))
        exact = (one for one in file.accounts if one.remake_error == 0 and one.has_detail)
        account = next(exact, None) if file.raster.coding.tables else None
        return (file, account) if account and file.marks_left <= _FAINT_MARKS else None

    def _likeliest(self) -> "tuple[_File, Account] | None":
        """The file that was made from the other, and how."""
        stories = [
            (account, file, source)
            for file, source in (self._files, self._files[::-1])
            for account in file.plausible(beside=source)
        ]
        if not stories:
            return None
        account, file, source = min(stories, key=lambda story: story[0].remake_error)
        rivals = [rival.remake_error for rival, other, _ in stories if other is source]
        if rivals and not account.remake_error < min(_CLOSE_REMAKE, min(rivals) / 3):
            return None
        # An enlargement explains its own original well, so more pixels count only if they hold more detail.
        if source.is_enlarged(beside=file) and (not account.is_exact or file.marks_left > _CLEAR_MARKS):
            return None
        return file, account


class _File:
    """One of the two, as if it had been made from the other."""

    def __init__(self, raster: Raster, source: Raster) -> None:
        self.raster = raster
        self._source = source
        self._scale = max(raster.size) / max(source.size)
        self._pixels, self._tables = premultiplied(raster.pixels), raster.coding.tables
        self._is_stand_in = not (raster.coding.lossless or self._tables)
        if self._is_stand_in:
            sample = np.concatenate([cut(self._pixels, window) for window in sample_of(self._pixels)])
            self._tables = compression.tables_at_bit_rate(sample, raster.coding.bit_rate)
        self.coarseness = float(self._tables.luma.mean()) if self._tables else 0.0

    @functools.cached_property
    def _direct(self) -> list[Account]:
        # Deep samples hold what no 8-bit comparison can vouch for.
        made = predictions(self.raster, self._source) if self.raster.coding.depth == 8 else ()
        return [Account(self._pixels, one, self._tables, self._is_stand_in).with_best_resizer() for one in made]

    @functools.cached_property
    def accounts(self) -> list[Account]:
        # With no compression and no resizing, nothing explains a difference.
        return [account for account in self._direct if self._tables or account.prediction.is_resized]

    def add_earlier_savings(self) -> None:
        possible = (one for one in self._direct if not one.is_stand_in and self._scale <= 1)
        # A coarse saving shifts the tone a little more than the file's own could.
        for account in (one.with_earlier_saving() for one in possible if one.tone_change <= 2 * _MOST_TONE_CHANGE):
            if account.earlier and account.remake_error < _CLOSE_REMAKE:
                self.coarseness = max(self.coarseness, float(account.earlier.luma.mean()))
            # With so many tables to choose from, only a near-perfect match says anything, and none on a flat color.
            if account.remake_error < _REMAKE_OF_TWO_SAVINGS and account.has_detail:
                self.accounts.append(account)

    def plausible(self, beside: "_File") -> list[Account]:
        is_reduced = self._scale < 0.9 and not beside.is_enlarged(beside=self)
        most_surplus = _MOST_SURPLUS_REDUCED if is_reduced else _MOST_SURPLUS
        return [account for account in self.accounts if _is_plausible(account, most_surplus)]

    def is_enlarged(self, beside: "_File") -> bool:
        """Whether it has more pixels than the other, but no detail that needs them. Grain and jagged edges are none."""
        has_nothing_new = (
            account.tone_change <= _MOST_TONE_CHANGE
            and account.new_detail < _LEAST_NEW_DETAIL
            and account.surplus < _SURPLUS_OF_NEW_DETAIL
            for account in self.accounts
        )
        return self._scale > 1 and (beside.marks_left > _FAINT_MARKS or any(has_nothing_new))

    @property
    def remake_error(self) -> float:
        return min((account.remake_error for account in self.accounts), default=math.inf)

    @property
    def marks_left(self) -> float:
        """How much the other, brought to this one's size, shows this one's compression: from 0 to 1."""
        own = (account for account in self._direct if account.tables and not account.is_stand_in)
        return max((1 - account.loss_on_grid for account in own), default=0)


def _is_plausible(account: Account, most_surplus: float) -> bool:
    if account.tone_change > _MOST_TONE_CHANGE:
        return False
    # Rounding to a second JPEG's steps can sharpen too, but then the remake does the same.
    is_sharpened = account.sharpness_change < _SHARPENED_FILE and account.remake_error > _CLOSE_REMAKE
    is_sharpness_kept = not is_sharpened and account.sharpness_change < _SHARPENED_SOURCE
    return account.is_exact or (account.surplus <= most_surplus and is_sharpness_kept)
