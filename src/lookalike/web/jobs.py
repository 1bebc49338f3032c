"""Long work, on threads of its own, where it can be watched and cancelled."""

import contextlib
import dataclasses
import itertools
import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from typing import Any

from fastapi import HTTPException

from lookalike.errors import LookalikeError
from lookalike.progress import Progress

_AT_ONCE = 3

log = logging.getLogger(__name__)


class CancelledError(LookalikeError):
    pass


@dataclasses.dataclass(eq=False)
class Job:
    id: int
    title: str
    progress: Progress | None = None
    is_cancelled: bool = False
    outcome: Future[Any] = dataclasses.field(default_factory=Future)
    on_cancel: Callable[[], object] = tuple


class Jobs:
    def __init__(self) -> None:
        self.ended = 0  # how many have, however they did
        self._running: dict[Hashable, Job] = {}
        self._ids = itertools.count(1)
        self._lock, self._turns, self._thread = threading.RLock(), threading.Semaphore(_AT_ONCE), threading.local()
        self._is_closing = False

    def running(self) -> list[Job]:
        return list(self._running.copy().values())

    def start(self, key: Hashable, title: str, work: Callable[[], object]) -> Job:
        """Unless one with this key is running, which is then returned."""
        with self._lock:
            if not (job := self._running.get(key)):
                job = self._running[key] = Job(next(self._ids), title)
                job.outcome.set_running_or_notify_cancel()  # so that no waiter can cancel it for the others
                threading.Thread(target=self._run, args=(job, work), daemon=True).start()
            return job

    @contextlib.contextmanager
    def here(self, title: str) -> Iterator[Job]:
        """Have the caller's own work count as a job."""
        job = self._thread.job = Job(next(self._ids), title)
        self._running[job] = job
        try:
            yield job
        finally:
            self._drop(job)

    def cancel(self, job_id: int) -> None:
        """It is gone at once, and its work ends at the next step."""
        for job in (job for job in self.running() if job.id == job_id):
            job.is_cancelled = True
            job.on_cancel()
            self._drop(job)
            self.ended += 1

    def close(self) -> None:
        self._is_closing = True

    def note(self, step: Progress) -> None:
        """The index's `progress`, which is called on the thread that does the work."""
        job = getattr(self._thread, "job", None)
        if self._is_closing or (job and job.is_cancelled):
            raise CancelledError("the server is stopping" if self._is_closing else "that was cancelled")
        if job:
            job.progress = None if step.done == step.total else step

    def _run(self, job: Job, work: Callable[[], object]) -> None:
        self._thread.job = job
        try:
            with self._turns:
                self.note(Progress(job.title, 0, 0))
                result = work()
        except Exception as error:
            if not isinstance(error, LookalikeError | HTTPException):  # our own fault
                log.exception("%s failed", job.title)
            self._drop(job)
            job.outcome.set_exception(error)
        else:
            self._drop(job)  # first, so that whoever has the outcome and asks again starts a new one
            job.outcome.set_result(result)
        self.ended += 1

    def _drop(self, job: Job) -> None:
        with self._lock:
            for key in [key for key, one in self._running.copy().items() if one is job]:
                del self._running[key]
