"""What goes into the index, and out of it."""

from collections.abc import Sequence
from concurrent.futures import Executor

from lookalike import arguments
from lookalike.errors import UsageError
from lookalike.index.base import IndexBase
from lookalike.indexing.indexer import Indexer, Report
from lookalike.indexing.workers import Workers
from lookalike.methods import DEFAULT_METHOD, get_describer
from lookalike.methods.base import Describer
from lookalike.methods.fingerprint import Fingerprint
from lookalike.pictures.read import PathLike
from lookalike.progress import OnProgress
from lookalike.store import retention
from lookalike.store.selection import SelectedFiles, Selection, Where


class Updating(IndexBase):
    def update(
        self,
        folder: Where = None,
        *,
        method: str | Describer | Sequence[str | Describer] = DEFAULT_METHOD,
        exclude: str | Sequence[str] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: OnProgress | None = None,
        retry: bool = False,
    ) -> Report:
        """Bring folders and files up to date. `exclude` is remembered, and `retry` tries all that failed again."""
        methods = [get_describer(one) for one in arguments.several(method, (str, Describer))]
        selected = SelectedFiles(self._catalogue, Selection.of(folder))  # as the disk has it now
        for one in selected.folders:
            if not one.is_dir() and not self._catalogue.knows(one):
                raise UsageError(f"{one} is not a folder or a file; check the path")
        team = Workers(arguments.worker_count(workers) or (None if executor else self._workers), executor)
        indexer = Indexer(self._catalogue, [*methods, Fingerprint()], team, progress or self._progress)
        report = indexer.update(selected, None if exclude is None else arguments.several(exclude, str), retry=retry)
        retention.sweep(self._database, self._cache.derived)
        for describer in methods if report.decoded else ():
            self._cache.pack(describer)
        return report

    def forget(self, folder: PathLike) -> int:
        """Drop a folder and its signatures from the index, and say how many pictures it had."""
        chosen = arguments.resolved(folder)
        if not self._catalogue.knows(chosen):
            raise UsageError(f"{chosen} is not in the index; status lists the folders that are")
        count = self._selected(Selection.of(chosen)).count
        self._cache.release()
        retention.forget(self._database, self._cache.derived, chosen)
        return count
