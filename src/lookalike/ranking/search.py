"""A search, from a query to matching files."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from lookalike.arrays import Floats, Ints
from lookalike.methods.base import Method
from lookalike.pictures.gallery import Pictured
from lookalike.ranking.matrix import SignatureMatrix
from lookalike.ranking.query import Example, Query
from lookalike.ranking.ranker import rank
from lookalike.store.records import File
from lookalike.store.selection import SelectedFiles

Signatures = Iterator[tuple[list[Path], Floats]]


@dataclasses.dataclass(frozen=True)
class Match(Pictured):
    """A file that a search found."""

    path: Path
    score: float  # from 0 to 1; higher is closer
    raw: float  # the method's own measure for this pair, such as the first paper's sum
    file: File = dataclasses.field(repr=False, compare=False)

    def tiles(self) -> Iterable[tuple[Path, str]]:
        yield self.path, f"{self.score:.2f}"


def matches(query: Query, matrix: SignatureMatrix, selected: SelectedFiles) -> list[Match]:
    probes, own = [term.probe(query.method, selected.catalogue) for term in query.terms], query.own_files()
    count = (query.top or matrix.size) + len(own)
    ranking = rank(matrix, query.method, probes, count, exact=query.exact)
    chosen = np.flatnonzero((ranking.places <= ranking.places[:count][-1:]) & (ranking.scores >= query.min_score))
    holders = selected.files_with(ranking.contents[chosen])
    found = [
        (place, file.digest, Match(file.path, score, raw, file))
        for content, place, score, raw in zip(*(column[chosen].tolist() for column in ranking), strict=True)
        for file in holders.get(content, ())
        if file not in own
    ]
    # A tie goes by content, so that names play no part.
    return [match for *_, match in sorted(found, key=lambda entry: entry[:2])[: query.top]]


def orders(
    method: Method, matrix: SignatureMatrix, selected: SelectedFiles, files: Sequence[File], queries: Ints
) -> Iterator[Ints]:
    """For each query, a position in `files`, all their positions in the order that a search gives."""
    by_digest = np.array(sorted(range(len(files)), key=lambda at: files[at].digest))
    contents = np.array([file.content for file in files])[by_digest]
    for query in queries:
        probe = Example(files[query].path).probe(method, selected.catalogue)
        ranking = rank(matrix, method, [probe], matrix.size, exact=True)
        place_of = np.full(max(contents.max(), ranking.contents.max()) + 1, matrix.size)
        place_of[ranking.contents] = ranking.places
        yield by_digest[np.argsort(place_of[contents], kind="stable")]


def signatures(method: Method, matrix: SignatureMatrix, selected: SelectedFiles) -> Signatures:
    for contents, codes in matrix.rows():
        holders = selected.files_with(contents)
        held = [(row, file.path) for row, content in enumerate(contents.tolist()) for file in holders.get(content, ())]
        yield [path for _, path in held], method.unpack(codes[[row for row, _ in held]])
