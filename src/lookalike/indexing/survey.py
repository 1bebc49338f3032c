"""Compare a folder with the catalogue, and note which files are new, changed or missing."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator

from lookalike.pictures.walk import Listing, as_directory, walk
from lookalike.store.ledger import Changes, Ledger
from lookalike.store.records import Folders, State

_CHANGES_A_COMMIT = 20_000
_SETTLED = frozenset(map(int, (State.WAITING, State.INDEXED, State.SKIPPED, State.NO_PICTURE)))


class Survey:
    """One pass over some folders. It opens no file."""

    def __init__(self, ledger: Ledger, folders: Folders) -> None:
        self.vanished: Counter[int] = Counter()  # the contents of the files that have just gone
        self.returned = 0  # deleted files that are back as they were
        self._ledger = ledger
        self._folders = folders
        self._unvisited = ledger.directories(folders)
        self._changes = Changes()

    def run(self, excluded: re.Pattern[str] | None, avoid: bytes, seen: Callable[[int], None]) -> None:
        # Below these, nothing can be told from an unplugged drive, so nothing starts to expire.
        vacant: list[bytes] = []
        unreachable: list[bytes] = []
        starts = {as_directory(folder) for folder in self._folders}
        files = 0
        for listing in self._listings(sorted(starts), excluded, avoid):
            is_unreachable = bool(listing.problem) or (listing.vacant and listing.directory in starts)
            if is_unreachable or listing.vacant:
                (unreachable if is_unreachable else vacant).append(listing.directory)
            files += len(listing.files)
            self._compare(listing, expires=not (is_unreachable or listing.vacant), counts=not is_unreachable)
            seen(files)
        hidden, emptied = tuple(unreachable), tuple(vacant + unreachable)
        for directory in list(self._unvisited):
            expires, counts = not directory.startswith(emptied), not directory.startswith(hidden)
            self._compare(Listing(directory, {}), expires=expires, counts=counts)
        self._commit(at_least=1)

    @staticmethod
    def _listings(starts: list[bytes], excluded: re.Pattern[str] | None, avoid: bytes) -> Iterator[Listing]:
        """A folder inside another is walked on its own only if the outer walk passed it over."""
        remaining = dict.fromkeys(starts)
        while remaining:
            for listing in walk(next(iter(remaining)), excluded, avoid):
                remaining.pop(listing.directory, None)
                yield listing

    def _compare(self, listing: Listing, *, expires: bool, counts: bool) -> None:
        directory, on_disk = listing.directory, listing.files
        directory_id, problem = self._unvisited.pop(directory, (None, None))
        if problem != listing.problem or (directory_id is None and on_disk):
            self._changes.directories.append((directory, listing.problem))
        gone_now = int(time.time()) if expires else None
        known = self._ledger.files_in(directory_id) if directory_id else ()
        for name, size, modified, changed, state, file, content, gone_at in known:
            stamp = on_disk.pop(name, None)
            if stamp and stamp[2] == changed and stamp[1] == modified and stamp[0] == size and state in _SETTLED:
                continue
            if stamp is None:
                if state != State.MISSING or (expires and gone_at is None):
                    self._changes.missing.append((gone_now, file))
                if state == State.INDEXED and counts and content:
                    self.vanished[content] += 1
            elif state == State.MISSING and stamp[:3] == (size, modified, changed):
                self._changes.returned.append((file,))
                self.returned += gone_at is not None
            else:
                on_disk[name] = stamp
        for name in sorted(on_disk):
            self._changes.waiting.append((directory, name, *on_disk[name]))
            self._commit(at_least=_CHANGES_A_COMMIT)

    def _commit(self, at_least: int) -> None:
        if len(self._changes) >= at_least:
            self._ledger.apply(self._changes)
            self._changes = Changes()
