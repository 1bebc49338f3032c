"""Feed files to the workers with bounded read-ahead, so that a crash or a hang costs one file."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from lookalike.errors import LookalikeError
from lookalike.indexing.reader import Reader
from lookalike.indexing.workers import Workers
from lookalike.store.records import Job, Outcome, State

PATIENCE_SECONDS = 30.0  # without any result, before our workers are taken to hang
_PATIENCE_FOR_HUGE = 20  # times that
_BATCH_FILES = 64
_BATCH_BYTES = 4 << 20
_BATCHES_A_WORKER = 4

Results = list[tuple[Job, Outcome]]
_Reading = Future[list[Outcome | None]]


def read_all(jobs: Iterable[Job], total: int, reader: Reader, workers: Workers) -> Iterator[Results]:
    """Each job's outcome, a batch at a time, in any order."""
    batches = _batches(jobs, files=max(1, min(_BATCH_FILES, total // (8 * workers.count))))
    running: dict[_Reading, list[Job]] = {}
    suspects: list[Job] = []
    huge: list[Job] = []
    try:
        while True:
            room = 0 if suspects else _BATCHES_A_WORKER * workers.count - len(running)
            for batch in itertools.islice(batches, room):
                running[workers.submit(reader, [job.path for job in batch], False)] = batch
            if running:
                done, _ = wait(running, PATIENCE_SECONDS if workers.are_ours else None, FIRST_COMPLETED)
                if not done:
                    workers.stop()
                for future in done or list(running):
                    batch, outcomes = running.pop(future), _outcomes(future)
                    if outcomes is None:
                        suspects += batch
                    else:
                        huge += [job for job, outcome in zip(batch, outcomes, strict=True) if not outcome]
                        yield [(job, outcome) for job, outcome in zip(batch, outcomes, strict=True) if outcome]
            elif suspects:
                yield from _one_by_one(suspects, huge, reader, workers)
                suspects = []
            else:
                break
        yield from _one_by_one(huge, None, reader, workers)
    finally:
        if not workers.are_ours:
            for future in running:
                future.cancel()


def _one_by_one(jobs: list[Job], huge: list[Job] | None, reader: Reader, workers: Workers) -> Iterator[Results]:
    """With nothing else running, a failure names its file. Without a `huge` list, huge files are read."""
    patience = PATIENCE_SECONDS * (_PATIENCE_FOR_HUGE if huge is None else 1)
    trusted = False
    for job in jobs:
        if not trusted:
            _restart(reader, workers)
        future = workers.submit(reader, [job.path], huge is None)
        finished = wait([future], patience if workers.are_ours else None).done
        outcomes = _outcomes(future)
        trusted = outcomes is not None
        if outcomes is None:
            problem = "its decoder crashed" if finished else f"its decoder hung for {patience:.0f} seconds"
            workers.stop()
            yield [(job, Outcome(State.SKIPPED, f"{problem}; save the picture again with another program"))]
        elif outcomes[0]:
            yield [(job, outcomes[0])]
        elif huge is not None:
            huge.append(job)


def _restart(reader: Reader, workers: Workers) -> None:
    """Prove that the workers themselves are sound, before any file is blamed."""
    workers.stop()
    try:
        workers.submit(reader.check).result()
    except LookalikeError:
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:200]
        raise LookalikeError(f"the workers do not run ({detail}); check their installation") from error


def _outcomes(future: _Reading) -> list[Outcome | None] | None:
    """A batch's outcomes, or None if its worker died or has not answered."""
    try:
        return future.result(timeout=0)
    except LookalikeError:
        raise
    except Exception:  # every executor has its own name for a dead worker
        return None


def _batches(jobs: Iterable[Job], files: int) -> Iterator[list[Job]]:
    batch, size = [], 0
    for job in jobs:
        batch.append(job)
        size += job.stamp[0]
        if len(batch) >= files or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
