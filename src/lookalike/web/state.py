"""What a running server holds: the index, the served folders, and how indexing is going."""

import logging
import threading
import time
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, Self

import watchfiles
import xxhash

from lookalike.clearing.group import Group
from lookalike.errors import LookalikeError, UsageError
from lookalike.index import Index
from lookalike.methods import get_method
from lookalike.progress import Progress
from lookalike.store.selection import Selection

_RESCAN_SECONDS = 120  # network drives announce no changes; longer where a rescan itself takes long
_WATCHING: dict[str, Any] = {"ignore_permission_denied": True, "yield_on_timeout": True, "rust_timeout": 10_000}
_ANSWERS_KEPT = 16

log = logging.getLogger(__name__)


class ClosingError(LookalikeError):
    pass


class ServerState:
    def __init__(
        self, index: Path | None, selection: Selection, method: str, exclude: list[str] | None, workers: int | None
    ) -> None:
        get_method(method)
        if missing := [path for path in selection.paths or () if not path.exists()]:
            raise UsageError(f"{missing[0]} is not a folder; check the path")
        self.index = Index(index, workers=workers, progress=self._note)
        # Folders that are indexed later are not served.
        paths = tuple(self.index.roots()) if selection.paths is None else selection.paths
        if not paths:
            self.index.close()
            raise UsageError("the index is empty; name a folder of pictures")
        self.selection = Selection(paths, selection.filters)
        self.folders = [path for path in paths if not path.is_file()]
        self.method = method
        self.version = 0  # rises when pictures have come, changed or gone
        self.indexing = False
        self.skipped = 0
        self.problem: str | None = None
        self.notice: str | None = None
        self._groups: dict[object, dict[str, Group]] = {}  # as last shown; only these can be acted on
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

    def remember_groups(self, question: Hashable, groups: Sequence[Group]) -> None:
        self._groups.pop(question, None)
        self._groups[question] = {short_id(group): group for group in groups}
        for oldest in list(self._groups)[:-_ANSWERS_KEPT]:
            self._groups.pop(oldest, None)

    def shown_group(self, group_id: str) -> Group | None:
        return next((shown[group_id] for shown in list(self._groups.values()) if group_id in shown), None)

    def directories(self) -> dict[str, Path]:
        """Every served directory with pictures in or below it, by an id that a client can name it with."""
        found = set(self.folders)
        for directory in self.index.directories(self.selection):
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
            started = time.monotonic()
            try:
                report = self.index.update(self.selection, method=self.method, exclude=self._exclude)
                self.version += 1 if report.added or report.changed or report.moved or report.removed else 0
                self.skipped, self.problem = len(report.skipped), None
            except LookalikeError as error:
                self.problem = str(error)
            except Exception as error:  # our own fault; if this thread ended, the page would go stale unseen
                log.exception("Updating the index failed")
                self.problem = f"updating the index failed ({error!r})"
            self._progress.pop(threading.get_ident(), None)
            self.indexing = False
            self._changed.wait(min(_RESCAN_SECONDS + 20 * (time.monotonic() - started), 30 * _RESCAN_SECONDS))

    def _watch(self) -> None:
        while self.folders and not self._closing.is_set():
            present = [folder for folder in self.folders if folder.is_dir()]
            try:
                # It also yields now and then, so that we notice a drive that has come or gone.
                for changes in watchfiles.watch(*present, **_WATCHING, stop_event=self._closing):
                    if changes:
                        self._changed.set()
                    elif present != [folder for folder in self.folders if folder.is_dir()]:
                        break
            except (FileNotFoundError, RuntimeError) as error:  # a folder went, or a name could not be decoded
                log.debug("Watching ended: %r", error)
            except OSError as error:  # such as the system's limit on watches, which trying again would only exhaust
                self.notice = f"changes cannot be watched ({error}), so they show only after a few minutes"
                log.warning("%s", self.notice)
                return
            self._changed.set()
            self._closing.wait(_RESCAN_SECONDS / 10)


def short_id(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())
