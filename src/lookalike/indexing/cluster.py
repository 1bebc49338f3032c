"""A Dask cluster in place of our own workers."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import Executor

from lookalike.errors import LookalikeError, import_extra

RESTART_SECONDS = 15.0  # Dask starts a worker that died again within this, if it is going to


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


class ClusterWatch:
    """Dask waits for ever for a worker to come. For any other executor this does nothing."""

    def __init__(self, executor: Executor | None) -> None:
        self._client = (
            getattr(executor, "_client", None) if type(executor).__module__.startswith("distributed") else None
        )
        self._empty_since: float | None = None

    def check(self) -> None:
        if self._client is None:
            return
        try:
            has_workers = self._client.status == "running" and bool(self._client.nthreads())
        except Exception:  # its connection has several ways to fail
            has_workers = False
        if self._client.status != "running":
            raise LookalikeError("the Dask scheduler has stopped answering; start it again, and the next run goes on")
        self._empty_since = None if has_workers else self._empty_since or time.monotonic()
        if self._empty_since and time.monotonic() - self._empty_since > RESTART_SECONDS:
            raise LookalikeError("the Dask cluster has no workers left; start some, and the next run goes on")
