"""The table for choosing a method, and what else is claimed of `blend`."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.edits import jpeg, scaled
from benchmarks.inputs import SCRATCH, data
from benchmarks.processes import command, fresh_index
from benchmarks.tables import seconds, table
from lookalike import Index, compare
from lookalike.evaluation.run import Result, evaluate
from lookalike.labels import COREL_CLASSES
from lookalike.methods import get_method

METHODS = ["blend", "neural", "semantic", "cah", "cah:rotation=best", "moments"]
SETS = {"corel1000": ("with_query", "P@20"), "coil100": ("with_query", "P@14"), "scenes": ("without_query", "mAP")}
OBJECTS = {"objects": ("with_query", "P@20")}
COPIES = {
    "half the size": lambda image: jpeg(scaled(image, 0.5), 85),
    "JPEG quality 30": lambda image: jpeg(image, 30),
    "mirrored": lambda image: jpeg(ImageOps.mirror(image), 90),
    "quarter-turned": lambda image: jpeg(image.transpose(Image.Transpose.ROTATE_90), 90),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        blend: dict[str, Result] = {}
        heading = ["Method", "Corel P@20", "COIL P@14", "Scenes mAP", "Objects P@20", "Pictures a second", "Bytes"]
        table("Methods", heading, (method_row(method, blend) for method in METHODS))
        table(
            "blend on the classes that chose its weights, and on the others",
            ["Classes", "Corel P@20", "COIL P@14", "Scenes mAP"],
            halves(blend),
        )
        with Index(temporary) as index:
            index.update([data() / name for name in SETS])
            rows = (
                [name, *copies_first(index, data() / name, step).values()]
                for name, step in zip(SETS, (1, 7, 1), strict=True)
            )
            table("How often a copy comes first", ["Set", *COPIES], rows)
            table(
                "Errors in the next 20 on Corel",
                ["Unmarked", "After marking 20"],
                [errors_with_feedback(index, data() / "corel1000")],
            )
            table(
                "How far a score in the top 20 is from compare's",
                ["Median", "95th percentile", "Most"],
                [score_drift(index)],
            )


def kept_index(method: str) -> Index:
    """Kept between runs, since the networks take long."""
    return Index(SCRATCH / f"quality-{method.partition(':')[0]}.index")


def method_row(method: str, blend: dict[str, Result]) -> list[object]:
    size, cells = len(get_method(method).encode(np.zeros((9, 9, 3), np.uint8))), []
    with kept_index(method) as index:
        for name, (side, measure) in (SETS | OBJECTS).items():
            index.update(data() / name, method=method)
            result = evaluate(index, data() / name, [method], cutoffs=[14, 20])[method]
            cells.append(getattr(result.overall, side)[measure])
            blend.setdefault(name, result)
    name, count = ("photos", 400) if method in ("neural", "semantic") else ("coil100", 7200)
    time = seconds(lambda: command("index", data() / name, "--method", method, "--index", fresh_index()))
    return [f"`{method}`", *cells, f"{count / time:,.0f}", size]


def halves(results: dict[str, Result]) -> list[list[object]]:
    """Classes were numbered from 0 for Corel and the scenes, and from 1 for COIL; the even ones chose."""
    rows: list[list[object]] = [["even"], ["odd"]]
    for name, (side, measure) in SETS.items():
        order = {"corel1000": COREL_CLASSES, "coil100": ["", *results[name].classes]}.get(
            name, sorted(results[name].classes)
        )
        for parity, row in enumerate(rows):
            scores = [results[name].classes[label] for label in order[parity::2] if label]
            row.append(
                float(
                    np.average([getattr(one, side)[measure] for one in scores], weights=[one.queries for one in scores])
                )
            )
    return rows


def copies_first(index: Index, folder: Path, step: int) -> dict[str, float]:
    """Copies of one kind are added to the set, and each original is the query."""
    originals = [file.path for file in index.files(folder)][::step]
    with tempfile.TemporaryDirectory() as temporary:
        for name, edit in COPIES.items():
            Path(temporary, name).mkdir()
            for number, path in enumerate(originals):
                Path(temporary, name, f"{number}.jpg").write_bytes(edit(Image.open(path).convert("RGB")))
        index.update(temporary)
        return {
            name: float(
                np.mean(
                    [
                        index.search(path, top=1, folder=[folder, Path(temporary, name)])[0].path.parts[-2:]
                        == (name, f"{number}.jpg")
                        for number, path in enumerate(originals)
                    ]
                )
            )
            for name in COPIES
        }


def errors_with_feedback(index: Index, corel: Path, step: int = 1) -> tuple[float, float]:
    before, after = [], []
    for number in range(0, 1000, step):
        query = corel / f"{number}.jpg"
        found = [match.path for match in index.search(query, top=40, folder=corel)]
        like = [path for path in found[:20] if int(path.stem) // 100 == number // 100]
        steered = index.search(query, like=like, unlike=[path for path in found[:20] if path not in like], folder=corel)
        before += [int(path.stem) // 100 != number // 100 for path in found[20:]]
        after += [int(match.path.stem) // 100 != number // 100 for match in steered]
    return float(np.mean(before)), float(np.mean(after))


def score_drift(index: Index) -> list[float]:
    queries = [file.path for file in index.files(data() / "corel1000")][::10]
    gaps = [
        abs(match.score - compare(query, match.path))
        for query in queries
        for match in index.search(query, folder=query.parent)
    ]
    return np.percentile(gaps, [50, 95, 100]).tolist()
