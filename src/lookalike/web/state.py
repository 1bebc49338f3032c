"""What a running server holds: the index, the served folders, and how indexing is going."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, Self

import watchfiles

from lookalike.clearing.group import Group
from lookalike.clearing.review import Review
from lookalike.clearing.undo import Cleared
from lookalike.errors import LookalikeError, UsageError
from lookalike.grouping.graph import Level
from lookalike.index import Index
from lookalike.methods import get_method
from lookalike.recent import remember
from lookalike.store.selection import Selection
from lookalike.text import short_id
from lookalike.web.jobs import CancelledError, Jobs

_RESCAN_SECONDS = 120  # network drives announce no changes; longer where a rescan itself takes long
_WATCHING: dict[str, Any] = {"ignore_permission_denied": True, "yield_on_timeout": True, "rust_timeout": 10_000}
_FOLLOW_SECONDS, _RENAMING_SECONDS = 0.5, 5
_ANSWERS_KEPT = 16

log = logging.getLogger(__name__)


class ServerState:
    def __init__(
        self, index: Path | None, selection: Selection, method: str, exclude: list[str] | None, workers: int | None
    ) -> None:
        get_method(method)
        if missing := [path for path in selection.paths or () if not path.exists()]:
            raise UsageError(f"{missing[0]} is not a folder; check the path")
        self.jobs = Jobs()
        self.index = Index(index, workers=workers, progress=self.jobs.note)
        # Folders that are indexed later are not served.
        paths = tuple(self.index.roots()) if selection.paths is None else selection.paths
        if not paths:
            self.index.close()
            raise UsageError("the index is empty; name a folder of pictures")
        self.selection = Selection(paths, selection.filters)
        self.folders = [path for path in paths if not path.is_file()]
        self.method = method
        self.version = 0  # rises when files have come, changed or gone, or were dismissed
        self.indexing = self.is_paused = False
        self.pictures = self.skipped = self.ignored = 0
        self.away: list[Path] = []
        self.reviews: dict[Level | None, tuple[int, Review]] = {}  # each with the version that it covers
        self.problem: str | None = None
        self.notice: str | None = None
        self._groups: dict[object, dict[str, Group]] = {}  # as last shown; only these can be acted on
        self._exclude = exclude
        self._served, self._marker, self._rescan_began = frozenset(paths), object(), -math.inf
        self._changed, self._closing, self._noticing = threading.Event(), threading.Event(), threading.Lock()
        self._threads: list[threading.Thread] = []
        self.notice_changes()
        self._start(self._follow_index)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for thread in self._threads:
            thread.join(5)
        self.index.close()

    def stop(self) -> None:
        """Have all long work end at its next step."""
        self.jobs.close()
        self._closing.set()
        self._changed.set()

    def keep_up_to_date(self) -> None:
        self.indexing = True
        self._start(self._watch)
        self._start(self._update)

    def resume(self) -> None:
        self.is_paused, self.indexing = False, self.indexing or self.is_paused
        self._changed.set()

    def take_in(self, cleared: Cleared) -> None:
        """Files that we have moved ourselves."""
        if cleared.moved:
            paths = [move.source for move in cleared.moved]
            self.index.update(
                [path for path in paths if path.exists() or self.index.has_pictures(path)], method=self.method
            )
        self.notice_changes(surely=True)

    def notice_changes(self, *, surely: bool = False) -> None:
        """Bring the counts and `version` up to date."""
        with self._noticing:
            overview = self.index.overview(self.selection)
            away = list(filter(overview.is_away, self.folders))
            if surely or (overview.marker, away) != (self._marker, self.away):
                found = self.index.status(self.selection)
                self.pictures, self.skipped = found.pictures, len(found.skipped)
                self.ignored, self._marker, self.away = sum(found.ignored.values()), overview.marker, away
                self.version += 1

    def serves(self, path: Path) -> bool:
        return not {path, *path.parents}.isdisjoint(self._served)

    def remember_groups(self, question: Hashable, groups: Sequence[Group]) -> None:
        remember(self._groups, question, {short_id(group): group for group in groups}, _ANSWERS_KEPT)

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

    def _start(self, work: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()

    def _update(self) -> None:
        while not self._closing.is_set():
            self._changed.clear()
            started = time.monotonic()
            if not self.is_paused:
                self._update_once()
            self.indexing = False
            self._changed.wait(min(_RESCAN_SECONDS + 20 * (time.monotonic() - started), 30 * _RESCAN_SECONDS))

    def _update_once(self) -> None:
        self._rescan_began = time.monotonic()
        try:
            with self.jobs.here("Indexing") as job:
                job.on_cancel = lambda: setattr(self, "is_paused", True)
                self.index.update(self.selection, method=self.method, exclude=self._exclude)
            self._rescan_began = -math.inf
            self.notice_changes()
            self.problem = None
        except CancelledError:
            pass
        except LookalikeError as error:
            self.problem = str(error)
        except Exception as error:  # our own fault; if this thread ended, the page would go stale unseen
            log.exception("Updating the index failed")
            self.problem = f"updating the index failed ({error!r})"

    def _follow_index(self) -> None:
        """Other programs change it too, and a first pass does so all the time."""
        pause = _FOLLOW_SECONDS
        while not self._closing.wait(pause):
            started = time.monotonic()
            # Between the two halves of a rescan, a renamed file is missing.
            if self.indexing or started - self._rescan_began > _RENAMING_SECONDS:
                with contextlib.suppress(LookalikeError):  # the next request says why
                    self.notice_changes()
            pause = _FOLLOW_SECONDS + 10 * (time.monotonic() - started)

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
                self.notice = (
                    f"changes cannot be watched ({error.strerror or error}), so they show only after a few minutes"
                )
                log.warning("%s", self.notice)
                return
            self._changed.set()
            self._closing.wait(_RESCAN_SECONDS / 10)
