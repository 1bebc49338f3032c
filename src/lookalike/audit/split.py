"""Give each picture a part, class by class, with every set of related pictures in one part."""

import bisect
import itertools
import logging
import math
import numbers
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from lookalike.arrays import Floats, Ints
from lookalike.audit.data_set import DataSet
from lookalike.audit.related import Relations
from lookalike.errors import UsageError

_MOST_PARTS = 100
_SLACK = 0.02  # of a class, beyond one picture, by which a part may miss its share without a word

log = logging.getLogger(__name__)


class Split(dict[Path, str]):
    """Each picture's part. `label_of` has the classes that it went by."""

    label_of: dict[Path, str]


def check(shares: Mapping[str, float], seed: int) -> None:
    if not isinstance(shares, Mapping) or not 2 <= len(shares) <= _MOST_PARTS:
        raise UsageError(f"name 2 to {_MOST_PARTS} parts with their shares, as in train=80,test=20")
    for name, share in shares.items():
        if not (isinstance(name, str) and name[:1].isalnum() and name.isprintable()):
            raise UsageError(f"a part's name must start with a letter or a digit, not {name!r}")
        if not (isinstance(share, numbers.Real) and 0 < share < math.inf):
            raise UsageError(f"the share of {name} must be a number above 0, not {share}")
    if not isinstance(seed, numbers.Integral) or seed < 0:
        raise UsageError(f"the seed must be a whole number from 0 up, not {seed}")


def split(data: DataSet, relations: Relations, shares: Mapping[str, float], seed: int) -> Split:
    dice, names, parts = np.random.default_rng(seed), list(shares), dict[int, str]()
    _, classes = np.unique([data.label_of.get(file.path, "") for file in data.files], return_inverse=True)
    room = _quotas(np.bincount(classes), np.array(list(shares.values()), float))
    sets = list(relations.sets())
    related = {at for members in sets for at in members}
    sets += ([at] for at in range(len(data.files)) if at not in related)
    # By content first, so that names play no part. The largest go first, while there is room for them.
    sets.sort(key=lambda members: min(data.files[at].digest for at in members))
    misfits, class_of = [], classes.tolist()
    for members in sorted((sets[at] for at in dice.permutation(len(sets))), key=len, reverse=True):
        counts = Counter(class_of[at] for at in members)
        weights = [sum(count * room[own][part] for own, count in counts.items()) for part in range(len(names))]
        fitting = [part for part in range(len(names)) if all(room[own][part] >= counts[own] for own in counts)]
        if fitting:
            shares_so_far = list(itertools.accumulate(weights[part] for part in fitting))
            part = fitting[bisect.bisect(shares_so_far, dice.random() * shares_so_far[-1])]
        else:
            part = weights.index(max(weights))
            misfits.append(members)
        for own, count in counts.items():
            room[own][part] -= count
        parts |= dict.fromkeys(members, names[part])
    if (-np.min(room, axis=1) > 1 + _SLACK * np.bincount(classes)).any():
        example = data.files[misfits[0][0]].path
        log.warning(
            "the shares are not met in every class: %d related pictures must stay together, such as %s; "
            "a narrower level relates fewer",
            len(misfits[0]),
            example,
        )
    result = Split((file.path, parts[at]) for at, file in enumerate(data.files))
    result.label_of = data.label_of
    return result


def _quotas(sizes: Ints, shares: Floats) -> list[list[int]]:
    """Classes x parts. What rounding takes from a part in one class, it gets in the next."""
    quotas, owed = [], np.zeros(len(shares))
    for size in sizes:
        exact = size * shares / shares.sum()
        quota = np.floor(exact + 1e-9).astype(int)
        quota[np.argsort(quota - exact - owed, kind="stable")[: size - quota.sum()]] += 1
        owed += exact - quota
        quotas.append(quota.tolist())
    return quotas
