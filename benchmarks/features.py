"""Every feature through the command, Python and HTTP, on a small and a large library."""

import functools
import io
import itertools
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import inputs
from benchmarks.edits import EDITS, jpeg
from benchmarks.inputs import SCRATCH, data
from benchmarks.processes import command, server
from benchmarks.scale import index_of
from benchmarks.tables import duration, seconds, side_by_side, table
from lookalike import Index

METHODS = ["blend", "cah", "moments", "colors", "keypoints"]


def main() -> None:
    for size in (1000, 100_000):
        folder, path = inputs.library(size), index_of(size, *METHODS)
        table(f"{size:,} pictures", ["", "Command", "Python", "HTTP"], features(folder, path))
    table("`copies` among 100,000", ["Queries", "Found", "Median", "95th percentile"], copies(path))


def features(folder: Path, path: Path) -> Iterator[list[str]]:
    stranger = sorted((data() / "photos").iterdir())[200]
    with Index(path) as index, server(folder, path, "--no-update") as (client, _):
        first, second, third = index.files(folder, stop=3)

        def search(**options: object) -> None:
            client.get("/search", params={"id": first.id, **options}).raise_for_status()

        def post(route: str, **options: object) -> None:
            client.post(route, content=stranger.read_bytes(), params=options).raise_for_status()

        find = functools.partial(index.search, folder=folder)
        works = {
            "Search by an indexed picture": (["search", first.path], lambda: find(first.path), search),
            "Search by a new picture": (["search", stranger], lambda: find(stranger), lambda: post("/search")),
            "With `cah`": (
                ["search", first.path, "-m", "cah"],
                lambda: find(first.path, method="cah"),
                lambda: search(method="cah"),
            ),
            "With `moments`": (
                ["search", first.path, "-m", "moments"],
                lambda: find(first.path, method="moments"),
                lambda: search(method="moments"),
            ),
            "With a region": (
                ["search", first.path, "--region", "9,9,99,99"],
                lambda: find(first.path, region=(9, 9, 99, 99)),
                lambda: search(region="9,9,99,99"),
            ),
            "With two marks": (
                ["search", first.path, "--like", second.path, "--unlike", third.path],
                lambda: find(first.path, like=[second.path], unlike=[third.path]),
                lambda: search(like=second.id, unlike=third.id),
            ),
            "By color": (
                ["search", "--color", "teal"],
                lambda: find(colors=["teal"]),
                lambda: search(id=[], color="teal"),
            ),
            "Copies": (["copies", stranger], lambda: index.copies(stranger, folder=folder), lambda: post("/copies")),
        }
        for name, (arguments, *warm) in works.items():
            for work, _ in itertools.product(warm, range(12)):
                work()
            cold = functools.partial(command, *arguments, folder, "--no-update", "--index", path)
            yield [name, *map(duration, side_by_side(cold, *warm))]
        exporting = functools.partial(command, "export", SCRATCH / "export.npz", folder, "--no-update", "--index", path)
        yield ["Export", *map(duration, side_by_side(exporting, lambda: list(index.signatures(folder)))), ""]


def copies(path: Path) -> Iterator[list[str]]:
    """The library's own pictures are crops of each other, so the originals are photos added to it."""
    photos, added, dice = sorted((data() / "photos").iterdir()), SCRATCH / "originals", random.Random(0)
    added.mkdir(exist_ok=True)
    originals = [Path(shutil.copyfile(photo, added / photo.name)) for photo in photos[: 10 * len(EDITS)]]
    others = [Image.open(photo).convert("RGB") for photo in photos[-20:]]
    edited = [
        jpeg(edit(Image.open(one).convert("RGB"), dice, others))
        for one, edit in zip(originals, itertools.cycle(EDITS.values()))
    ]
    with Index(path) as index:
        index.update(added, method=METHODS)
        index.copies(others[0])
        for name, queries in (("edited copies", edited), ("strangers", [one.read_bytes() for one in photos[-70:-20]])):
            found: list[list[Path]] = []
            times = [
                seconds(
                    lambda one=one, found=found: found.append([copy.path for copy in index.copies(io.BytesIO(one))])
                )
                for one in queries
            ]
            hits = [
                original in paths if queries is edited else bool(paths)
                for original, paths in zip(originals, found, strict=False)
            ]
            yield [f"{len(queries)} {name}", f"{np.mean(hits):.1%}", *map(duration, np.percentile(times, [50, 95]))]
