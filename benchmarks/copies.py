"""How many edited copies are found, beside two perceptual hashes."""

import io
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagehash
import numpy as np
import pdqhash
from PIL import Image, ImageOps

from benchmarks.edits import EDITS, SHARED_PARTS, SMALL_PARTS, jpeg
from benchmarks.inputs import data
from benchmarks.tables import table
from lookalike import Index
from lookalike.machine import usable_cores

A_KIND = 50  # originals for each kind of edit, each used in both directions
HASHES = {  # a row for each orientation, the plain one first, and the customary largest distance
    "pHash": (lambda image: imagehash.phash(image).hash.reshape(1, -1), 10),
    "PDQ": (lambda image: np.array(pdqhash.compute_dihedral(np.asarray(image))[0]), 31),
}


def opened(source: Path | bytes) -> Image.Image:
    return Image.open(io.BytesIO(source) if isinstance(source, bytes) else source).convert("RGB")


def in_parallel(function, values) -> list:
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(function, values))


def main() -> None:
    corel, photos = (sorted((data() / name).iterdir()) for name in ("corel1000", "photos"))
    with tempfile.TemporaryDirectory() as temporary, Index(Path(temporary, "index")) as index:
        edited(index, Path(temporary, "edited"), corel, [opened(path) for path in photos[:40]])
        strangers(index, Path(temporary, "marked"), corel, photos)
        other_shots(index)


def edited(index: Index, folder: Path, corel: list[Path], others: list[Image.Image]) -> None:
    dice, originals = random.Random(0), iter(random.Random(0).sample(corel, len(corel)))
    folder.mkdir()
    edits = EDITS | SMALL_PARTS
    pairs = [(kind, next(originals), folder / f"{kind}{number}.jpg") for kind in edits for number in range(A_KIND)]
    for kind, original, copy in pairs:
        copy.write_bytes(jpeg(edits[kind](opened(original), dice, others)))
    index.update([corel[0].parent, folder], method="keypoints")

    def outcome(pair: tuple[str, Path, Path]) -> list[bool]:
        both = pair[1:]
        found = [other in [one.path for one in index.copies(query)] for other, query in (both, both[::-1])]
        return found + [
            (hashed(opened(both[0]))[0] != hashed(opened(both[1]))).sum(axis=1).min() <= most
            for hashed, most in HASHES.values()
        ]

    found = np.reshape(in_parallel(outcome, pairs), (len(edits), A_KIND, -1)).mean(axis=1)
    rows = list(zip((kind.replace("_", " ") for kind in edits), found, strict=True))
    rows.insert(len(EDITS), ("**all of the above**", found[: len(EDITS)].mean(axis=0)))
    heading = ["Edit", "Edited query", "Edited file", *HASHES]
    table("Copies found", heading, ([kind, *(f"{share:.1%}".replace(".0", "") for share in row)] for kind, row in rows))


def strangers(index: Index, folder: Path, corel: list[Path], photos: list[Path]) -> None:
    scenes = sorted((data() / "scenes").glob("*/*"))
    unrelated = [*photos, *scenes, *sorted((data() / "coil100").iterdir())[::32]]
    hits = in_parallel(lambda query: bool(index.copies(query, folder=corel[0].parent)), unrelated)
    rows = [["unrelated to the 1,000 indexed", len(hits), sum(hits)]]

    others = [opened(path) for path in photos[:8]]
    for part, edit in SHARED_PARTS.items():
        (folder / part).mkdir(parents=True)
        marked = [
            jpeg(edit(ImageOps.fit(opened(path), (384, 288)), random.Random(1), others)) for path in photos[16::6]
        ]
        for number, picture in enumerate(marked[::2]):
            (folder / part / f"{number}.jpg").write_bytes(picture)
        index.update(folder / part, method="keypoints")
        hits = in_parallel(lambda query, part=part: bool(index.copies(query, folder=folder / part)), marked[1::2])
        rows.append([f"sharing only a {part} with 32 indexed", len(hits), sum(hits)])
    table("Other matches", ["Queries", "Number", "With a match"], rows)


def other_shots(index: Index) -> None:
    """Every second scene and portrait guided the thresholds of matching/exposure.py, so the rest are counted apart."""
    scenes, objects = data() / "scenes", data() / "objects"
    index.update([scenes, objects], method="keypoints")
    shots, faces = sorted(scenes.glob("*/*"))[::4], sorted((objects / "Faces").iterdir())
    guides = {*sorted(scenes.iterdir())[::2], *faces[1::2]}

    def matches(query: Path, folder: Path) -> set[Path]:
        return {copy.path for copy in index.copies(query, folder=folder)}

    def row(name: str, queries: list[Path], counts: list[int]) -> list[str]:
        guided = np.array([bool({query, query.parent} & guides) for query in queries])
        return [name, *(f"{np.sum(counts, where=half)} in {half.sum()}" for half in (guided, ~guided))]

    found = in_parallel(lambda face: matches(face, objects), faces)
    has_crop = [objects / "Faces_easy" / face.name in paths for face, paths in zip(faces, found, strict=True)]
    rows = [
        row("Shots that match another shot", shots, in_parallel(lambda shot: bool(matches(shot, scenes)), shots)),
        row("`Faces`: their crops found", faces, has_crop),
        row("`Faces`: other pictures found", faces, np.subtract(list(map(len, found)), has_crop).tolist()),
    ]
    table("Other shots", ["Matches in so many queries", "Guided the thresholds", "Held out"], rows)
