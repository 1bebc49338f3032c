"""The kinds of array that pass between the layers, and how long ones are cut up."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pixels: TypeAlias = NDArray[np.uint8]  # height x width x 3, upright, sRGB
Codes: TypeAlias = NDArray[np.uint8]  # one packed signature, or one a row
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]


def blocks_of(length: int, rows: int) -> Iterator[slice]:
    return (slice(start, start + rows) for start in range(0, length, rows))
