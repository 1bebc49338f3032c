"""Where files are read: in processes of our own, or on an executor that the caller brings."""

import contextlib
import functools
import logging
import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from pathlib import Path
from typing import Any, TypeVar

from lookalike.errors import LookalikeError, UsageError
from lookalike.indexing import watchdog
from lookalike.indexing.cluster import ClusterWatch
from lookalike.machine import usable_cores
from lookalike.startup import import_for_good

_Result = TypeVar("_Result")
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Or glibc hands each batch's memory back to the system, and getting it again takes a quarter of `blend`'s time.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
# Or loky takes a loaded model for a leak, and replaces the worker.
_ROOM_FOR_MODELS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
_ASSUMED_WORKERS = 32  # of a caller's executor, which does not tell
_LAST_WORDS_BYTES = 8000

log = logging.getLogger(__name__)


def _nothing() -> None:
    """A task that only proves that a worker runs."""


class Workers:
    """Our own processes start on first use, and can be replaced when a decoder crashes or hangs."""

    def __init__(self, count: int | None = None, executor: Executor | None = None) -> None:
        if executor is not None and not isinstance(executor, Executor):
            raise UsageError("executor must be a concurrent.futures.Executor; for Dask, client.get_executor()")
        self.are_ours = executor is None
        self._wanted = count or (None if self.are_ours else _ASSUMED_WORKERS)
        self._executor: Any = executor
        self._cluster = ClusterWatch(executor)
        self._output: Path | None = None  # what ours print

    @functools.cached_property
    def count(self) -> int:
        return self._wanted or usable_cores()

    def submit(self, task: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        """Never raises: an executor that has broken gives a failed future."""
        if self._executor is None:
            self._start()
        future: Future[_Result]
        try:
            future = self._executor.submit(task, *arguments)
        except Exception as error:  # each executor has its own
            future = Future()
            future.set_exception(error)
        return future

    def warm_up(self) -> None:
        """Start ours now, since work will come."""
        if self._executor is None:
            self.submit(_nothing)

    def wait_for_any(self, futures: Collection[Future[_Result]]) -> set[Future[_Result]]:
        while not (done := wait(futures, 1, FIRST_COMPLETED).done):
            self._cluster.check()
        return done

    def restart(self, trial: Callable[[], None] = _nothing) -> None:
        """Prove that the workers themselves are sound, before any file is blamed."""
        self.stop()
        try:
            self.wait_for_any([self.submit(trial)]).pop().result()
        except LookalikeError:
            raise
        except Exception as error:
            self._cluster.check()
            detail = " ".join(str(error).split())[:200]
            raise LookalikeError(f"the workers do not run ({detail}); check their installation") from error

    def stop(self, *, at_once: bool = True) -> str:
        """Returns the last that ours printed, which is logged too."""
        if not self._output:
            return ""
        self._executor.shutdown(kill_workers=at_once)
        said = self._output.read_bytes()[-_LAST_WORDS_BYTES:].decode(errors="replace").strip()
        self._output.unlink()
        self._executor = self._output = None
        if said:
            log.info("The workers said:\n%s", said)
        return said

    def _start(self) -> None:
        # Unlike multiprocessing, loky neither forks a threaded process nor runs the caller's script again.
        from loky import ProcessPoolExecutor

        log.debug("Starting %d workers", self.count)
        with tempfile.NamedTemporaryFile(prefix="lookalike", delete=False) as file:
            self._output = Path(file.name)
        self._executor = ProcessPoolExecutor(
            self.count,
            timeout=60,
            initializer=_start_worker,
            initargs=(os.getpid(), self._output),
            env=_ONE_THREAD | _KEEP_MEMORY | _ROOM_FOR_MODELS,
        )


def _start_worker(parent: int, output: Path) -> None:
    # Decoders complain in their own words about files that we report in ours.
    os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), 2)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    watchdog.turn_on()
    threading.Thread(target=_end_with, args=(parent, output), daemon=True).start()
    import_for_good("lookalike.indexing.reader")
    import cv2

    cv2.setNumThreads(1)


def _end_with(parent: int, output: Path) -> None:
    while os.name == "nt" or os.getppid() == parent:  # on Windows, an idle worker times out instead
        time.sleep(0.5)
    with contextlib.suppress(OSError):
        output.unlink()
    os._exit(0)
