"""Both papers' experiments, with their claims beside our figures."""

import random
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from benchmarks.edits import noise
from benchmarks.inputs import data
from benchmarks.tables import table
from lookalike import Index
from lookalike.evaluation.run import evaluate
from lookalike.labels import COREL_CLASSES

# The claims of Alnabriss and Abuhaiba, for the classes in the order of COREL_CLASSES.
TABLE_1 = {
    "cah:colors=uniform,distance=euclidean": [0.264, 0.357, 0.411, 0.357, 0.905, 0.504, 0.614, 0.731, 0.251, 0.352],
    "cah:distance=euclidean": [0.328, 0.419, 0.527, 0.729, 0.917, 0.859, 0.827, 0.759, 0.314, 0.529],
    "cah:colors=uniform": [0.539, 0.482, 0.544, 0.715, 0.869, 0.643, 0.688, 0.879, 0.482, 0.548],
    "cah": [0.756, 0.532, 0.613, 0.878, 0.9934, 0.881, 0.855, 0.938, 0.527, 0.649],
}
TABLE_2 = {
    5: [0.885714, 0.8, 0.76, 0.92, 1, 0.971429, 0.914286, 0.9824, 0.7388, 0.8926],
    10: [0.814, 0.739, 0.693, 0.892, 1, 0.843, 0.904, 0.972, 0.7019, 0.7693],
    20: [0.756, 0.532, 0.613, 0.8788, 0.9934, 0.4459, 0.855, 0.938, 0.527, 0.6495],
    30: [0.417, 0.389, 0.429, 0.79, 0.908, 0.382, 0.788, 0.81, 0.48, 0.52],
}
TABLE_4 = {
    "Fuzzy Club": [0.65, 0.45, 0.55, 0.7, 0.95, 0.3, 0.3, 0.85, 0.35, 0.49],
    "IRM": [0.47, 0.32, 0.31, 0.61, 0.94, 0.26, 0.62, 0.61, 0.23, 0.49],
    "Geometric Histogram": [0.125, 0.13, 0.19, 0.11, 0.16, 0.19, 0.15, 0.11, 0.22, 0.15],
    "Signature Based": [0.42, 0.46, 0.25, 0.83, 0.92, 0.95, 0.96, 0.89, 0.32, 0.28],
    "Modified ERBIR": [0.7025, 0.57, 0.4925, 0.8675, 0.9925, 0.5725, 0.835, 0.9275, 0.4975, 0.655],
}
# The claims of El Asnaoui and others: for each object, the precision and the recall, in percent.
COIL_TABLE_1 = dict.fromkeys((2, 4, 5, 6, 43, 45, 50, 59, 79, 83, 84, 86, 92, 95), (100, 19.44))
COIL_TABLE_1 |= dict.fromkeys((1, 3, 17, 46, 74, 96), (92, 18.05))
COIL_TABLE_1 |= {39: (100, 2.77), 58: (85, 16.66), 63: (100, 15.27), 93: (50, 9.72)}
COIL_QUERIES = [f"obj{number}__0.png" for number in sorted(COIL_TABLE_1)]

