"""The server and its page: thumbnails, a first pass, memory, and 100,000 pictures, alone and under load."""

import contextlib
import functools
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks import inputs
from benchmarks.inputs import data
from benchmarks.processes import command, fresh_index, server
from benchmarks.scale import index_of
from benchmarks.tables import duration, seconds, table

CLIENTS, SECONDS = 16, 60


def main() -> None:
    table("A screen of 28 camera and HEIC tiles", ["Decoded", "After a restart", "Ratio"], [tiles()])
    table("`/api/status`", ["Idle", "During a first pass", "Ratio"], [status_during_a_first_pass()])
    table("Own memory after each 4,000 of 20,000 mixed requests", ["MB"], [[memory_over_time()]])
    table("The grid of 100,000", ["First tile", "A jump, median", "Elements"], [grid()])
    under_load()


def tiles() -> list[str]:
    folder = inputs.repeated("tiles", [*(data() / "camera").iterdir(), *(data() / "phone").glob("IMG*")], 28)
    command("index", folder, "--index", path := fresh_index())
    times = []
    for _ in range(2):
        with server(folder, path, "--no-update") as (client, _), ThreadPoolExecutor(6) as browser:
            urls = [f"/pictures/{one['id']}/image" for one in client.get("/pictures").json()["pictures"]]
            times.append(seconds(lambda: [one.raise_for_status() for one in browser.map(client.get, urls)]))  # noqa: B023
    return [*map(duration, times), f"{times[0] / times[1]:.0f}"]


def status_during_a_first_pass() -> list[str]:
    """Of `neural`, with 50 searches whose clients have left."""
    command("index", folder := data() / "corel1000", "--index", path := fresh_index())
    with server(folder, path) as (client, _):

        def usual_time() -> float:
            return float(np.median([(time.sleep(0.03), seconds(lambda: client.get("/status")))[1] for _ in range(200)]))

        idle = usual_time()
        for left in range(50):
            with contextlib.suppress(httpx.TimeoutException):
                client.get("/search", params={"id": 1, "method": "neural", "region": f"{left},0,99,99"}, timeout=0.05)
        busy = usual_time()
        assert client.get("/status").json()["jobs"]
    return [duration(idle), duration(busy), f"{busy / idle:.1f}"]


def memory_over_time() -> str:
    dice, samples = random.Random(0), []
    requests = ["/search?id={}", "/pictures/{}/image", "/pictures/{}/image", "/pictures?start={}&count=50", "/status"]
    with server(inputs.library(1000), index_of(1000)) as (client, process):
        for number in range(1, 20_001):
            client.get(dice.choice(requests).format(dice.randint(1, 1000))).raise_for_status()
            samples += [own_megabytes(process)] if number % 4000 == 0 else []
    return ", ".join(samples)


def grid() -> list[object]:
    with server(inputs.library(100_000), index_of(100_000), "--no-update") as (client, _), sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def jump(share: float) -> None:
            page.locator(".library").evaluate(f"(grid) => grid.scrollTo(0, {share} * grid.scrollHeight)")
            page.wait_for_function(
                f"""() => [...document.querySelectorAll('.tile')].every((tile) =>
                    Math.abs(tile.ariaPosInSet / 100000 - {share}) < 0.01 && tile.querySelector('img')?.naturalWidth)"""
            )

        first = seconds(lambda: (page.goto(client.link), page.wait_for_selector(".tile img")))
        jumps = [seconds(functools.partial(jump, share / 10)) for share in range(1, 11)]
        return [duration(first), duration(float(np.median(jumps))), page.locator(".tile").count()]


def own_megabytes(process: psutil.Process) -> str:
    usage = process.memory_info()
    return f"{(usage.rss - usage.shared) // 10**6}"


def under_load() -> None:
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
            samples.append(own_megabytes(process))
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
