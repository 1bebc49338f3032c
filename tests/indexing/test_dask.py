import contextlib
import json
import os
import subprocess
import sys

import pytest
from distributed import Client

import lookalike
from lookalike.indexing import cluster as watching
from tests.support import HERE, Slow, blotches, eventually, fill, run, running

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler, and a way to start real workers."""
    dask, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    with contextlib.ExitStack() as stack:
        scheduler = stack.enter_context(
            running(*dask, "scheduler", *ON_LOOPBACK, "--port", 0, "--scheduler-file", file, **QUIET)
        )
        address = json.loads(eventually(lambda: file.exists() and file.read_text().endswith("}") and file.read_text()))[
            "address"
        ]
        client = stack.enter_context(Client(address, set_as_default=False))

        def start(*versions):
            command = [
                *dask,
                "worker",
                address,
                *ON_LOOPBACK,
                "--nthreads",
                1,
                "--no-nanny",
                "--local-directory",
                tmp_path,
            ]
            environments = [os.environ | {"SLOW_VERSION": str(version)} for version in versions]
            workers = [stack.enter_context(running(*command, env=one, **QUIET)) for one in environments]
            client.wait_for_workers(len(workers), timeout=60)
            return workers

        start.scheduler = scheduler
        yield client, start


def test_a_clusters_index_equals_a_local_one_also_when_a_worker_is_killed(cluster, index, folder, tmp_path):
    client, start = cluster
    workers = start(1, 1)
    fill(folder, 100)
    assert run("index", folder, "--scheduler", client.scheduler.address).out.startswith("100 pictures: 100 added")
    fill(folder, 100, 100)
    report = index.update(
        folder,
        method=["blend", Slow()],
        executor=client.get_executor(pure=False),
        workers=2,
        progress=lambda step: step.stage == "Describing" and step.done > 30 and workers[0].kill(),
    )
    assert (report.added, report.skipped, workers[0].poll()) == (100, [], -9)
    with lookalike.Index(tmp_path / "local") as local:
        local.update(folder, method=["blend", Slow()], executor=HERE)
        for method in ("blend", Slow()):
            assert index.search(blotches(0), top=999, method=method) == local.search(
                blotches(0), top=999, method=method
            )


def test_a_worker_with_another_version_is_refused(cluster, index, folder):
    client, start = cluster
    start(1, 2)
    fill(folder, 100)
    with pytest.raises(lookalike.LookalikeError, match=r"a worker has version slow/2.*needs slow/1"):
        index.update(folder, method=Slow(), executor=client.get_executor(pure=False), workers=2)
    assert len(index) < 100


@pytest.mark.parametrize(("lost", "message"), [("worker", "no workers left"), ("scheduler", "scheduler has stopped")])
def test_a_lost_cluster_is_named_and_the_next_run_goes_on(cluster, index, folder, monkeypatch, lost, message):
    client, start = cluster
    monkeypatch.setattr(watching, "RESTART_SECONDS", 1)
    victim = {"worker": start(1)[0], "scheduler": start.scheduler}[lost]
    fill(folder, 100)
    with pytest.raises(lookalike.LookalikeError, match=message):
        index.update(
            folder, method=Slow(), executor=client.get_executor(pure=False), workers=1,
            progress=lambda step: step.stage == "Describing" and step.done and victim.kill(),
        )  # fmt: skip
    assert 0 < index.update(folder, method=Slow(), executor=HERE).added < 100
    assert (len(index), index.status().skipped) == (100, [])
