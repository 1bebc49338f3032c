"""What every job starts from: the open index, and a selection that has its signatures."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import platformdirs

from lookalike import arguments
from lookalike.clearing import undo
from lookalike.errors import UsageError
from lookalike.indexing.indexer import Indexer
from lookalike.indexing.workers import Workers
from lookalike.methods.base import Describer
from lookalike.pictures.read import PathLike
from lookalike.progress import OnProgress, unwatched
from lookalike.ranking.cache import SearchCache
from lookalike.ranking.cost import Cost, cost_of
from lookalike.store.catalogue import Catalogue
from lookalike.store.database import Database
from lookalike.store.decisions import Consent
from lookalike.store.derived import Derived
from lookalike.store.journal import Journal
from lookalike.store.selection import SelectedFiles, Selection


class IndexBase:
    def __init__(
        self, path: PathLike | None = None, *, workers: int | None = None, progress: OnProgress | None = None
    ) -> None:
        chosen = path or os.environ.get("LOOKALIKE_INDEX") or platformdirs.user_data_path("lookalike") / "index"
        self.path = arguments.resolved(chosen)
        self._workers = arguments.worker_count(workers)
        self._progress: OnProgress = progress or unwatched
        self._database = Database(self.path)
        self._catalogue = Catalogue(self._database)
        self._journal = Journal(self._database)
        self.consent = Consent(self._database)
        undo.recover(self._journal)
        self._cache = SearchCache(self._catalogue, Derived(self._catalogue))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of its files. Leaving a `with` block does this."""
        self._cache.release()
        self._database.close()

    def roots(self) -> list[Path]:
        """The folders that were indexed by name."""
        return list(self._catalogue.roots())

    def cost(self, selection: Selection, describers: Sequence[Describer], *, facts: bool = False) -> Cost:
        """Of `prepare`. It never waits for that."""
        selected = self._cache.selected(selection)
        return self._cache.get(
            ("cost", facts, *describers), selection, lambda: cost_of(selected, describers, facts=facts)
        )

    def prepare(self, selection: Selection, describers: Sequence[Describer], *, facts: bool = False) -> None:
        """Compute these signatures, and the facts, for the pictures that lack them; each picture is read once."""
        if self.cost(selection, describers, facts=facts).unread:
            with self._cache.lock(("preparing", facts, *describers)):  # a second search waits, and finds it done
                indexer = Indexer(self._catalogue, describers, Workers(self._workers), self._progress)
                indexer.complete(self._cache.selected(selection), facts=facts)

    def _selected(self, selection: Selection) -> SelectedFiles:
        """With the facts that its filters need."""
        if selection.filters.need_facts:
            self.prepare(Selection(selection.paths), [], facts=True)
        return self._cache.selected(selection)

    def _described(self, selection: Selection, *describers: Describer) -> SelectedFiles:
        """The step before any search: the selection must be indexed, and have these signatures."""
        if unknown := self._selected(selection).unknown:
            raise UsageError(f"{unknown[0]} is not in the index; index it first")
        self.prepare(selection, describers)
        return self._cache.selected(selection)
