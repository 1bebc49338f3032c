"""The server at 100,000 pictures: alone, and under load while it indexes."""

import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np

from benchmarks import inputs
from benchmarks.processes import fresh_index, server
from benchmarks.scale import index_of
from benchmarks.tables import duration, seconds, table

CLIENTS, SECONDS = 16, 60


def main() -> None:
    folder, dice = inputs.library(100_000), random.Random(0)
    path = shutil.copytree(index_of(100_000), fresh_index("served"))
    with server(folder, path, "--no-update") as (client, _):
        times = [timed_search(client, dice) for _ in range(500)]
        rows = [["One client, from the first request on", len(times), 0, *percentiles(times), ""]]

    # The next 900,000 pictures keep the indexer busy.
    with server(inputs.library(1_000_000), path) as (client, process), ThreadPoolExecutor(CLIENTS) as pool:
        while (client.get("/status").json()["progress"] or {}).get("stage") != "Describing":
            time.sleep(0.5)
        deadline, samples = time.monotonic() + SECONDS, []
        futures = [pool.submit(keep_searching, client, random.Random(seed), deadline) for seed in range(CLIENTS)]
        while time.monotonic() < deadline:
            time.sleep(SECONDS / 6)
            usage = process.memory_info()
            samples.append(f"{(usage.rss - usage.shared) // 10**6}")
        outcomes = [outcome for future in futures for outcome in future.result()]
        indexed = client.get("/status").json()["pictures"] - 100_000
    times = [outcome for outcome in outcomes if outcome]
    name = f"{CLIENTS} clients for a minute, while {indexed:,} more were indexed"
    rows.append([name, len(outcomes), len(outcomes) - len(times), *percentiles(times), ", ".join(samples)])
    heading = [
        "Search by an indexed picture",
        "Requests",
        "Errors",
        "Median",
        "95th percentile",
        "Own memory every 10 s, MB",
    ]
    table("The server", heading, rows)


def timed_search(client: httpx.Client, dice: random.Random) -> float:
    return seconds(lambda: client.get("/search", params={"id": dice.randint(1, 100_000)}).raise_for_status())


def keep_searching(client: httpx.Client, dice: random.Random, deadline: float) -> list[float | None]:
    outcomes: list[float | None] = []
    while time.monotonic() < deadline:
        try:
            outcomes.append(timed_search(client, dice))
        except httpx.HTTPError:
            outcomes.append(None)
    return outcomes


def percentiles(times: list[float]) -> list[str]:
    return list(map(duration, np.percentile(times, [50, 95])))
