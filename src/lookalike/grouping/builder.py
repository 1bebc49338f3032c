"""Bring the stored graph up to date for a selection: propose pairs, and have those without a verdict tested."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

import numpy as np

from lookalike.grouping import verdicts
from lookalike.grouping.candidates import ContentPair, close_fingerprints, likely_same, stacked
from lookalike.grouping.edits import EditSearch
from lookalike.grouping.graph import LEVELS, Graph, Level, connected, neighbors_in
from lookalike.grouping.neighbors import nearest_pairs
from lookalike.grouping.verifier import PairVerifier
from lookalike.grouping.videos import repeated_videos
from lookalike.indexing.workers import Workers
from lookalike.methods import get_method
from lookalike.methods.base import Describer
from lookalike.methods.fingerprint import Fingerprint
from lookalike.methods.keypoints import Keypoints
from lookalike.pictures.recorded import lacking
from lookalike.progress import OnProgress, Progress
from lookalike.ranking.cache import SearchCache
from lookalike.store.graph import PairRow
from lookalike.store.records import File
from lookalike.store.selection import SelectedFiles

_BY_LOOK, _FARTHEST_LOOK = 6, 1.1  # nearest others by `blend`, and a cosine of 0.4
_BURST_SECONDS = 10


def describers_for(level: Level) -> list[Describer]:
    """The signatures that the selected pictures must have first."""
    return [Fingerprint(), Keypoints(), get_method("blend")][: max(1, LEVELS.index(level))]


@dataclasses.dataclass
class GraphBuilder:
    cache: SearchCache
    selected: SelectedFiles
    workers: Workers
    progress: OnProgress
    side_of: Callable[[File], bool] | None = None  # if only edits from one side to the other are wanted

    def __post_init__(self) -> None:
        self._verifier = PairVerifier(self.selected, self.workers, self.progress)

    def graph(self, level: Level, min_score: float = 0) -> Graph:
        rows: list[PairRow] = []
        try:
            if level != "exact":
                rows += self._same()
            if level in ("edited", "similar"):
                rows += EditSearch(self.cache, self._verifier, self.side_of).pairs(known=rows)
            if level == "similar":
                rows += self._similar(known=rows)
            rows = [row for row in rows if row.sameness and row.score >= min_score]
            paired = {content for row in rows for content in row[:2]}
            self._verifier.inspect(
                paired if level == "similar" else {one for row in rows if row.test == "same" for one in row[:2]}
            )
            self.workers.stop(at_once=False)
        finally:
            self.workers.stop()
        files = self._verifier.present([*paired, *self.selected.repeated_contents().tolist()])
        return Graph(files | repeated_videos(self.selected, self.progress), rows, self._verifier.inspections)

    def _same(self) -> list[PairRow]:
        self.progress(Progress("Sifting", 0, None))
        near = neighbors_in(close_fingerprints(*stacked(self.cache.matrix(Fingerprint(), self.selected).rows())))
        self.progress(Progress("Sifting", 1, 1))
        self._verifier.inspect(near)
        files, rows = self._verifier.present(near), self._verifier.stored.pairs("same", self.selected.contents)
        crowds = ([files[one][0] for one in crowd if one in files] for crowd in connected(near))
        likely = [pair for crowd in crowds for pair in sorted(likely_same(crowd, self._verifier.inspections))]
        tested = {row[:2] for row in rows}
        untested = [pair for pair in likely if pair not in tested]
        # Two copies of one original need no comparing with each other, so each first meets its likeliest source.
        sources = _with_likeliest_sources(likely, files)
        rows += self._verifier.compare([pair for pair in untested if pair in sources])
        proven = _sources_of(Graph(files, rows, self._verifier.inspections))
        return rows + self._verifier.compare(
            [(a, b) for a, b in untested if (a, b) not in sources and proven[a].isdisjoint(proven[b])]
        )

    def _similar(self, known: list[PairRow]) -> list[PairRow]:
        blend = get_method("blend")
        contents, codes = stacked(self.cache.matrix(blend, self.selected).rows())
        near = (
            nearest_pairs(codes, _BY_LOOK, _FARTHEST_LOOK, blend.coordinates) if len(codes) else np.empty((0, 2), int)
        )
        rows = self._verifier.stored.pairs("similar", self.selected.contents)
        settled = {row[:2] for row in rows} | {row.pair for row in known if row.sameness}
        untested = {*map(tuple, np.sort(contents[near]).tolist()), *self._taken_in_turn()} - settled
        files = self._verifier.present({content for pair in untested for content in pair})
        pairs = {
            pair: _are_a_burst(*(files[one][0].taken for one in pair)) for pair in untested if files.keys() >= set(pair)
        }
        return rows + self._verifier.align("Aligning", verdicts.similarity, pairs)

    def _taken_in_turn(self) -> Iterator[ContentPair]:
        """Each picture with the next, if that follows at once. A blurred frame may not look like its neighbors."""
        times = self.selected.times_taken()
        for (time, content), (next_time, next_content) in itertools.pairwise(times):
            if _are_a_burst(time, next_time):
                yield min(content, next_content), max(content, next_content)


def _with_likeliest_sources(pairs: Sequence[ContentPair], files: dict[int, list[File]]) -> set[ContentPair]:
    """Each content's pair with the largest file among its partners."""
    best: dict[int, tuple[int, ContentPair]] = {}
    for pair in pairs:
        small, large = sorted(pair, key=lambda content: files[content][0].size)
        best[small] = max(best.get(small, (0, pair)), (files[large][0].size, pair))
    return {pair for _, pair in best.values()}


def _sources_of(graph: Graph) -> dict[int, set[int]]:
    """For each content, the neighbors that hold its picture, its metadata and its payloads."""

    def holds(source: int, copy: int) -> bool:
        ours, theirs = graph.inspections[source], graph.inspections[copy]
        has_all = not lacking(theirs.recorded, ours.recorded) and theirs.payloads.keys() <= ours.payloads.keys()
        return has_all and graph.verdict(source, copy).first_holds_second

    return {
        copy: {one for one in graph.neighbors(copy) if one in graph.inspections and holds(one, copy)}
        for copy in graph.files
        if copy in graph.inspections
    }


def _are_a_burst(first: str | None, second: str | None) -> bool:
    if first and second and ":" in first and ":" in second:
        with contextlib.suppress(ValueError):  # a day that the month does not have
            return (
                abs((datetime.fromisoformat(first) - datetime.fromisoformat(second)).total_seconds()) <= _BURST_SECONDS
            )
    return False
