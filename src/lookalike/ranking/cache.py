"""What searches read again and again, kept while the catalogue does not change."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from lookalike.methods.base import Describer, Method
from lookalike.ranking.matrix import SignatureMatrix
from lookalike.recent import remember
from lookalike.store.catalogue import Catalogue
from lookalike.store.derived import Derived
from lookalike.store.selection import SelectedFiles, Selection

_Value = TypeVar("_Value")
_VALUES_KEPT = 24


class SearchCache:
    def __init__(self, catalogue: Catalogue, derived: Derived) -> None:
        self.catalogue = catalogue
        self.derived = derived
        self._values: dict[Hashable, tuple[object, Any]] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def selected(self, selection: Selection) -> SelectedFiles:
        return self.get("selected", selection, lambda: SelectedFiles(self.catalogue, selection))

    def matrix(self, describer: Describer, selected: SelectedFiles) -> SignatureMatrix:
        """Of those selected pictures that have this signature."""

        def make() -> SignatureMatrix:
            return SignatureMatrix(describer, selected.contents, self.catalogue, self.derived)

        return self.get(describer, selected, make)

    def pack(self, describer: Describer) -> None:
        """Bring a method's matrix up to date now, so that the next search need not."""
        if isinstance(describer, Method):
            SignatureMatrix(describer, np.empty(0, int), self.catalogue, self.derived)

    def get(self, subject: Hashable, scope: Hashable, make: Callable[[], _Value]) -> _Value:
        """What `make` gives, made again only after the catalogue has changed, and by one thread only."""
        with self.lock(subject):
            revision = self.catalogue.database.revision
            made_at, value = self._values.pop((subject, scope), (None, None))
            fresh: _Value = value if made_at == revision else make()
            remember(self._values, (subject, scope), (revision, fresh), _VALUES_KEPT)
        return fresh

    def lock(self, subject: Hashable) -> threading.RLock:
        return self._locks.setdefault(subject, threading.RLock())

    def release(self) -> None:
        self._values.clear()
