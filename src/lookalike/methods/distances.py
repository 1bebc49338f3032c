"""Sums over byte signatures. Each term is written once, for NumPy arrays and for Numba's scalars alike.

The terms are integers, so a sum is the same on either path and wherever its row lies in the matrix.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from lookalike.arrays import Array, Codes, Ints, blocks_of

Term = Callable[[Any, Any], Any]
_Loop = Callable[[Array, Codes, int, Ints], None]

CHI2_UNIT = 1 << 15
_BLOCK_ROWS = 256  # keeps NumPy's temporaries in the cache
# Loading Numba takes as long as NumPy needs for this many bytes, so it pays only after that much work.
_COMPILE_AFTER_BYTES = 250_000_000
_bytes_summed = 0


def paper(a: Any, b: Any) -> Any:
    """Equations 8 and 9 as one product: (1 - gap) * smaller, or if either is zero, (0 - gap) * 1.

    255 stands for 1. The casts let the compiler work on many pairs at a time.
    """
    smaller = np.minimum(a, b)
    gap = np.uint8(np.maximum(a, b) - smaller)
    either_is_zero = np.uint8(np.uint8(255) * (smaller == 0))
    closeness = np.int16(np.int16(np.uint8(~either_is_zero)) - gap)
    return np.int32(closeness) * np.int32(np.uint8(smaller | either_is_zero))


def squared(a: Any, b: Any) -> Any:
    """Equation 6, before the root."""
    gap = np.int32(a) - b
    return gap * gap


def product(a: Any, b: Any) -> Any:
    """Of a query in 16 bits and bytes that count from 128."""
    return np.int32(a) * np.int32(np.int16(b) - np.int16(128))


def chi2(a: Any, b: Any) -> Any:
    """Equation 7, with 0/0 as 0, times `CHI2_UNIT`."""
    ratio = (np.float32(a) - np.float32(b)) / np.maximum(np.float32(a) + np.float32(b), np.float32(1))
    return np.int32(ratio * ratio * np.float32(CHI2_UNIT))


def total(term: Term, query: Array, rows: Codes, first: int = 0) -> Ints:
    """Equation 10: for each row, the sum of `term` over the query and the columns from `first` on."""
    global _bytes_summed
    _bytes_summed += len(rows) * len(query)
    sums = np.empty(len(rows), np.int32)
    if _bytes_summed > _COMPILE_AFTER_BYTES:
        loop = _compiled(term, query.dtype, len(query))
        loop(np.ascontiguousarray(query), np.ascontiguousarray(rows), first, sums)
        return sums
    for block in blocks_of(len(rows), _BLOCK_ROWS):
        term(query, rows[block, first : first + len(query)]).sum(axis=1, dtype=np.int32, out=sums[block])
    return sums


@functools.cache
def _compiled(term: Term, query_type: np.dtype[Any], length: int) -> _Loop:
    """For one length, since the compiler then leaves no slow remainder at the end of each row."""
    import numba
    from numba.extending import register_jitable

    register_jitable(inline="always", error_model="numpy")(term)

    def loop(query: Array, rows: Codes, first: int, sums: Ints) -> None:
        for row in range(len(rows)):
            values, running = rows[row, first:], np.int32(0)
            for column in range(length):
                running = np.int32(running + term(query[column], values[column]))
            sums[row] = running

    vector = numba.types.Array(numba.from_dtype(query_type), 1, "C", readonly=True)
    matrix = numba.types.Array(numba.uint8, 2, "C", readonly=True)
    signature = numba.void(vector, matrix, numba.intp, numba.int32[::1])
    compile_loop = functools.partial(numba.njit, signature, nogil=True, error_model="numpy")
    try:
        compiled: _Loop = compile_loop(cache=True)(loop)
    except (RuntimeError, OSError):  # neither the installation nor the home directory can be written to
        compiled = compile_loop(cache=False)(loop)
    return compiled
