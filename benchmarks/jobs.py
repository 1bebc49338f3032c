"""The whole jobs through each interface, once their signatures and verdicts are stored."""

import functools
import shutil
from collections.abc import Iterator

from benchmarks import inputs
from benchmarks.inputs import SCRATCH, data
from benchmarks.processes import command, fresh_index, server
from benchmarks.scale import index_of
from benchmarks.tables import duration, side_by_side, table
from lookalike import Index


def main() -> None:
    for size in (1000, 100_000):
        table(f"Jobs among {size:,} pictures", ["", "Command", "Python", "HTTP"], jobs(size))


def jobs(size: int) -> Iterator[list[str]]:
    folder, card, path = inputs.library(size), data() / "photos", shutil.copytree(index_of(size), fresh_index())
    command("index", card, "--index", path)
    with Index(path) as index, server(folder, path, "--no-update") as (client, _):
        works = {
            "`duplicates`": (
                ["duplicates", folder, "--no-update"],
                lambda: index.duplicates(folder),
                lambda: client.get("/duplicates").raise_for_status(),
            ),
            "`missing`, for a card of 400": (
                ["missing", card, "--against", folder],
                lambda: index.missing(card, against=folder),
            ),
            "`audit --checks quality,duplicate`": (
                ["audit", folder, "--checks", "quality,duplicate", "--no-update"],
                lambda: index.audit(folder, checks="quality,duplicate"),
            ),
            "`split --level same`": (
                ["split", folder, "--level", "same", "--csv", SCRATCH / "split.csv", "--no-update"],
                lambda: index.split(folder, {"train": 80, "val": 10, "test": 10}, level="same"),
            ),
        }
        for name, (arguments, *warm) in works.items():
            (cold := functools.partial(command, *arguments, "--index", path))()
            yield [name, *map(duration, side_by_side(cold, *warm)), *[""] * (2 - len(warm))]
