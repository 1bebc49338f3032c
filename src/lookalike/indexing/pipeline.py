"""Feed files to the workers with bounded read-ahead, so that a crash or a hang costs one file in one method."""

import dataclasses
import itertools
import logging
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future

from lookalike.errors import LookalikeError
from lookalike.indexing import watchdog
from lookalike.indexing.reader import Reader
from lookalike.indexing.workers import Workers
from lookalike.store.records import Job, Outcome, State

PATIENCE_SECONDS = 30.0  # for one step of one file, before a worker of ours is taken to hang
_BATCH_FILES = 64
_BATCH_SECONDS = 0.5  # so that progress shows, and can be stopped
_BATCH_BYTES = 16 << 20
_BATCHES_A_WORKER = 4

Results = list[tuple[Job, Outcome]]
_Reading = Future[list[Outcome | None]]

log = logging.getLogger(__name__)


def read_all(jobs: Iterable[Job], total: int, reader: Reader, workers: Workers) -> Iterator[Results]:
    """Each job's outcome, a batch at a time, in any order."""
    in_time = int(_BATCH_SECONDS / (sum(describer.seconds for describer in reader.describers) or 1e-6))
    under_way = _BATCHES_A_WORKER * workers.count
    batches = _batches(jobs, total, min(_BATCH_FILES, in_time), under_way)
    running: dict[_Reading, list[Job]] = {}
    suspects: list[Job] = []  # they were being read when a worker died
    huge: list[Job] = []

    def sorted_out(batch: list[Job], outcomes: list[Outcome | None]) -> Results:
        huge.extend(job for job, outcome in zip(batch, outcomes, strict=True) if not outcome)
        return [(job, outcome) for job, outcome in zip(batch, outcomes, strict=True) if outcome]

    try:
        while True:
            room = 0 if suspects else under_way - len(running)
            for batch in itertools.islice(batches, room):
                running[workers.submit(reader, [job.path for job in batch], False)] = batch
            if running:
                for future in workers.wait_for_any(running):
                    batch = running.pop(future)
                    if (outcomes := _outcomes(future)) is None:
                        suspects += batch
                    else:
                        yield sorted_out(batch, outcomes)
            elif suspects:
                workers.restart(reader.check)
                yield from (sorted_out([job], [_by_itself(job, reader, workers, is_huge=False)]) for job in suspects)
                suspects = []
            else:
                break
        yield from (sorted_out([job], [_by_itself(job, reader, workers, is_huge=True)]) for job in huge)
    finally:
        if not workers.are_ours:
            for future in running:
                future.cancel()


def _by_itself(job: Job, reader: Reader, workers: Workers, *, is_huge: bool) -> Outcome | None:
    """With nothing else running, a death names its file. Leaving steps out then names the step."""

    def attempt(with_reader: Reader) -> Outcome | str | None:
        """A text says how the worker died."""
        if outcomes := _outcomes(*workers.wait_for_any([workers.submit(with_reader, [job.path], is_huge)])):
            return outcomes[0]
        death = "hung" if watchdog.LAST_WORDS in workers.stop() else "crashed"
        log.info("A worker %s on %s", death, os.fsdecode(job.path))
        workers.restart(reader.check)
        return death

    if not isinstance(outcome := attempt(reader), str):
        return outcome
    if isinstance(attempt(dataclasses.replace(reader.with_only(), only_hashes=True)), str) or reader.only_hashes:
        return Outcome(State.RETRY, "its drive did not answer in time")
    if isinstance(decoded := attempt(reader.with_only()), str):
        return Outcome(State.SKIPPED, f"its decoder {decoded}; save the picture again with another program")
    if not (decoded and decoded.header):
        return decoded
    signatures: list[bytes | str] = []
    for number, describer in enumerate(reader.describers):
        if isinstance(outcome := attempt(reader.with_only(number)), str):
            signatures.append(f"{describer.name} {outcome} on it")
        elif outcome and outcome.signatures:
            signatures += outcome.signatures
        else:  # it has gone meanwhile
            return outcome
    return decoded._replace(signatures=signatures)


def _outcomes(future: _Reading) -> list[Outcome | None] | None:
    """A batch's outcomes, or None if its worker died."""
    try:
        return future.result()
    except LookalikeError:
        raise
    except Exception as error:  # every executor has its own name for a dead worker
        log.debug("A batch failed: %r", error)
        return None


def _batches(jobs: Iterable[Job], total: int, most_files: int, under_way: int) -> Iterator[list[Job]]:
    """They shrink toward the end, so that all workers finish together."""
    batch, size = [], 0
    for taken, job in enumerate(jobs):
        batch.append(job)
        size += job.stamp[0]
        if len(batch) >= min(most_files, (total - taken) // under_way) or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
