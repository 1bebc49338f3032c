"""A search, from the user's pictures to matching files."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lookalike.arrays import Codes, Floats, Ints
from lookalike.methods.base import Method
from lookalike.methods.palette import ColorShares, Palette
from lookalike.pictures.read import Region, Source, read_picture
from lookalike.ranking import ranker
from lookalike.ranking.library import Library
from lookalike.store.records import File, Folders

Signatures = Iterator[tuple[list[Path], Floats]]


@dataclasses.dataclass(frozen=True)
class Match:
    path: Path
    score: float  # from 0 to 1; higher is closer
    raw: float  # the method's own measure for this pair, such as the first paper's sum
    file: File = dataclasses.field(repr=False, compare=False)


class Limits(NamedTuple):
    """Which results are wanted."""

    folders: Folders
    top: int
    min_score: float


class OwnFiles:
    """The files that some queries came from, by whichever path they are met again."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._statuses = [os.stat(path) for path in map(path_of, sources) if path]
        self._sizes = {status.st_size for status in self._statuses}

    def __contains__(self, file: File) -> bool:
        try:
            return file.size in self._sizes and any(os.path.samestat(os.stat(file.path), one) for one in self._statuses)
        except OSError:
            return False


def by_examples(
    library: Library,
    method: Method,
    like: Sequence[Source],
    unlike: Sequence[Source],
    limits: Limits,
    *,
    region: Region | None,
    include_self: bool,
    exact: bool,
) -> list[Match]:
    """`region` is a part of the first example."""
    wanted = [_signature(library, method, one, region if at == 0 else None) for at, one in enumerate(like)]
    unwanted = [_signature(library, method, one, None) for one in unlike]
    left_out = [*unlike] if include_self else [*unlike, *like]
    collection = library.collection(method, limits.folders)
    ranking = ranker.by_examples(collection, method, wanted, unwanted, limits.top + len(left_out), exact)
    return _matches(library, ranking, limits, left_out)


def by_palette(library: Library, palette: Palette, limits: Limits) -> list[Match]:
    ranking = ranker.by_palette(library.collection(ColorShares(), limits.folders), palette, limits.top)
    return _matches(library, ranking, limits, [])


def orders(library: Library, method: Method, folders: Folders, files: Sequence[File], queries: Ints) -> Iterator[Ints]:
    """For each query, a position in `files`, all their positions in the order that a search gives."""
    collection = library.collection(method, folders)
    by_digest = np.array(sorted(range(len(files)), key=lambda at: files[at].digest))
    contents = np.array([file.content for file in files])[by_digest]
    for query in queries:
        signature = _signature(library, method, files[query].path, None)
        ranking = ranker.by_examples(collection, method, [signature], [], collection.size, exact=True)
        place_of = np.full(max(contents.max(), ranking.contents.max()) + 1, collection.size)
        place_of[ranking.contents] = ranking.places
        yield by_digest[np.argsort(place_of[contents], kind="stable")]


def signatures(library: Library, method: Method, folders: Folders) -> Signatures:
    for contents, codes in library.collection(method, folders).rows():
        holders = library.catalogue.files_with(contents, folders)
        held = [(row, file.path) for row, content in enumerate(contents.tolist()) for file in holders.get(content, ())]
        yield [path for _, path in held], method.unpack(codes[[row for row, _ in held]])


def path_of(source: Source) -> Path | None:
    return Path(os.path.abspath(os.path.expanduser(source))) if isinstance(source, str | os.PathLike) else None


def _signature(library: Library, method: Method, source: Source, region: Region | None) -> Codes:
    """An indexed, unchanged file need not be decoded."""
    path = path_of(source)
    file = library.catalogue.file_at(path) if path and not region else None
    if file and file.identity_now() and (stored := library.catalogue.signatures(method.key, [file.content])):
        return np.frombuffer(stored[file.content], np.uint8)
    return method.pack(method.describe(read_picture(source, method.side, region)))


def _matches(library: Library, ranking: ranker.Ranking, limits: Limits, left_out: Sequence[Source]) -> list[Match]:
    last_place = ranking.places[: limits.top + len(left_out)][-1:]
    chosen = np.flatnonzero((ranking.places <= last_place) & (ranking.scores >= limits.min_score))
    holders, own = library.catalogue.files_with(ranking.contents[chosen], limits.folders), OwnFiles(left_out)
    found = [
        (place, file.digest, Match(file.path, score, raw, file))
        for content, place, score, raw in zip(*(column[chosen].tolist() for column in ranking), strict=True)
        for file in holders.get(content, ())
        if file not in own
    ]
    # A tie goes by content, so that names play no part.
    return [match for *_, match in sorted(found, key=lambda entry: entry[:2])[: limits.top]]
