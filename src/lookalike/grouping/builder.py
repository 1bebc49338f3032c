"""Bring the stored graph up to date for a selection: propose pairs, and have those without a verdict tested."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

import numpy as np

from lookalike.grouping import verdicts
from lookalike.grouping.candidates import ContentPair, close_fingerprints, likely_same, stacked
from lookalike.grouping.edits import edited_pairs
from lookalike.grouping.graph import LEVELS, Graph, Level, connected
from lookalike.grouping.neighbors import nearest_pairs
from lookalike.grouping.videos import repeated_videos
from lookalike.indexing.tasks import results_of
from lookalike.indexing.workers import Workers
from lookalike.matching.inspection import Inspection
from lookalike.methods import get_method
from lookalike.methods.base import Describer
from lookalike.methods.fingerprint import Fingerprint
from lookalike.methods.keypoints import Keypoints
from lookalike.pictures import decode
from lookalike.pictures.opening import HUGE_PIXELS
from lookalike.pictures.recorded import lacking
from lookalike.progress import OnProgress, Progress
from lookalike.ranking.cache import SearchCache
from lookalike.store.graph import PairRow, StoredGraph
from lookalike.store.records import File, as_on_disk
from lookalike.store.selection import SelectedFiles

VERSION = 1  # raise it whenever a verdict or an inspection would come out differently
_ITEMS_A_TASK = 6
_PIXELS_WORTH_WORKERS = 6_000_000  # fewer are done sooner than workers start
_PIXELS_OF_OVERHEAD = 100_000  # even a tiny picture takes as long as this many
_BY_LOOK, _FARTHEST_LOOK = 6, 1.1  # nearest others by `blend`, and a cosine of 0.4
_BURST_SECONDS = 10

_Item = TypeVar("_Item")
_Row = TypeVar("_Row")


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
        self._stored = StoredGraph(self.selected.catalogue.database, f"{VERSION}.{decode.VERSION} {Keypoints().key}")
        self._files: dict[int, list[File]] = {}
        self._inspections: dict[int, Inspection] = {}

    def graph(self, level: Level, min_score: float = 0) -> Graph:
        rows: list[PairRow] = []
        try:
            if level != "exact":
                rows += self._same()
            if level in ("edited", "similar"):
                rows += edited_pairs(self.cache, self.selected, self._stored, self.side_of, self.progress)
            if level == "similar":
                rows += self._similar(known=rows)
            rows = [row for row in rows if row.sameness and row.score >= min_score]
            paired = {content for row in rows for content in row[:2]}
            self._inspect(
                paired if level == "similar" else {one for row in rows if row.test == "same" for one in row[:2]}
            )
            self.workers.stop(at_once=False)
        finally:
            self.workers.stop()
        files = self._present([*paired, *self.selected.repeated_contents().tolist()])
        return Graph(files | repeated_videos(self.selected, self.progress), rows, self._inspections)

    def _same(self) -> list[PairRow]:
        self.progress(Progress("Sifting", 0, None))
        near: dict[int, list[int]] = {}
        for first, second in close_fingerprints(*stacked(self.cache.matrix(Fingerprint(), self.selected).rows())):
            near.setdefault(first, []).append(second)
            near.setdefault(second, []).append(first)
        self.progress(Progress("Sifting", 1, 1))
        self._inspect(near)
        files, rows = self._present(near), self._stored.pairs("same", self.selected.contents)
        crowds = ([files[one][0] for one in crowd if one in files] for crowd in connected(near))
        likely = [pair for crowd in crowds for pair in sorted(likely_same(crowd, self._inspections))]
        tested = {row[:2] for row in rows}
        untested = [pair for pair in likely if pair not in tested]
        # Two copies of one original need no comparing with each other, so each first meets its likeliest source.
        sources = _with_likeliest_sources(likely, files)
        rows += self._compare([pair for pair in untested if pair in sources])
        proven = _sources_of(Graph(files, rows, self._inspections))
        return rows + self._compare(
            [(a, b) for a, b in untested if (a, b) not in sources and proven[a].isdisjoint(proven[b])]
        )

    def _compare(self, pairs: Sequence[ContentPair]) -> list[PairRow]:
        files = [(self._files[first][0], self._files[second][0]) for first, second in pairs]
        return self._run("Comparing", verdicts.sameness, {both: both for both in files}, self._stored.add_pairs)

    def _similar(self, known: list[PairRow]) -> list[PairRow]:
        blend = get_method("blend")
        contents, codes = stacked(self.cache.matrix(blend, self.selected).rows())
        near = (
            nearest_pairs(blend.coordinates(codes), _BY_LOOK, _FARTHEST_LOOK) if len(codes) else np.empty((0, 2), int)
        )
        rows = self._stored.pairs("similar", self.selected.contents)
        settled = {row[:2] for row in rows} | {row[:2] for row in known if row.sameness}
        untested = sorted({*map(tuple, np.sort(contents[near]).tolist()), *self._taken_in_turn()} - settled)
        files = self._present({content for pair in untested for content in pair})
        keypoints = self.selected.catalogue.signatures(Keypoints().key, files)
        shots = [
            verdicts.ShotPair(
                both, (keypoints.get(a, b""), keypoints.get(b, b"")), _are_a_burst(*(one.taken for one in both))
            )
            for a, b in untested
            if a in files and b in files and (both := (files[a][0], files[b][0]))
        ]
        return rows + self._run(
            "Aligning", verdicts.similarity, {shot: shot.files for shot in shots}, self._stored.add_pairs
        )

    def _taken_in_turn(self) -> Iterator[ContentPair]:
        """Each picture with the next, if that follows at once. A blurred frame may not look like its neighbors."""
        times = self.selected.times_taken()
        for (time, content), (next_time, next_content) in itertools.pairwise(times):
            if _are_a_burst(time, next_time):
                yield min(content, next_content), max(content, next_content)

    def _inspect(self, contents: Iterable[int]) -> None:
        wanted = [content for content in contents if content not in self._inspections]
        found = self._stored.inspections(wanted)
        files = [files[0] for files in self._present([one for one in wanted if one not in found]).values()]
        new = self._run(
            "Inspecting", verdicts.inspections, {file: [file] for file in files}, self._stored.add_inspections
        )
        found |= {content: (sketches, findings) for content, sketches, findings in new}
        self._inspections |= {content: Inspection.unpacked(*packed) for content, packed in found.items()}

    def _run(
        self,
        stage: str,
        task: Callable[[Sequence[_Item]], list[_Row]],
        items: Mapping[_Item, Sequence[File]],
        store: Callable[[list[_Row]], None],
    ) -> list[_Row]:
        """Each item comes with the files that it reads. Rows are stored as they come, so a stopped run goes on."""
        pixels = {item: [file.width * file.height for file in files] for item, files in items.items()}
        huge = [[item] for item in items if max(pixels[item]) > HUGE_PIXELS]  # one at a time, to bound the memory
        ordinary = [item for item in items if max(pixels[item]) <= HUGE_PIXELS]
        tasks = [ordinary[at : at + _ITEMS_A_TASK] for at in range(0, len(ordinary), _ITEMS_A_TASK)]
        work = sum(sum(pixels[item]) + _PIXELS_OF_OVERHEAD for item in ordinary)
        is_small = self.workers.are_ours and work < _PIXELS_WORTH_WORKERS
        results, rows = map(task, tasks) if is_small else results_of(task, tasks, self.workers), list[_Row]()
        for found in itertools.chain(results, map(task, huge)):
            store(found)
            rows += found
            self.progress(Progress(stage, len(rows), len(items)))
        if len(rows) < len(items):  # some files have gone
            self.progress(Progress(stage, len(items), len(items)))
        return rows

    def _present(self, contents: Iterable[int]) -> dict[int, list[File]]:
        """The files of each, as far as they are still on the disk."""
        contents = list(contents)
        for content, files in self.selected.paths_with(one for one in contents if one not in self._files).items():
            self._files[content] = as_on_disk(files)
        return {content: self._files[content] for content in contents if self._files.get(content)}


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
