"""Bring the catalogue up to date: survey, recognize, describe."""

import contextlib
import dataclasses
import itertools
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lookalike.arrays import Ints
from lookalike.indexing.pipeline import Results, read_all
from lookalike.indexing.reader import Reader
from lookalike.indexing.survey import Survey
from lookalike.indexing.workers import Workers
from lookalike.methods.base import Describer
from lookalike.pictures.walk import as_directory, is_excluded
from lookalike.store.catalogue import Catalogue
from lookalike.store.ledger import Ledger
from lookalike.store.records import Folders, Job, Outcome, Skipped, State

_COMMIT_SECONDS = 1.0


class Progress(NamedTuple):
    stage: str
    done: int
    total: int | None


OnProgress = Callable[[Progress], None]


@dataclasses.dataclass
class Report:
    """What an update did."""

    added: int = 0
    changed: int = 0
    moved: int = 0
    removed: int = 0
    decoded: int = 0  # files that had to be decoded
    skipped: list[Skipped] = dataclasses.field(default_factory=list)  # now or earlier


class Indexer:
    """One run of indexing, for these describers."""

    def __init__(
        self, catalogue: Catalogue, describers: Sequence[Describer], workers: Workers, progress: OnProgress
    ) -> None:
        self._catalogue = catalogue
        self._ledger = Ledger(catalogue.database)
        self._describers = list({describer.key: describer for describer in describers}.values())
        self._workers = workers
        self._progress = progress
        self._report = Report()
        self._vanished: Counter[int] = Counter()

    def update(self, folders: Folders, excludes: Sequence[str] | None) -> Report:
        """Without `excludes`, each folder keeps the patterns that it had."""
        known = self._catalogue.roots()
        for folder in folders:
            patterns = None if excludes is None else _with_real_paths(excludes, folder)
            is_new = folder not in known and not (_inside(folder, known) and self._catalogue.knows(folder))
            if is_new or (patterns is not None and patterns != known.get(folder)):
                self._ledger.set_root(folder, patterns or [])
        roots, excluded = self._catalogue.roots(), self._catalogue.exclusion()
        # A folder inside another is walked too, in case it is hidden. If it is gone, the outer walk says so.
        inner = (one for one in {*folders, *roots} if _inside(one, folders) and one.is_dir())
        starts = [one for one in folders if not _inside(one, folders)]
        starts += [one for one in inner if not is_excluded(one, excluded, starts)]

        survey = Survey(self._ledger, tuple(starts))
        own_directory = as_directory(self._catalogue.database.directory)
        survey.run(excluded, own_directory, lambda files: self._progress(Progress("Looking", files, None)))
        self._vanished, self._report.added = survey.vanished, survey.returned
        with self._running():
            self._recognize(folders)
            self._describe(self._ledger.waiting(folders), self._ledger.count_waiting(folders), folders)
        self._report.removed = self._vanished.total()
        self._report.skipped = self._catalogue.skipped(folders)
        return self._report

    def complete(self, folders: Folders) -> None:
        """Describe the indexed pictures that lack a signature."""
        with self._running():
            self._describe([], 0, folders)

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
            self._workers.stop(at_once=False)
        finally:
            self._workers.stop()

    def _recognize(self, folders: Folders) -> None:
        """Settle moved, copied and touched files by their stamp or their digest, with no decoding."""
        if not self._ledger.count_waiting(folders, familiar=True):
            return
        if digests := self._ledger.missing_digests():
            moved = (job for job in self._ledger.waiting(folders, familiar=True) if job.stamp in digests)
            self._store(([(job, Outcome(State.INDEXED, digest=digests[job.stamp]))] for job in moved), [])
        total = self._ledger.count_waiting(folders, familiar=True)
        self._read("Recognizing", self._ledger.waiting(folders, familiar=True), total, [])

    def _describe(self, waiting: Iterable[Job], count: int, folders: Folders) -> None:
        contents = self._catalogue.contents(folders)
        lacking: dict[Describer, Ints] = {one: self._catalogue.lacking(one.key, contents) for one in self._describers}
        incomplete = np.unique(np.concatenate(list(lacking.values())))
        describers = [one for one in self._describers if count or len(lacking[one])]
        for describer in describers:
            describer.prepare()
        jobs = itertools.chain(waiting, self._ledger.holders(incomplete, folders))
        self._read("Describing", jobs, count + len(incomplete), describers)

    def _read(self, stage: str, jobs: Iterable[Job], total: int, describers: Sequence[Describer]) -> None:
        def with_progress(batches: Iterable[Results]) -> Iterator[Results]:
            done = 0
            self._progress(Progress(stage, done, total))
            for batch in batches:
                yield batch
                done += len(batch)
                self._progress(Progress(stage, done, max(done, total)))

        if total:
            keys = [describer.key for describer in describers]
            self._store(with_progress(read_all(jobs, total, Reader(describers, keys), self._workers)), keys)

    def _store(self, batches: Iterable[Results], keys: Sequence[str]) -> None:
        """Commit about once a second, and once more on the way out, so an interruption loses little."""
        results: Results = []
        committed = time.monotonic()
        try:
            for batch in batches:
                results += batch
                if time.monotonic() - committed > _COMMIT_SECONDS or len(results) > 20_000:
                    ready, results = results, []
                    self._commit(ready, keys)
                    committed = time.monotonic()
        finally:
            if results:
                self._commit(results, keys)

    def _commit(self, results: Results, keys: Sequence[str]) -> None:
        for (job, outcome), content in zip(results, self._ledger.record(results, keys), strict=True):
            self._report.decoded += outcome.facts is not None
            if content is None or content == job.content:
                continue
            if job.content is not None:
                self._report.changed += 1
            elif self._vanished[content]:
                self._vanished[content] -= 1
                self._report.moved += 1
            else:
                self._report.added += 1


def _with_real_paths(patterns: Sequence[str], folder: Path) -> list[str]:
    """A pattern that is also a path into the folder, such as `../photos/raw`, means that path too."""
    paths = (Path(os.path.realpath(os.path.expanduser(pattern))) for pattern in patterns if os.sep in pattern.strip())
    real = [str(path) for path in paths if folder in path.parents]
    return list(dict.fromkeys([*filter(None, patterns), *real]))


def _inside(folder: Path, others: Iterable[Path]) -> bool:
    return any(other in folder.parents for other in others)
