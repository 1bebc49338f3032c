"""What the index's one writer can take in, and what a Dask cluster adds to the cost."""

import os
import time
from concurrent.futures import Executor, Future

from distributed import LocalCluster

from benchmarks import inputs
from benchmarks.processes import command, fresh_index
from benchmarks.tables import duration, side_by_side, table
from lookalike import Index, Progress
from lookalike.machine import usable_cores
from lookalike.pictures.facts import Facts
from lookalike.store.records import Outcome, State


class InstantWorkers(Executor):
    """Answers at once with outcomes of the right size, so that only the writer's work is left."""

    def submit(self, reader, paths, alone):
        future = Future()
        header, facts = (5000, 192, 128, "JPEG"), Facts(None, None, None)
        signatures = [os.urandom(256), os.urandom(192)]
        future.set_result([Outcome(State.INDEXED, None, os.urandom(16), header, facts, signatures) for _ in paths])
        return future


class FinishedError(Exception):
    """Ends an update before it clusters signatures that mean nothing."""


def main() -> None:
    table("The writer alone", ["Pictures", "Listed a second", "Stored a second"], map(intake, (100_000, 1_000_000)))
    folder = inputs.small_jpegs(20_000)
    with LocalCluster(
        n_workers=usable_cores(), threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        times = side_by_side(
            lambda: command("index", folder, "--index", fresh_index()),
            lambda: command("index", folder, "--index", fresh_index(), "--scheduler", cluster.scheduler_address),
        )
    table("20,000 small JPEGs on the same cores", ["Own workers", "Dask"], [map(duration, times)])


def intake(size: int) -> list[str]:
    folder, moments = inputs.library(size), []

    def note(step: Progress) -> None:
        if step.stage == "Describing" and step.done in (0, step.total):
            moments.append(time.perf_counter())
        if len(moments) == 3:
            raise FinishedError

    with Index(fresh_index()) as index:
        moments.append(time.perf_counter())
        try:
            index.update(folder, executor=InstantWorkers(), progress=note)
        except FinishedError:
            moments[2] = time.perf_counter()  # with the last commit
    return [f"{size:,}", f"{size / (moments[1] - moments[0]):,.0f}", f"{size / (moments[2] - moments[1]):,.0f}"]
