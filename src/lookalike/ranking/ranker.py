"""From a query's terms to an ordered, scored list of contents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lookalike.arrays import Codes, Floats, Ints
from lookalike.methods.base import Describer, Method
from lookalike.ranking import neighborhood
from lookalike.ranking.matrix import SignatureMatrix
from lookalike.ranking.query import Probe


class Ranking(NamedTuple):
    """At least as many contents as were asked for, best first."""

    contents: Ints
    places: Ints  # equal for a tie
    scores: Floats
    raw: Floats


def rank(matrix: SignatureMatrix, method: Describer, probes: Sequence[Probe], count: int, *, exact: bool) -> Ranking:
    # Neighborhoods spread from pictures, and a text is far from all of them.
    are_pictures = all(probe.signature is not None for probe in probes)
    reranker = method if isinstance(method, Method) and method.reranks and are_pictures else None
    count = max(count, neighborhood.POOL if reranker else 0)
    weights = np.array([probe.weight for probe in probes])

    def combined(rows: Codes) -> Floats:
        return np.asarray(
            sum(
                weight * probe.score(probe.likeness(rows), math.inf)
                for weight, probe in zip(weights, probes, strict=True)
            )
        )

    if len(probes) == 1:
        # The best matches of an outside picture, or of a text, are scattered over many clusters.
        is_inside = not exact and probes[0].content in matrix
        found = matrix.best(probes[0].likeness, count, probes[0].signature if is_inside else None)
        scores = probes[0].score(found.likeness, found.lowest)
    else:
        found = matrix.best(combined, count)
        scores = found.likeness.clip(0, 1)
    if not (reranker and len(scores)):
        return Ranking(found.contents, neighborhood.places(found.likeness), scores, found.likeness)
    examples = np.array([probe.signature for probe in probes])
    places = neighborhood.rerank(reranker, examples, weights, found.codes, found.likeness)
    order = np.argsort(places, kind="stable")
    return Ranking(found.contents[order], places[order], neighborhood.descending(scores[order]), found.likeness[order])
