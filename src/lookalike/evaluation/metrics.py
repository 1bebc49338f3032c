"""Precision and recall of one ranking."""

from collections.abc import Sequence

import numpy as np

from lookalike.arrays import Array, Floats

RECALL_LEVELS = np.linspace(0, 1, 21)


def measure_names(cutoffs: Sequence[int]) -> list[str]:
    return [*(f"P@{cutoff}" for cutoff in cutoffs), *(f"R@{cutoff}" for cutoff in cutoffs), "mAP"]


def measures(is_hit: Array, cutoffs: Sequence[int]) -> Floats:
    """In the order of `measure_names`; NaN if there is nothing to find."""
    ranks = np.flatnonzero(is_hit) + 1
    if not len(ranks):
        return np.full(2 * len(cutoffs) + 1, np.nan)
    found = np.searchsorted(ranks, cutoffs, "right")
    return np.concatenate([found / np.array(cutoffs), found / len(ranks), [_precisions(ranks).mean()]])


def precision_curve(is_hit: Array) -> Floats:
    """At each of `RECALL_LEVELS`, the best precision at that recall or more."""
    ranks = np.flatnonzero(is_hit) + 1
    if not len(ranks):
        return np.full(len(RECALL_LEVELS), np.nan)
    best_from_here = np.maximum.accumulate(_precisions(ranks)[::-1])[::-1]
    return np.asarray(best_from_here[np.ceil(RECALL_LEVELS * len(ranks) - 1e-9).clip(1).astype(int) - 1])


def _precisions(ranks: Array) -> Floats:
    return np.asarray(np.arange(1, len(ranks) + 1) / ranks)
