"""Rank a labeled folder by each query in turn. Only one ranking is in memory at a time."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from lookalike import arguments
from lookalike.arrays import Floats, Ints
from lookalike.errors import UsageError
from lookalike.evaluation import metrics
from lookalike.index import Index
from lookalike.labels import labels_of, listed_in
from lookalike.pictures.read import PathLike
from lookalike.progress import OnProgress, Progress, unwatched
from lookalike.store.filters import FilterOptions
from lookalike.store.selection import Selection, Where

_WORST, _SHOWN = 6, 8
Measures = dict[str, float | None]  # None where no query had anything to find


@dataclasses.dataclass
class Scores:
    queries: int
    with_query: Measures  # the query counts as a hit, as in both papers
    without_query: Measures


@dataclasses.dataclass
class Failure:
    query: Path
    label: str
    average_precision: float
    results: list[tuple[Path, bool]]  # and whether each is a hit


@dataclasses.dataclass
class Result:
    """One method's."""

    overall: Scores
    classes: dict[str, Scores]
    curve: list[float]  # precision at each of `metrics.RECALL_LEVELS`, without the query
    worst: list[Failure]


def evaluate(
    index: Index,
    folder: PathLike,
    methods: Sequence[str],
    *,
    cutoffs: Sequence[int] = (5, 10, 20),
    labels: PathLike | None = None,
    queries: PathLike | Sequence[PathLike] | None = None,
    per_class: int | None = None,
    seed: int = 0,
    progress: OnProgress = unwatched,
    among: Where = None,
    **filters: Unpack[FilterOptions],
) -> dict[str, Result]:
    """Score methods on an indexed folder. `queries` is a list of pictures, or a file that lists them.

    With `among`, or filters, only those of its pictures count.
    """
    root, cutoffs = (arguments.resolved(folder), [arguments.positive("a cut-off", cutoff) for cutoff in cutoffs])
    selection = Selection.of(root if among is None else among, **filters)
    files = index.files(selection)
    if outside := [file.path for file in files if not file.path.is_relative_to(root)]:
        raise UsageError(f"{outside[0]} is not in {root}, which gives the labels")
    if not files:
        raise UsageError(f"the index has no pictures in {root}; update it first")
    paths, whole = [file.path for file in files], [file.path for file in index.files(root)]
    label_of = dict(zip(whole, labels_of(whole, root, None if labels is None else Path(labels)), strict=True))
    names = [label_of.get(path) for path in paths]
    numbers = {name: number for number, name in enumerate(sorted(filter(None, set(names)), key=_natural))}
    classes = np.array([numbers[name] if name else -1 for name in names])
    chosen = _choose(paths, root, classes, queries, per_class, seed)

    results = {}
    for method in methods:
        tally = _Tally(paths, names, classes, cutoffs)
        for done, (query, order) in enumerate(
            zip(chosen, index.orders(selection, files, chosen, method), strict=True), 1
        ):
            tally.add(query, order)
            progress(Progress(f"Ranking by {method}", done, len(chosen)))
        results[method] = tally.result()
    return results


class _Tally:
    """What is kept of each query's ranking."""

    def __init__(self, paths: list[Path], names: list[str | None], classes: Ints, cutoffs: list[int]) -> None:
        self._paths, self._names, self._classes, self._cutoffs = paths, names, classes, cutoffs
        self._measures: dict[str, list[list[Floats]]] = {}  # by class and query, with and without it
        self._curves: list[Floats] = []
        self._worst: list[Failure] = []

    def add(self, query: int, order: Ints) -> None:
        label, others = self._names[query] or "", order[order != query]
        hits, other_hits = (self._classes[ranking] == self._classes[query] for ranking in (order, others))
        counted, left_out = metrics.measures(hits, self._cutoffs), metrics.measures(other_hits, self._cutoffs)
        self._measures.setdefault(label, []).append([counted, left_out])
        self._curves.append(metrics.precision_curve(other_hits))
        if other_hits.any():
            shown = [(self._paths[one], self._names[one] == label) for one in others[:_SHOWN]]
            failures = [*self._worst, Failure(self._paths[query], label, float(left_out[-1]), shown)]
            self._worst = sorted(failures, key=lambda failure: failure.average_precision)[:_WORST]

    def result(self) -> Result:
        tables = {label: np.array(self._measures[label]) for label in sorted(self._measures, key=_natural)}
        return Result(
            _scores(np.concatenate(list(tables.values())), self._cutoffs),
            {label: _scores(table, self._cutoffs) for label, table in tables.items()},
            [precision or 0.0 for precision in _means(np.array(self._curves))],
            self._worst,
        )


def _choose(
    paths: list[Path],
    root: Path,
    classes: Ints,
    queries: PathLike | Sequence[PathLike] | None,
    per_class: int | None,
    seed: int,
) -> Ints:
    if queries is None:
        chosen = np.flatnonzero(classes >= 0)
    elif isinstance(queries, list | tuple):
        position_of = {path: position for position, path in enumerate(paths)}
        if strangers := [query for query in queries if root / query not in position_of]:
            raise UsageError(f"the query {strangers[0]} is not a picture in {root}")
        chosen = np.array([position_of[root / query] for query in queries], int)
    else:
        chosen = np.array(listed_in(Path(str(queries)), paths, root), int)
    if not len(chosen) or (classes[chosen] < 0).any():
        raise UsageError("every query needs a label, and there must be at least one")
    if per_class is None:
        return chosen
    if seed < 0:
        raise UsageError(f"the seed must be 0 or more, not {seed}")
    shuffled, count = (np.random.default_rng(seed).permutation(chosen), arguments.positive("per-class", per_class))
    return np.sort(np.concatenate([shuffled[classes[shuffled] == one][:count] for one in np.unique(classes[chosen])]))


def _scores(table: Floats, cutoffs: Sequence[int]) -> Scores:
    counted, left_out = (
        dict(zip(metrics.measure_names(cutoffs), _means(table[:, side]), strict=True)) for side in (0, 1)
    )
    return Scores(len(table), counted, left_out)


def _means(rows: Floats) -> list[float | None]:
    usable = rows[~np.isnan(rows[:, 0])]
    return list(usable.mean(axis=0).tolist()) if len(usable) else [None] * rows.shape[1]


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
