"""Compare a folder with the catalogue, and note which files are new, changed or missing."""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from lookalike.pictures.exclusions import Exclusions
from lookalike.pictures.walk import Listing, as_directory, listing_of, walk
from lookalike.store.catalogue import Catalogue
from lookalike.store.records import State, to_path
from lookalike.store.writer import CatalogueWriter, Changes, Known

_CHANGES_A_COMMIT = 20_000
_SETTLED = frozenset(map(int, (State.WAITING, State.INDEXED, State.SKIPPED, State.NO_PICTURE)))


class Survey:
    """One pass over some folders and files. It opens no file."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.vanished: Counter[int] = Counter()  # the contents of the files that have just gone
        self.returned = 0  # deleted files that are back as they were
        self.unread = 0  # new and changed files so far
        self._catalogue = catalogue
        self._writer = CatalogueWriter(catalogue.database)
        self._changes = Changes()

    def of_folders(self, folders: Collection[Path], exclusions: Exclusions, seen: Callable[[int], None]) -> None:
        # Below these, nothing can be told from an unplugged drive, so nothing starts to expire.
        vacant: list[bytes] = []
        unreachable: list[bytes] = []
        starts, unvisited, files = set(map(as_directory, folders)), self._catalogue.directories(folders), 0
        for listing in self._listings(sorted(starts), exclusions):
            is_unreachable = bool(listing.problem) or (listing.vacant and listing.directory in starts)
            if is_unreachable or listing.vacant:
                (unreachable if is_unreachable else vacant).append(listing.directory)
            files += len(listing.files)
            known = self._known(listing, *unvisited.pop(listing.directory, (None, None)))
            self._compare(listing, known, expires=not (is_unreachable or listing.vacant), counts=not is_unreachable)
            seen(files)
        hidden, emptied = tuple(unreachable), tuple(vacant + unreachable)
        for directory, stored in unvisited.items():
            listing, expires = Listing(directory, {}, set()), not directory.startswith(emptied)
            self._compare(
                listing, self._known(listing, *stored), expires=expires, counts=not directory.startswith(hidden)
            )
        self._commit(at_least=1)

    def of_files(self, files: Iterable[Path]) -> None:
        """The other files in their directories are left as they are."""
        names: dict[bytes, set[bytes]] = {}
        for path in files:
            names.setdefault(as_directory(path.parent), set()).add(os.fsencode(path.name))
        directories = self._catalogue.directories(None) if names else {}
        for directory, wanted in names.items():
            listing = listing_of(directory, wanted)
            known = (
                file for file in self._known(listing, *directories.get(directory, (None, None))) if file[0] in wanted
            )
            self._compare(listing, known, expires=os.path.isdir(directory), counts=True)
        self._commit(at_least=1)

    def loose_files(self) -> Iterator[Path]:
        """Those that were indexed by name, outside every indexed folder."""
        in_roots = self._catalogue.directories(self._catalogue.roots())
        for directory, (directory_id, _) in self._catalogue.directories(None).items():
            if directory not in in_roots:
                yield from (to_path(directory + file[0]) for file in self._writer.files_in(directory_id))

    def _listings(self, starts: list[bytes], exclusions: Exclusions) -> Iterator[Listing]:
        """A folder inside another is walked on its own only if the outer walk passed it over."""
        remaining, own_directory = set(starts), as_directory(self._catalogue.database.directory)
        for start in filter(remaining.__contains__, starts):
            for listing in walk(start, exclusions, own_directory):
                remaining.discard(listing.directory)
                yield listing

    def _known(self, listing: Listing, directory_id: int | None, problem: str | None) -> Iterable[Known]:
        """The files that the catalogue has in a directory, which is added to it if need be."""
        if problem != listing.problem or (directory_id is None and listing.files):
            self._changes.directories.append((listing.directory, listing.problem))
        return self._writer.files_in(directory_id) if directory_id else ()

    def _compare(self, listing: Listing, known: Iterable[Known], *, expires: bool, counts: bool) -> None:
        on_disk, placeholders, gone_now = listing.files, listing.placeholders, int(time.time()) if expires else None
        for name, size, modified, changed, state, file, content, gone_at in known:
            stamp = on_disk.pop(name, None)
            is_unchanged = stamp and stamp[2] == changed and stamp[1] == modified and stamp[0] == size
            if is_unchanged and (state == State.IN_CLOUD if name in placeholders else state in _SETTLED):
                continue
            if stamp is None:
                if state != State.MISSING or (expires and gone_at is None):
                    self._changes.missing.append((gone_now, file))
                if state == State.INDEXED and counts and content:
                    self.vanished[content] += 1
            elif is_unchanged and state == State.MISSING and name not in placeholders:
                self._changes.returned.append((file,))
                self.returned += gone_at is not None
            else:
                on_disk[name] = stamp
        self.unread += len(on_disk)
        for name in sorted(on_disk):
            state = int(State.IN_CLOUD if name in placeholders else State.WAITING)
            self._changes.unread.append((listing.directory, name, *on_disk[name], state))
            self._commit(at_least=_CHANGES_A_COMMIT)

    def _commit(self, at_least: int) -> None:
        if len(self._changes) >= at_least:
            self._writer.apply(self._changes)
            self._changes = Changes()
