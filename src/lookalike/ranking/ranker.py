"""From examples to an ordered, scored list of contents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lookalike.arrays import Codes, Floats, Ints
from lookalike.methods.base import Method
from lookalike.methods.palette import Palette
from lookalike.ranking import neighborhood
from lookalike.ranking.collection import Collection

_UNLIKE_WEIGHT = 0.5  # of all unwanted examples together, against the wanted ones' 1


class Ranking(NamedTuple):
    """At least as many contents as were asked for, best first."""

    contents: Ints
    places: Ints  # equal for a tie
    scores: Floats
    raw: Floats


def by_examples(
    collection: Collection, method: Method, like: Sequence[Codes], unlike: Sequence[Codes], count: int, exact: bool
) -> Ranking:
    examples = np.array([*like, *unlike])
    weights = np.array([1 / len(like)] * len(like) + [-_UNLIKE_WEIGHT / len(unlike) for _ in unlike])
    count = max(count, neighborhood.POOL if method.reranks else 0)

    def combined(rows: Codes) -> Floats:
        scores = [method.score(method.likeness(example, rows), example, math.inf) for example in examples]
        return np.asarray(sum(weight * score for weight, score in zip(weights, scores, strict=True)))

    if len(examples) == 1:
        found = collection.best(lambda rows: method.likeness(like[0], rows), count, None if exact else like[0])
        scores = method.score(found.likeness, like[0], found.lowest)
    else:
        found = collection.best(combined, count)
        scores = found.likeness.clip(0, 1)
    if not (method.reranks and len(scores)):
        return Ranking(found.contents, neighborhood.places(found.likeness), scores, found.likeness)
    places = neighborhood.rerank(method, examples, weights, found.codes, found.likeness)
    order = np.argsort(places, kind="stable")
    return Ranking(found.contents[order], places[order], neighborhood.descending(scores[order]), found.likeness[order])


def by_palette(collection: Collection, palette: Palette, count: int) -> Ranking:
    found = collection.best(palette.match, count)
    return Ranking(found.contents, neighborhood.places(found.likeness), found.likeness, found.likeness)
