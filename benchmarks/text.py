"""Search by text: what it finds, what its scores mean, and its time."""

import dataclasses
import functools
import itertools
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.inputs import SCRATCH, data
from benchmarks.peers import index_anew
from benchmarks.processes import command, server, time_and_memory
from benchmarks.quality import kept_index
from benchmarks.scale import index_of
from benchmarks.subjects import TRANSLATIONS
from benchmarks.tables import duration, seconds, side_by_side, table
from lookalike import Index
from lookalike.labels import COREL_CLASSES, labels_of
from lookalike.methods.embedding import unit
from lookalike.methods.semantic import Semantic

TORCH = os.environ.get("LOOKALIKE_TORCH_PYTHON")


def main() -> None:
    with kept_index("semantic") as index:
        index.update([data() / name for name in ("photos", "objects", "corel1000")], method="semantic")
        table("Scores of 0.5 and more", ["Queries", "True matches kept", "Nothing found without them"], scores(index))
        table("Subjects", ["Queries", "First", "In five", "Float: first", "Float: in five"], subjects(index))
    table("Among 100,000", ["Interface", "By text", "By a picture", "Ratio"], times())


def subject_of(photo: Path) -> str:
    return photo.stem.partition("_")[2].replace("_", " ")


def in_floats(kind: str, values: list) -> tuple[np.ndarray, float]:
    script, output = Path(__file__).with_name("torch_peer.py"), SCRATCH / "transformers.npy"
    time = float(subprocess.run([TORCH, script, kind, output, *values], check=True, capture_output=True).stdout)
    return np.load(output), time


def subjects(index: Index) -> Iterator[list[object]]:
    photos = sorted((data() / "photos").iterdir())
    chosen = [photo for photo in photos if subject_of(photo) in TRANSLATIONS]
    sets = {"400 in English": {photo: subject_of(photo) for photo in photos}}
    for at, language in enumerate(("German", "Spanish")):
        sets[f"{len(chosen)} in {language}"] = {photo: TRANSLATIONS[subject_of(photo)][at] for photo in chosen}
    if TORCH:
        pictures, theirs = in_floats("semantic", photos)
        vectors = iter(in_floats("text", [text for texts in sets.values() for text in texts.values()])[0])
    for name, texts in sets.items():
        found = [
            [one.path for one in index.search(text=text, top=5, folder=data() / "photos")] for text in texts.values()
        ]
        floats = [[photos[at] for at in np.argsort(-pictures @ next(vectors))[:5]] for _ in texts] if TORCH else []
        shares = (
            float(np.mean([photo in paths[:top] for photo, paths in zip(texts, lists, strict=True)]))
            for lists, top in itertools.product(filter(None, (found, floats)), (1, 5))
        )
        yield [name, *shares]
    if TORCH:  # our time is the whole command's; theirs leaves out starting PyTorch and loading the model
        ours = seconds(index_anew(data() / "photos", "semantic"))
        table(
            "Indexing 400",
            ["Ours", "transformers", "Times as fast"],
            [[duration(ours), duration(theirs), theirs / ours]],
        )


def scores(index: Index) -> Iterator[list[object]]:
    """Every second subject and class, since the others set the scale."""
    for name in ("photos", "objects", "corel1000"):
        paths = [file.path for file in index.files(data() / name)]
        labels = list(map(subject_of, paths)) if name == "photos" else labels_of(paths, data() / name, None)
        order = COREL_CLASSES if name == "corel1000" else list(dict.fromkeys(labels))
        kept, lacking = [], []
        for label in order[1::2]:
            true = {path for path, own in zip(paths, labels, strict=True) if own == label}
            found = {
                one.path
                for one in index.search(text=label.replace("_", " "), min_score=0.5, top=2000, folder=data() / name)
            }
            kept += [path in found for path in true]
            lacking.append(found <= true)
        yield [f"`{name}`, {len(lacking)} subjects", float(np.mean(kept)), float(np.mean(lacking))]
    strangers = map(subject_of, sorted((data() / "photos").iterdir())[1::2])
    empty = [not index.search(text=one, min_score=0.5, folder=data() / "corel1000") for one in strangers]
    yield ["Those 200 subjects in `corel1000`", "", float(np.mean(empty))]


@dataclasses.dataclass(frozen=True)
class AtRandom(Semantic):
    """Describing 100,000 pictures takes hours, and a scan takes as long whatever the signatures are."""

    def describe(self, picture):
        return unit(np.random.default_rng(int(picture.sum())).normal(size=768))


def times() -> Iterator[list[str]]:
    folder, path = inputs.library(100_000), SCRATCH / "text-100000.index"
    if not path.exists():
        shutil.copytree(index_of(100_000), path)
    picture, texts = data() / "corel1000/400.jpg", (f"a dog on beach {number}" for number in itertools.count())
    with Index(path) as index:
        index.update(folder, method=AtRandom())
        where = folder, "--no-update", "--index", path
        memory = time_and_memory("search", "--text", "a dog on a beach", *where)[1]
        with server(folder, path, "--no-update") as (client, _):
            works = {
                f"Command, in {memory} MB": (
                    lambda: command("search", "--text", next(texts), *where),
                    functools.partial(command, "search", picture, *where),
                ),
                "Python": (lambda: index.search(text=next(texts)), lambda: index.search(picture)),
                "HTTP": (
                    lambda: client.get("/search", params={"text": next(texts)}).raise_for_status(),
                    lambda: client.post("/search", content=picture.read_bytes()).raise_for_status(),
                ),
            }
            for name, both in works.items():
                side_by_side(*both, rounds=1 if "Command" in name else 6)
                text, by_picture = side_by_side(*both, rounds=7)
                yield [name, duration(text), duration(by_picture), f"{text / by_picture:.1f}"]
