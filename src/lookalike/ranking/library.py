"""The pictures of an index, ready to be searched: complete, mapped, and kept while nothing changes."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from lookalike.arrays import Ints
from lookalike.methods.base import Describer, Method
from lookalike.ranking.collection import Collection
from lookalike.store.catalogue import Catalogue
from lookalike.store.derived import Derived
from lookalike.store.records import Folders

_View = TypeVar("_View")
_VIEWS_KEPT = 16


class Library:
    def __init__(self, catalogue: Catalogue, derived: Derived, complete: Callable[[Describer, Folders], None]) -> None:
        """`complete` computes the signatures that some folders lack."""
        self.catalogue = catalogue
        self.derived = derived
        self._complete = complete
        self._views: dict[Hashable, tuple[object, Any]] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def contents(self, folders: Folders) -> Ints:
        return self.view("contents", folders, lambda: self.catalogue.contents(folders))

    def described(self, describer: Describer, folders: Folders) -> Ints:
        """The contents of these folders, once each has this signature."""
        if len(self.catalogue.lacking(describer.key, self.contents(folders))):
            self._complete(describer, folders)
        return self.contents(folders)

    def collection(self, describer: Describer, folders: Folders) -> Collection:
        def make() -> Collection:
            wanted = self.contents(folders)
            found = Collection(describer, wanted, self.catalogue, self.derived)
            if found.size < len(wanted):
                found = Collection(describer, self.described(describer, folders), self.catalogue, self.derived)
            return found

        return self.view(describer, folders, make)

    def pack(self, describer: Describer) -> None:
        """Bring a method's matrix up to date now, so that the next search need not."""
        if isinstance(describer, Method):
            Collection(describer, np.empty(0, int), self.catalogue, self.derived)

    def view(self, subject: Hashable, folders: Folders, make: Callable[[], _View]) -> _View:
        """What `make` gives, made again only after the catalogue has changed, and by one thread only."""
        with self._locks.setdefault(subject, threading.RLock()):
            revision = self.catalogue.database.revision
            made_at, view = self._views.pop((subject, folders), (None, None))
            fresh: _View = view if made_at == revision else make()
            self._views[subject, folders] = revision, fresh
        for oldest in list(self._views)[:-_VIEWS_KEPT]:
            self._views.pop(oldest, None)
        return fresh

    def release(self) -> None:
        self._views.clear()
