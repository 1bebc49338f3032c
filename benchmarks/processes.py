"""Whole processes: the command, its peers, and a server."""

import contextlib
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
import psutil

from benchmarks.inputs import SCRATCH

LOOKALIKE = str(Path(sys.executable).with_name("lookalike"))


def command(*arguments: object) -> None:
    done = subprocess.run([LOOKALIKE, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)


def python(code: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-c", code, *map(str, arguments)], check=True, capture_output=True)


def fresh_index(name: str = "fresh") -> Path:
    shutil.rmtree(SCRATCH / f"{name}.index", ignore_errors=True)
    return SCRATCH / f"{name}.index"


def memory(process: psutil.Process) -> int:
    """Resident bytes of a process and its workers, mapped files included."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for one in (process, *process.children()):
            total += one.memory_info().rss
    return total


def time_and_memory(*arguments: object) -> tuple[float, int]:
    """Seconds, and the peak in megabytes, of one command."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [LOOKALIKE, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as running:
        process = psutil.Process(running.pid)
        while running.poll() is None:
            peak = max(peak, memory(process))
            time.sleep(min(0.2, max(0.01, (time.perf_counter() - started) / 100)))
        if running.returncode > 1:
            raise SystemExit(running.stderr.read())
    return time.perf_counter() - started, peak // 10**6


@contextlib.contextmanager
def server(folder: Path, index: Path, *options: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    arguments = [LOOKALIKE, "serve", folder, "--index", index, "--no-open", "--port", "0", *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as running:
        try:
            address, token = running.stdout.readline().strip().split("/?token=")
            with httpx.Client(
                base_url=f"{address}/api", headers={"Authorization": f"Bearer {token}"}, timeout=600
            ) as client:
                client.link = f"{address}/?token={token}"
                yield client, psutil.Process(running.pid)
        finally:
            running.terminate()
