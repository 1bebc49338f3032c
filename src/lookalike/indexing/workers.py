"""Where files are read: in processes of our own, or on an executor that the caller brings."""

import contextlib
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

from lookalike.errors import LookalikeError, UsageError, import_extra

_Result = TypeVar("_Result")
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_ASSUMED_WORKERS = 32  # of a caller's executor, which does not tell


class Workers:
    """Our own processes start on first use, and can be replaced when a decoder crashes or hangs."""

    def __init__(self, count: int | None = None, executor: Executor | None = None) -> None:
        if executor is not None and not isinstance(executor, Executor):
            raise UsageError("executor must be a concurrent.futures.Executor; for Dask, client.get_executor()")
        self.count = count or (_ASSUMED_WORKERS if executor else usable_cores())
        self.are_ours = executor is None
        self._executor: Any = executor

    def submit(self, task: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        """Never raises: an executor that has broken gives a failed future."""
        if self._executor is None:
            # Unlike multiprocessing, loky neither forks a threaded process nor runs the caller's script again.
            from loky import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(
                self.count, timeout=60, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
            )
        future: Future[_Result]
        try:
            future = self._executor.submit(task, *arguments)
        except RuntimeError as error:
            future = Future()
            future.set_exception(error)
        return future

    def stop(self, *, at_once: bool = True) -> None:
        if self.are_ours and self._executor is not None:
            self._executor.shutdown(kill_workers=at_once)
            self._executor = None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """A Dask cluster as an executor, and how many files it reads at once."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LookalikeError(f"cannot reach a Dask scheduler at {address} ({error}); check the address") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise LookalikeError(f"the Dask scheduler at {address} has no workers; start some with dask worker")
        yield client.get_executor(pure=False), threads


def _start_worker(parent: int) -> None:
    import cv2

    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    # Decoders complain in their own words about files that we report in ours.
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.name == "nt" or os.getppid() == parent:  # on Windows, an idle worker times out instead
        time.sleep(0.5)
    os._exit(0)