FIGURE_14 = {
    "noise": lambda image: noise(image, random.Random(0), []),
    "turned 90 degrees": lambda image: image.rotate(90, expand=True),
    "turned 180 degrees": lambda image: image.rotate(180),
    "turned 45 degrees": lambda image: image.rotate(45, Image.Resampling.BILINEAR),
    "turned 45 degrees, with grown corners": lambda image: image.rotate(45, Image.Resampling.BILINEAR, expand=True),
    "shifted by a tenth": lambda image: ImageChops.offset(image, image.width // 10, 0),
    "half the size": lambda image: image.reduce(2),
    "zoomed out on black": lambda image: image.crop(
        (-image.width // 8, -image.height // 8, image.width * 9 // 8, image.height * 9 // 8)
    ),
    "mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, Index(Path(temporary, "index")) as index:
        first_paper(index)
        figure_14(index, Path(temporary, "edited"))
        second_paper(index)


def first_paper(index: Index) -> None:
    corel, methods = data() / "corel1000", [*TABLE_1, "cah:space=hsi", "cah:rotation=best"]
    index.update(corel, method=methods)
    results = evaluate(index, corel, methods, cutoffs=list(TABLE_2))

    def ours(method: str, cutoff: int = 20) -> list[float]:
        return [results[method].classes[name].with_query[f"P@{cutoff}"] for name in COREL_CLASSES]

    def by_class(title: str, columns: dict[str, list[list[float]]]) -> None:
        cells = [
            [" / ".join(f"{x:.3f}" for x in row) for row in zip(*([*one, np.mean(one)] for one in column), strict=True)]
            for column in columns.values()
        ]
        table(title, ["Class", *columns], zip([*COREL_CLASSES, "**mean**"], *cells, strict=True))

    headings = ["Uniform, Euclidean", "37 colors, Euclidean", "Uniform, paper's", "37 colors, paper's"]
    by_class(
        "Table 1: P@20, ours / claimed",
        {heading: [ours(method), TABLE_1[method]] for heading, method in zip(headings, TABLE_1, strict=True)},
    )
    by_class(
        "Table 2: ours / claimed", {f"P@{cutoff}": [ours("cah", cutoff), claims] for cutoff, claims in TABLE_2.items()}
    )
    rivals = {name: [claims] for name, claims in TABLE_4.items()}
    by_class(
        "Table 4: P@20 of rivals, as the paper lists them",
        rivals | {f"Our `{one}`": [ours(one)] for one in methods[-3:]},
    )

    hits = [
        [
            int(match.path.stem) // 100 == number // 100
            for match in index.search(corel / f"{number}.jpg", method="cah", include_self=True)
        ]
        for number in range(1000)
    ]
    precisions, dice = np.mean(hits, axis=1).reshape(10, 100), np.random.default_rng(0)
    draws = [dice.permuted(precisions, axis=1)[:, :10].mean() for _ in range(5000)]
    table(
        "The paper's protocol, 5,000 times",
        ["Lowest P@20", "Median", "Highest"],
        [np.percentile(draws, [0, 50, 100]).tolist()],
    )


def figure_14(index: Index, folder: Path) -> None:
    """Each bus in turn is the query, with its edited copies added to the 1,000 pictures."""
    corel, methods = data() / "corel1000", ["cah", "cah:rotation=best", "blend"]
    found = np.zeros((100, len(FIGURE_14), len(methods)))
    for bus in range(100):
        (folder / str(bus)).mkdir(parents=True)
        for name, edit in FIGURE_14.items():
            edit(Image.open(corel / f"{300 + bus}.jpg")).save(folder / str(bus) / f"{name}.jpg", quality=90)
    index.update([corel, folder], method=methods)
    for bus in range(100):
        for column, method in enumerate(methods):
            matches = index.search(
                corel / f"{300 + bus}.jpg", method=method, folder=[corel, folder / str(bus)], include_self=True
            )
            found[bus, :, column] = [name in [match.path.stem for match in matches] for name in FIGURE_14]
    rows = [*zip(FIGURE_14, found.mean(axis=0), strict=True), ("all of them at once", found.min(axis=1).mean(axis=0))]
    table(
        "Figure 14: copies in the top 20",
        ["Edit", *(f"`{one}`" for one in methods)],
        ([name, *(f"{x:.0%}" for x in row)] for name, row in rows),
    )


def second_paper(index: Index) -> None:
    coil = data() / "coil100"
    index.update(coil, method="moments")
    listed, everything = (
        evaluate(index, coil, ["moments"], cutoffs=[14], queries=queries)["moments"] for queries in (COIL_QUERIES, None)
    )
    rows = [(f"obj{number}", listed.classes[f"obj{number}"], claims) for number, claims in sorted(COIL_TABLE_1.items())]
    rows += [("**mean**", listed.overall, (95.29, 17.70)), ("all 7,200 queries", everything.overall, ())]
    table(
        "Table 1 of the second paper, in percent",
        ["Query", "P@14", "R@14", "Claimed precision", "Claimed recall"],
        (
            [name, *(f"{100 * scores.with_query[one]:.1f}" for one in ("P@14", "R@14")), *map(str, claims or ("", ""))]
            for name, scores, claims in rows
        ),
    )
