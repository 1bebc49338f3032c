"""Questions about one or two pictures, which need no index."""

import io
import math

import numpy as np
from PIL import Image

from lookalike.arrays import Floats
from lookalike.matching.sameness import DIFFERENT, verdict_on
from lookalike.matching.verified_file import VerifiedFile
from lookalike.methods import DEFAULT_METHOD, get_method
from lookalike.methods.base import Method
from lookalike.pictures.read import Source, load, read_bytes, read_picture, rereadable


def describe(picture: Source, method: str | Method = DEFAULT_METHOD) -> Floats:
    """A picture's signature."""
    chosen = get_method(method)
    return chosen.describe(read_picture(picture, chosen.side))


def compare(first: Source, second: Source, method: str | Method = DEFAULT_METHOD, *, raw: bool = False) -> float:
    """How much the second looks like the first, from 0 to 1; with `raw`, in the method's own measure."""
    chosen = get_method(method)
    query, other = (chosen.pack(describe(picture, chosen)) for picture in (first, second))
    likeness = chosen.likeness(query, other[None])
    return float((likeness if raw else chosen.score(likeness, query, math.inf))[0])


def same(first: Source, second: Source) -> bool:
    """Whether two pictures are one and the same, resized or saved again."""
    return verdict_on(_verified_file(first), _verified_file(second)) != DIFFERENT


def _verified_file(source: Source) -> VerifiedFile:
    if isinstance(source, np.ndarray | Image.Image):
        Image.fromarray(read_picture(source, None)).save(stream := io.BytesIO(), "BMP")
        return VerifiedFile(stream.getvalue(), "BMP")
    source = rereadable(source)
    kind = load(source).format  # first, so that an error names the file
    return VerifiedFile(read_bytes(source), kind)
