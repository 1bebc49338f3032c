"""`audit` and `split` on `objects` with planted faults, and their time beside cleanvision."""

import csv
import functools
import json
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from benchmarks import inputs
from benchmarks.inputs import SCRATCH, data
from benchmarks.processes import command, fresh_index, python, time_and_memory
from benchmarks.quality import kept_index
from benchmarks.tables import duration, side_by_side, table
from lookalike import Index

CLEANVISION = """
import json, sys, cleanvision
lab = cleanvision.Imagelab(sys.argv[1])
lab.find_issues()
found = {kind: list(lab.issues.index[lab.issues[f"is_{kind}_issue"]]) for kind in ("blurry", "dark", "light")}
json.dump(found, open(sys.argv[2], "w"))
"""
FLAWS = {
    "blurry": lambda image, dice: image.filter(ImageFilter.GaussianBlur(dice.uniform(1.5, 5))),
    "dark": lambda image, dice: ImageEnhance.Brightness(image).enhance(dice.uniform(0.08, 0.3)),
    "bright": lambda image, dice: ImageEnhance.Brightness(image).enhance(dice.uniform(3, 5)),
}


def main() -> None:
    with kept_index("neural") as index, tempfile.TemporaryDirectory() as temporary:
        index.update(data() / "objects")
        table("Planted faults, F1", ["Fault", "Ours", "cleanvision"], flaws(index, Path(temporary, "flaws")))
        table("Subjects", ["Measure", "Result"], subjects(index, Path(temporary)))
    table("Quality and `same` checks on 10,000", ["Ours", "cleanvision", "Times as fast"], [beside_cleanvision()])
    table("The whole audit", ["Pictures", "Time", "Peak memory"], map(growth, (2000, 20_000)))


def classes() -> list[Path]:
    """Without the two that hold crops of others."""
    return [one for one in sorted((data() / "objects").iterdir()) if one.name not in ("Faces_easy", "flamingo_head")]


def copied(folders: list[Path], target: Path) -> list[Path]:
    for folder in folders:
        shutil.copytree(folder, target / folder.name, copy_function=shutil.copyfile).chmod(0o755)
    return sorted(target.glob("*/*"))


def f1(found: set, true: set) -> float:
    return 2 * len(found & true) / (len(found) + len(true))


def flaws(index: Index, folder: Path) -> Iterator[list[object]]:
    """Each in 5% of the classes that set no limit."""
    dice, paths = random.Random(0), copied(sorted((data() / "objects").iterdir())[1::2], folder)
    dice.shuffle(paths)
    planted = {kind: paths[at::20] for at, kind in enumerate(FLAWS)}
    for kind, spoil in FLAWS.items():
        for path in planted[kind]:
            spoil(Image.open(path).convert("RGB"), dice).save(path, quality=90)
    index.update(folder, method=[])
    ours = index.audit(folder, checks="quality")
    python(CLEANVISION, folder, output := SCRATCH / "cleanvision.json")
    for kind, theirs in zip(FLAWS, json.loads(output.read_text()).values(), strict=True):
        found = {one.path for one in ours if one.kind == kind}, set(map(Path, theirs))
        yield [kind, *(f1(one, set(planted[kind])) for one in found)]


def subjects(index: Index, temporary: Path) -> Iterator[list[object]]:
    for name, folders in (("the 24 classes that set no limit", classes()[1::2]), ("all 49", classes())):
        paths = copied(folders, folder := temporary / name)
        index.update(folder, method=[])
        yield [
            f"5% wrong labels in {name}, F1",
            float(np.mean([wrong_labels(index, paths, seed) for seed in range(5)])),
        ]
    dice = random.Random(0)
    strangers = {
        Path(shutil.copyfile(path, dice.choice(paths).with_name(f"stranger {path.name}")))
        for path in dice.sample(sorted((data() / "scenes").glob("*/*")), 20)
    }
    index.update(folder, method=[])
    worst = index.audit(folder, checks="outlier,mislabeled")[:30]
    yield ["Of 20 `scenes` among those, in the 30 worst", len(strangers & {one.path for one in worst})]
    yield ["Findings in `objects` as it is", len(index.audit(data() / "objects"))]
    parts = index.split(data() / "objects", {"train": 80, "val": 10, "test": 10})
    faces = [(face, face.parents[1] / "Faces_easy" / face.name) for face in (data() / "objects/Faces").iterdir()]
    heads = (data() / "objects/flamingo_head").iterdir()
    crops = faces + [
        (head, one.path) for head in heads for one in index.copies(head, folder=data() / "objects/flamingo")
    ]
    yield [
        f"Of {len(crops)} crops of `Faces` and `flamingo`, across a split",
        sum(parts[a] != parts[b] for a, b in crops),
    ]


def wrong_labels(index: Index, paths: list[Path], seed: int) -> float:
    dice, names, folder = random.Random(seed), sorted({path.parent.name for path in paths}), paths[0].parents[1]
    wrong = {
        path: dice.choice([one for one in names if one != path.parent.name])
        for path in dice.sample(paths, len(paths) // 20)
    }
    with (labels := folder.with_suffix(".csv")).open("w", newline="") as stream:
        csv.writer(stream).writerows((path, wrong.get(path, path.parent.name)) for path in paths)
    return f1({one.path for one in index.audit(folder, labels=labels, checks="mislabeled")}, set(wrong))


def beside_cleanvision() -> list[object]:
    folder = inputs.small_jpegs(10_000)
    ours, theirs = side_by_side(
        lambda: command("audit", folder, "--checks", "quality,duplicate,unreadable", "--index", fresh_index()),
        functools.partial(python, CLEANVISION, folder, SCRATCH / "cleanvision.json"),
        rounds=1,
    )
    return [duration(ours), duration(theirs), f"{theirs / ours:.1f}"]


def growth(count: int) -> list[str]:
    """On drawings, since we lack so many unrelated photos: 20 classes in two parts, and a leak in every 100."""
    if not (folder := SCRATCH / f"drawings-{count}").exists():
        for number in range(count):
            (place := folder / ("train" if number % 10 else "test") / str(number // 10 % 20)).mkdir(
                parents=True, exist_ok=True
            )
            is_leak = number % 100 == 0
            drawing(number + is_leak).crop((8 * is_leak, 0, 160, 120)).save(place / f"{number}.jpg")
    time, memory = time_and_memory("audit", folder, "--index", fresh_index())
    return [f"{count:,}", duration(time), f"{memory} MB"]


def drawing(seed: int) -> Image.Image:
    dice = random.Random(seed)
    pen = ImageDraw.Draw(image := Image.new("RGB", (160, 120), tuple(dice.randbytes(3))))
    for _ in range(25):
        x, y = dice.randrange(160), dice.randrange(120)
        pen.polygon([(x + dice.gauss(0, 20), y + dice.gauss(0, 20)) for _ in range(4)], tuple(dice.randbytes(3)))
    return image
