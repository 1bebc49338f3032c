"""Which file of a generated pair is cleared. The pictures are Corel's, on which no limit was set."""

import random
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image

from benchmarks import near_misses, renditions
from benchmarks.inputs import data
from benchmarks.tables import table
from lookalike import Index

A_KIND = 200


def main() -> None:
    heading = ["Second file", "Grouped", "Second is spare", "First is spare"]
    table(f"Lesser copies, {A_KIND} of each", heading, rows(renditions.LESSER))
    table(f"Edits and other shots, {A_KIND} of each", heading, rows([*renditions.EDITED, *near_misses.DIFFERENT]))


def rows(pairs: list[near_misses.Pair]) -> Iterator[list[object]]:
    with ProcessPoolExecutor() as pool:
        yield from pool.map(row, pairs)


def row(pair: near_misses.Pair) -> list[object]:
    photos = random.Random(pair.__name__).sample(sorted((data() / "corel1000").iterdir()), A_KIND)
    with tempfile.TemporaryDirectory() as temporary, Index(Path(temporary, "index"), workers=1) as index:
        folders = [Path(temporary, "pairs", str(seed)) for seed in range(A_KIND)]
        for seed, (folder, photo) in enumerate(zip(folders, photos, strict=True)):
            folder.mkdir(parents=True)
            files = pair(Image.open(photo).convert("RGB"), random.Random(seed))
            for name, content in zip(("first", "second"), files, strict=True):
                (folder / f"{name}.jpg").write_bytes(content)
        index.update(folders[0].parent, method=[])
        groups = [group for folder in folders for group in index.duplicates(folder)]
    spare = [path.stem for group in groups for path in group.spare]
    return [pair.__name__.replace("_", " "), len(groups), spare.count("second"), spare.count("first")]
