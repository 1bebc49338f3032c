"""What a running server holds: the index, the served folders, and how indexing is going."""

import contextlib
import threading
from pathlib import Path
from typing import Self

import watchfiles
import xxhash

from lookalike import arguments
from lookalike.clearing.group import Group
from lookalike.errors import LookalikeError, UsageError
from lookalike.grouping.families import Level
from lookalike.index import Index
from lookalike.indexing.indexer import Progress
from lookalike.methods import get_method

_RESCAN_SECONDS = 120  # network drives announce no changes


class ClosingError(LookalikeError):
    pass


class Site:
    def __init__(
        self, index: Path | None, folder: Path | None, method: str, exclude: list[str] | None, workers: int | None
    ) -> None:
        get_method(method)
        if folder and not folder.expanduser().is_dir():
            raise UsageError(f"{folder} is not a folder; check the path")
        self.index = Index(index, workers=workers, progress=self._note)
        self.folders = [arguments.resolved(folder)] if folder else list(self.index.status().folders)
        if not self.folders:
            self.index.close()
            raise UsageError("the index is empty; name a folder of pictures")
        self.method = method
        self.version = 0  # rises when pictures have come, changed or gone
        self.indexing = False
        self.skipped = 0
        self.problem: str | None = None
        self.groups: dict[tuple[Level, str], dict[str, Group]] = {}  # as last shown; only these can be acted on
        self._exclude = exclude
        self._progress: dict[int, Progress] = {}  # of each thread that is at work
        self._changed, self._closing = threading.Event(), threading.Event()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._watch, self._update)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(5)
        self.index.close()

    def stop(self) -> None:
        """Have all long work end at its next step."""
        self._closing.set()
        self._changed.set()

    def keep_up_to_date(self) -> None:
        self.indexing = True
        for thread in self._threads:
            thread.start()

    def refresh_soon(self) -> None:
        self._changed.set()

    @property
    def progress(self) -> Progress | None:
        return next(reversed(self._progress.copy().values()), None)

    def directories(self) -> dict[str, Path]:
        """Every directory with pictures in or below it, by an id that a client can name it with."""
        found = set(self.folders)
        for directory in self.index.directories(self.folders):
            while directory not in found:
                found.add(directory)
                directory = directory.parent
        return {short_id(directory): directory for directory in sorted(found)}

    def _note(self, step: Progress) -> None:
        if self._closing.is_set():
            raise ClosingError("the server is stopping")
        self._progress[threading.get_ident()] = step
        if step.done == step.total:
            del self._progress[threading.get_ident()]

    def _update(self) -> None:
        while not self._closing.is_set():
            self._changed.clear()
            try:
                report = self.index.update(self.folders, method=self.method, exclude=self._exclude)
                self.version += 1 if report.added or report.changed or report.moved or report.removed else 0
                self.skipped, self.problem = len(report.skipped), None
            except LookalikeError as error:
                self.problem = str(error)
            self._progress.pop(threading.get_ident(), None)
            self.indexing = False
            self._changed.wait(_RESCAN_SECONDS)

    def _watch(self) -> None:
        while not self._closing.is_set():
            # An unplugged drive, or a name that the watcher cannot decode, ends a watch.
            with contextlib.suppress(OSError, RuntimeError):
                for _ in watchfiles.watch(*self.folders, stop_event=self._closing, ignore_permission_denied=True):
                    self._changed.set()
            self._changed.set()
            self._closing.wait(_RESCAN_SECONDS / 10)


def short_id(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())
