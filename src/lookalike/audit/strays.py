"""Findings about what a picture shows: another class's subject, or none that the set has.

Each picture is compared with the mean of every class, and with its nearest neighbors, since a class may hold several
kinds of thing. The limits were set on every second class of Caltech's `objects`, with planted faults.
"""

from collections.abc import Iterator

import numpy as np

from lookalike.arrays import Codes, Floats, Ints, blocks_of
from lookalike.audit.data_set import DataSet
from lookalike.audit.finding import Finding
from lookalike.grouping.neighbors import nearest
from lookalike.methods.base import Method

_NEIGHBORS = 10
_AXES = 96  # of a large set, on which its neighbors are sought
_FEWEST = 4  # pictures, for a class to be judged
_LEAST_FIT = 0.4  # of a class's usual cosine: 199 in 200 members have more, and strangers about 0
_LEAD, _LEAST_LEAD = 0.35, 0.05  # of another class, as a share of the lead that the right one usually has
_CLOSE, _COMPANY = 0.5, 3  # a cosine, and how many so close in its class make a kind of their own
_ROWS = 1024


def strays(data: DataSet, method: Method, contents: Ints, codes: Codes) -> Iterator[Finding]:
    row_of = {content: row for row, content in enumerate(contents.tolist())}
    files = [one for one in data.files if one.content in row_of and (one.path in data.label_of or not data.label_of)]
    if len(files) <= _NEIGHBORS:
        return
    codes, paths = codes[[row_of[file.content] for file in files]], [file.path for file in files]
    near, cosines = _neighbors(method, codes)
    if not data.label_of:
        fit = cosines[:, :5].mean(axis=1) / np.median(cosines[:, :5].mean(axis=1))
        for at in np.flatnonzero(fit < _LEAST_FIT):
            yield Finding(paths[at], "outlier", min(1, 1 - fit[at]), "unlike all the other pictures")
        return

    names, classes = np.unique([data.label_of[path] for path in paths], return_inverse=True)
    own, rival, rivals = _fits(method, codes, classes)
    members = np.split(np.argsort(classes, kind="stable"), np.bincount(classes).cumsum()[:-1])
    usual = np.array([np.median(own[rows]) for rows in members]).clip(0.05)
    typical = [rows[own[rows].argmax()] for rows in members]
    is_large = np.bincount(classes) >= _FEWEST
    is_fellow, is_rival = classes[near] == classes[:, None], classes[near] == rivals[:, None]
    is_mislabeled = (
        (rival - own > max(_LEAST_LEAD, _LEAD * np.median(own - rival)))
        & (rival > _LEAST_FIT * usual[rivals])
        & ((is_rival * cosines**4).sum(axis=1) > (is_fellow * cosines**4).sum(axis=1))
    )
    is_outlier = (own < _LEAST_FIT * usual[classes]) & ((is_fellow & (cosines > _CLOSE)).sum(axis=1) < _COMPANY)
    for at in np.flatnonzero((is_mislabeled | is_outlier) & is_large[classes]):
        label = names[classes[at]]
        if is_mislabeled[at]:
            score = 0.5 + min(1, (rival[at] - own[at]) / usual[rivals[at]]) / 2
            detail = f"labeled {label}, but looks like {names[rivals[at]]}"
            yield Finding(paths[at], "mislabeled", score, detail, paths[near[at, is_rival[at].argmax()]])
        else:
            score, detail = min(1, 1 - own[at] / usual[classes[at]]), f"unlike the others labeled {label}"
            yield Finding(paths[at], "outlier", score, detail, paths[typical[classes[at]]])


def _neighbors(method: Method, codes: Codes) -> tuple[Ints, Floats]:
    """Each picture's nearest others, the closest first, and their cosines."""
    candidates = np.concatenate([others for _, others in nearest(codes, 2 * _NEIGHBORS, method.unpack, _AXES)])
    near, cosines = [], []
    for block in blocks_of(len(codes), _ROWS):
        others = candidates[block]
        exact = np.einsum("ij,ikj->ik", method.unpack(codes[block]), method.unpack(codes[others]))
        exact[(others < 0) | (others == np.arange(len(codes))[block, None])] = 0
        best = np.argsort(-exact, axis=1)[:, :_NEIGHBORS]
        near.append(np.take_along_axis(others, best, axis=1))
        cosines.append(np.take_along_axis(exact, best, axis=1).clip(0))
    return np.concatenate(near), np.concatenate(cosines)


def _fits(method: Method, codes: Codes, classes: Ints) -> tuple[Floats, Floats, Ints]:
    """Each picture's cosine to the mean of the others in its class; that to the closest other class; and that class."""
    sums = np.zeros((classes.max() + 1, method.unpack(codes[0]).size), np.float32)
    for block in blocks_of(len(codes), _ROWS):
        np.add.at(sums, classes[block], method.unpack(codes[block]))
    means, parts = sums / np.linalg.norm(sums, axis=1, keepdims=True), []
    for block in blocks_of(len(codes), _ROWS):
        vectors = method.unpack(codes[block])
        rest, cosines = sums[classes[block]] - vectors, vectors @ means.T
        cosines[np.arange(len(vectors)), classes[block]] = -1
        own = (vectors * rest).sum(axis=1) / np.linalg.norm(rest, axis=1).clip(1e-3)
        parts.append((own, cosines.max(axis=1), cosines.argmax(axis=1)))
    own, rival, rivals = map(np.concatenate, zip(*parts, strict=True))
    return own, rival, rivals
