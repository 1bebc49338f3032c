"""Whole processes beside their peers, which get the same cores."""

import functools
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.inputs import SCRATCH, data
from benchmarks.processes import command, fresh_index, python
from benchmarks.scale import index_of
from benchmarks.tables import duration, seconds, side_by_side, table
from lookalike import describe
from lookalike.machine import usable_cores

_EVERY_FILE = (
    f"import pathlib, sys; files, cores = sorted(pathlib.Path(sys.argv[1]).rglob('*.jpg')), {usable_cores()}\n"
)
PEERS = {
    "pHash": _EVERY_FILE
    + """
import imagehash, multiprocessing, PIL.Image, scipy.fftpack
def work(file): return imagehash.phash(PIL.Image.open(file))
multiprocessing.get_context("fork").Pool(cores).map(work, files)""",
    "czkawka": "import czkawka, sys; x = czkawka.ImageSimilarity(); x.set_directories(sys.argv[1:]); x.find_similar()",
    "imgdd": "import imgdd, sys; imgdd.hash(sys.argv[1])",
    "bare reduced decoding": _EVERY_FILE
    + """
import simplejpeg, concurrent.futures
def work(file): simplejpeg.decode_jpeg(file.read_bytes(), min_width=128, min_height=128)
list(concurrent.futures.ThreadPoolExecutor(cores).map(work, files))""",
}
BARE_WALK = """
import os, sys
waiting = sys.argv[1:]
while waiting:
    for entry in os.scandir(waiting.pop()):
        waiting.append(entry.path) if entry.is_dir() else entry.stat()"""
TOGETHER = "blend", "keypoints", "neural"


def main() -> None:
    table("Indexing", ["Pictures", "Peer", "Its time", "`blend`", "`cah`"], indexing())
    table("40 iPhone HEICs", [*TOGETHER, "All three", "Beside the slowest"], [together()])
    table("Beside the least that the job takes", ["100,000 pictures", "Ours", "Floor", "Ours / floor"], floors())
    if torch := os.environ.get("LOOKALIKE_TORCH_PYTHON"):
        table("neural beside transformers", ["Method", "Times as fast", "Mean cosine", "Lowest"], neural(torch))


def index_anew(folder: Path, *methods: str) -> Callable[[], None]:
    return lambda: command("index", folder, *(f"--method={one}" for one in methods), "--index", fresh_index())


def indexing() -> Iterator[list[str]]:
    sets = {
        "1,000 camera JPEGs": inputs.camera_jpegs(1000),
        "20,000 small JPEGs": inputs.small_jpegs(20_000),
        "Corel's 1,000 JPEGs": data() / "corel1000",
    }
    for name, folder in sets.items():
        theirs = [functools.partial(python, code, folder) for code in PEERS.values()]
        blend, cah, *times = side_by_side(index_anew(folder, "blend"), index_anew(folder, "cah"), *theirs, rounds=7)
        yield [f"**{name}**", "", "", duration(blend), duration(cah)]
        for peer, time in zip(PEERS, times, strict=True):
            yield ["", peer, duration(time), f"{time / blend:.2f}x", f"{time / cah:.2f}x"]


def together() -> list[str]:
    folder = inputs.repeated("heics", list((data() / "phone").glob("IMG*")), 40)
    *alone, joint = side_by_side(*(index_anew(folder, one) for one in TOGETHER), index_anew(folder, *TOGETHER))
    return [*map(duration, [*alone, joint]), f"{joint / max(alone):.2f}"]


def floors() -> Iterator[list[str]]:
    folder, index, query = inputs.library(100_000), index_of(100_000), data() / "corel1000/400.jpg"
    works = {
        "Update, unchanged, beside `os.scandir` and `stat`": (["index", folder], BARE_WALK),
        "`search --no-update`, beside `import numpy, PIL.Image`": (
            ["search", query, folder, "--no-update"],
            "import numpy, PIL.Image",
        ),
    }
    for name, (arguments, code) in works.items():
        ours, floor = side_by_side(
            functools.partial(command, *arguments, "--index", index), functools.partial(python, code, folder), rounds=11
        )
        yield [name, duration(ours), duration(floor), f"{ours / floor:.2f}"]


def neural(torch: str) -> Iterator[list[object]]:
    """Our time is the whole command's; theirs leaves out starting PyTorch and loading the model."""
    photos, output = sorted((data() / "photos").iterdir()), SCRATCH / "transformers.npy"
    script = Path(__file__).with_name("torch_peer.py")
    theirs = float(subprocess.run([torch, script, "neural", output, *photos], check=True, capture_output=True).stdout)
    for method in ("neural", "neural:size=168"):
        cosines = np.sum([describe(photo, method) for photo in photos[::4]] * np.load(output)[::4], axis=1)
        yield [
            f"`{method}`",
            f"{theirs / seconds(index_anew(photos[0].parent, method)):.1f}",
            float(cosines.mean()),
            float(cosines.min()),
        ]
