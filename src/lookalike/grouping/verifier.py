"""Have the workers read files and test pairs, and store what they find."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from lookalike.arrays import blocks_of
from lookalike.grouping import verdicts
from lookalike.grouping.candidates import ContentPair
from lookalike.indexing.tasks import results_of
from lookalike.indexing.workers import Workers
from lookalike.matching.inspection import Inspection
from lookalike.methods.keypoints import Keypoints
from lookalike.pictures import decode
from lookalike.pictures.opening import HUGE_PIXELS
from lookalike.progress import OnProgress, Progress
from lookalike.store.graph import PairRow, StoredGraph
from lookalike.store.records import File, as_on_disk
from lookalike.store.selection import SelectedFiles

VERSION = 2  # raise it whenever a verdict or an inspection would come out differently
_ITEMS_A_TASK = 6
_PIXELS_WORTH_WORKERS = 6_000_000  # fewer are done sooner than workers start
_PIXELS_OF_OVERHEAD = 100_000  # even a tiny picture takes as long as this many

_Item = TypeVar("_Item")
_Row = TypeVar("_Row")


@dataclasses.dataclass
class PairVerifier:
    selected: SelectedFiles
    workers: Workers
    progress: OnProgress

    def __post_init__(self) -> None:
        self.stored = StoredGraph(self.selected.catalogue.database, f"{VERSION}.{decode.VERSION} {Keypoints().key}")
        self.inspections: dict[int, Inspection] = {}
        self._files: dict[int, list[File]] = {}

    def compare(self, pairs: Sequence[ContentPair]) -> list[PairRow]:
        """At the level `same`."""
        files = [(self._files[first][0], self._files[second][0]) for first, second in pairs]
        return self._run("Comparing", verdicts.sameness, {both: both for both in files}, self.stored.add_pairs)

    def align(
        self,
        stage: str,
        test: Callable[[Sequence[verdicts.Candidate]], list[PairRow]],
        pairs: Mapping[ContentPair, bool],
    ) -> list[PairRow]:
        """By a test that starts from the keypoints. Each pair comes with whether it is a likely one."""
        files = self.present({content for pair in pairs for content in pair})
        points = self.selected.catalogue.signatures(Keypoints().key, files)
        candidates = [
            verdicts.Candidate((files[a][0], files[b][0]), (points.get(a, b""), points.get(b, b"")), pairs[a, b])
            for a, b in sorted(pairs)
            if a in files and b in files
        ]
        return self._run(stage, test, {one: one.files for one in candidates}, self.stored.add_pairs)

    def inspect(self, contents: Iterable[int]) -> None:
        wanted = [content for content in contents if content not in self.inspections]
        found = self.stored.inspections(wanted)
        files = [files[0] for files in self.present([one for one in wanted if one not in found]).values()]
        new = self._run(
            "Inspecting", verdicts.inspections, {file: [file] for file in files}, self.stored.add_inspections
        )
        found |= {content: (sketches, findings) for content, sketches, findings in new}
        self.inspections |= {content: Inspection.unpacked(*packed) for content, packed in found.items()}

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
        tasks = [ordinary[block] for block in blocks_of(len(ordinary), _ITEMS_A_TASK)]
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

    def present(self, contents: Iterable[int]) -> dict[int, list[File]]:
        """The files of each, as far as they are still on the disk."""
        contents = list(contents)
        for content, files in self.selected.paths_with(one for one in contents if one not in self._files).items():
            self._files[content] = as_on_disk(files)
        return {content: self._files[content] for content in contents if self._files.get(content)}
