"""Bring the catalogue up to date: survey, recognize, describe."""

import contextlib
import dataclasses
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path

from lookalike.arrays import Ints, blocks_of
from lookalike.indexing import misread, pipeline
from lookalike.indexing.pipeline import Results, read_all
from lookalike.indexing.reader import Reader
from lookalike.indexing.survey import Survey
from lookalike.indexing.workers import Workers
from lookalike.methods.base import Describer
from lookalike.pictures.exclusions import Exclusions, with_real_paths
from lookalike.progress import OnProgress, Progress
from lookalike.store.catalogue import Catalogue
from lookalike.store.records import Job, Outcome, Skipped, State
from lookalike.store.selection import SelectedFiles, Selection
from lookalike.store.writer import CatalogueWriter

_COMMIT_SECONDS = 1.0
_PAGE = 2000
_WORTH_AN_EARLY_START = 500  # unread files; with these, the workers start up while the survey goes on

log = logging.getLogger(__name__)
_Commit = Callable[[Results, Sequence[str]], None]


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
        self._writer = CatalogueWriter(catalogue.database)
        self._describers = list({describer.key: describer for describer in describers}.values())
        self._workers = workers
        self._progress = progress
        self._report = Report()
        self._vanished: Counter[int] = Counter()

    def update(self, before: SelectedFiles, excludes: Sequence[str] | None, *, retry: bool) -> Report:
        """Without `excludes`, each folder keeps the patterns that it had."""
        with self._running():
            self._survey(before, excludes)
            everything = Selection(before.selection.paths)  # a filter cannot judge what is not indexed yet
            misread.read_again(self._catalogue, everything, self._progress)
            selected = SelectedFiles(self._catalogue, everything)
            if retry:
                self._writer.forget_problems(selected)
            self._recognize(selected)
            total = self._writer.count_waiting(selected)
            self._read("Describing", self._writer.waiting(selected), total, self._describers, self._commit)
            self._complete(selected, facts=False)
        self._report.removed = self._vanished.total()
        self._report.skipped = selected.skipped([describer.key for describer in self._describers])
        return self._report

    def complete(self, selected: SelectedFiles, *, facts: bool = False) -> None:
        """Describe the indexed pictures that lack a signature, or their facts. No file comes or goes by this."""
        with self._running():
            self._complete(selected, facts=facts)

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
            self._workers.stop(at_once=False)
        finally:
            self._workers.stop()

    def _survey(self, selected: SelectedFiles, excludes: Sequence[str] | None) -> None:
        known, survey = self._catalogue.roots(), Survey(self._catalogue)
        is_whole = selected.selection.paths is None
        folders, new_patterns = set(known if is_whole else selected.folders), {}
        for folder in folders:
            patterns = None if excludes is None else with_real_paths(excludes, folder)
            is_new = folder not in known and not (_inside(folder, known) and self._catalogue.knows(folder))
            if is_new or (patterns is not None and patterns != known.get(folder)):
                new_patterns[folder] = patterns or []
        self._writer.set_roots(new_patterns)
        exclusions = Exclusions(known | new_patterns)
        # A folder inside another is walked too, in case it is hidden. If it is gone, the outer walk says so.
        outer = {one for one in folders if not _inside(one, folders)}
        inner = {one for one in {*folders, *known} if _inside(one, folders) and one.is_dir()}
        starts = outer | {one for one in inner if not exclusions.hide(one, outer)}

        def seen(files: int) -> None:
            self._progress(Progress("Looking", files, None))
            if survey.unread >= _WORTH_AN_EARLY_START:
                self._workers.warm_up()

        survey.of_folders(starts, exclusions, seen)
        survey.of_files(survey.loose_files() if is_whole else selected.files)
        self._vanished, self._report.added = survey.vanished, survey.returned

    def _recognize(self, selected: SelectedFiles) -> None:
        """Settle moved, copied and touched files by their stamp or their digest, with no decoding."""
        if not self._writer.count_waiting(selected, familiar=True):
            return
        if digests := self._writer.missing_digests():
            moved = (job for job in self._writer.waiting(selected, familiar=True) if job.stamp in digests)
            _store(([(job, Outcome(State.INDEXED, digest=digests[job.stamp]))] for job in moved), [], self._commit)
        total = self._writer.count_waiting(selected, familiar=True)
        self._read("Recognizing", self._writer.waiting(selected, familiar=True), total, None, self._commit)

    def _complete(self, selected: SelectedFiles, *, facts: bool) -> None:
        incomplete, lacking = selected.incomplete([one.key for one in self._describers], facts=facts)
        describers = [one for one, count in zip(self._describers, lacking, strict=True) if count]
        self._read("Describing", _holders(incomplete, selected), len(incomplete), describers, self._commit_descriptions)

    def _read(
        self, stage: str, jobs: Iterable[Job], total: int, describers: Sequence[Describer] | None, commit: _Commit
    ) -> None:
        """With None for the describers, the files are only hashed."""

        def with_progress(batches: Iterable[Results]) -> Iterator[Results]:
            done = 0
            self._progress(Progress(stage, done, total))
            for batch in batches:
                yield batch
                done += len(batch)
                self._progress(Progress(stage, done, max(done, total)))
            if done < total:  # some have gone
                self._progress(Progress(stage, total, total))

        if total:
            for describer in describers or ():
                describer.download(self._progress)
                describer.prepare()
            keys = [describer.key for describer in describers or ()]
            log.info("%s %d files%s", stage, total, f" for {', '.join(keys)}" if keys else "")
            reader = Reader(describers or (), keys, pipeline.PATIENCE_SECONDS, only_hashes=describers is None)
            _store(with_progress(read_all(jobs, total, reader, self._workers)), keys, commit)

    def _commit(self, results: Results, keys: Sequence[str]) -> None:
        for (job, outcome), content in zip(results, self._writer.record(results, keys), strict=True):
            self._report.decoded += outcome.header is not None
            if content is None or content == job.content:
                continue
            if job.content is not None:
                self._report.changed += 1
            elif self._vanished[content]:
                self._vanished[content] -= 1
                self._report.moved += 1
            else:
                self._report.added += 1

    def _commit_descriptions(self, results: Results, keys: Sequence[str]) -> None:
        self._writer.record_descriptions(results, keys)
        self._report.decoded += sum(outcome.header is not None for _, outcome in results)


def _store(batches: Iterable[Results], keys: Sequence[str], commit: _Commit) -> None:
    """Commit about once a second, and once more on the way out, so an interruption loses little."""
    results: Results = []
    committed = time.monotonic()
    try:
        for batch in batches:
            results += batch
            if time.monotonic() - committed > _COMMIT_SECONDS or len(results) > 20_000:
                ready, results = results, []
                commit(ready, keys)
                committed = time.monotonic()
    finally:
        if results:
            commit(results, keys)


def _holders(contents: Ints, selected: SelectedFiles) -> Iterator[Job]:
    """For each content, one file that is still there as it was."""
    for page in blocks_of(len(contents), _PAGE):
        for files in selected.paths_with(contents[page]).values():
            if file := next((file for file in files if file.identity_now()), None):
                yield Job(file.id, os.fsencode(file.path), (file.size, file.modified, file.changed, 0, 0), file.content)


def _inside(folder: Path, others: Container[Path]) -> bool:
    return any(parent in others for parent in folder.parents)
