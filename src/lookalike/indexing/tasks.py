"""Run any work on files in the workers that also index, with bounded read-ahead."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from lookalike.indexing.workers import Workers

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_TASKS_A_WORKER = 3

log = logging.getLogger(__name__)


def results_of(task: Callable[[_Item], _Result], items: Iterable[_Item], workers: Workers) -> Iterator[_Result]:
    """In any order. An item that ends its worker even when it runs alone gives no result."""
    waiting, running, suspects = iter(items), dict[Future[_Result], _Item](), list[_Item]()
    while True:
        for item in itertools.islice(waiting, 0 if suspects else _TASKS_A_WORKER * workers.count - len(running)):
            running[workers.submit(task, item)] = item
        if not (running or suspects):
            return
        is_alone = not running
        if is_alone:
            workers.restart()
            item = suspects.pop()
            running[workers.submit(task, item)] = item
        for future in workers.wait_for_any(running):
            item = running.pop(future)
            try:
                result = future.result()
            except Exception as error:  # every executor has its own name for a dead worker
                log.info("A task failed: %r", error)
                suspects += [] if is_alone else [item]
            else:
                yield result
