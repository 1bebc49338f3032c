"""Time and memory at 10,000, 100,000 and a million pictures, and the queries at a million."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import faiss
import numpy as np

from benchmarks import inputs
from benchmarks.inputs import SCRATCH, data
from benchmarks.processes import fresh_index, time_and_memory
from benchmarks.tables import duration, side_by_side, table
from lookalike import Index, describe
from lookalike.machine import usable_cores
from lookalike.methods import get_method
from lookalike.ranking.matrix import SignatureMatrix
from lookalike.store.selection import Selection

SIZES = [10_000, 100_000, 1_000_000]


def main() -> None:
    columns = [growth(size) for size in SIZES]
    rows = ([work, *(column[work] for column in columns)] for work in columns[0])
    table("Growth: time and peak memory of the command", ["", *(f"{size:,}" for size in SIZES)], rows)
    queries(SIZES[-1])


def index_of(size: int, *methods: str) -> Path:
    """Kept between runs, and only brought up to date."""
    with Index(SCRATCH / f"library-{size}.index") as index:
        index.update(inputs.library(size), method=methods or "blend")
        return index.path


def growth(size: int) -> dict[str, str]:
    folder, path = inputs.library(size), fresh_index(f"library-{size}")
    query, objects, results = data() / "corel1000/400.jpg", sorted((data() / "objects").glob("*/*")), {}
    hundreds = [inputs.repeated(f"added-{part}", objects[part::4], 100) for part in range(4)]

    def measure(work: str, *commands: list[object]) -> None:
        seconds, megabytes = np.median([time_and_memory(*one, "--index", path) for one in commands], axis=0)
        results[work] = f"{duration(seconds)}, {megabytes:.0f} MB"

    measure("Index with `blend` and `cah`", ["index", folder, "--method", "blend", "--method", "cah"])
    results["Size of the index"] = f"{sum(file.stat().st_size for file in path.rglob('*')) / 10**6:,.0f} MB"
    measure("Update, unchanged", *[["index", folder]] * 3)
    measure("Search with `--no-update`", *[["search", query, "--no-update"]] * 3)
    before = set(path.glob("derived/*"))
    measure("Add 100 pictures", *(["index", added] for added in hundreds[:3]))
    written = sum(file.stat().st_size for file in set(path.glob("derived/*")) - before)
    results["Matrix written for 300"] = f"{written / 1000:,.0f} kB"
    (path / "checked").unlink()
    measure("Add 100, with the weekly check", ["index", hundreds[3]])
    return results


def queries(size: int) -> None:
    folder = inputs.library(size)
    with Index(index_of(size, "blend", "cah")) as index:
        indexed = [index.files(folder, start=start, stop=start + 1)[0].path for start in range(0, size, size // 100)]
        table("An exact `cah` query", ["Beside", "Its time", "`paper`", "`euclidean`"], exact_scan(index, indexed[:10]))
        heading = ["Method", "Exact", "Clustered", "Ratio", "Top 20 kept", "`Index.search`"]
        table("A clustered query", heading, (clustered(index, method, indexed) for method in ("cah", "blend")))


def matrix_of(index: Index, method: str) -> SignatureMatrix:
    return index._cache.matrix(get_method(method), index._cache.selected(Selection()))


def exact_scan(index: Index, paths: list[Path]) -> list[list[str]]:
    blocks = [codes for _, codes in matrix_of(index, "cah").rows()]
    in_floats, in_bytes = faiss.IndexFlatL2(296), faiss.IndexScalarQuantizer(296, faiss.ScalarQuantizer.QT_8bit_direct)
    for codes, peer in itertools.product(blocks, (in_floats, in_bytes)):
        peer.add(codes.astype(np.float32))
    vectors = [np.float32(np.rint(255 * describe(path, "cah")))[None] for path in paths]
    with ThreadPoolExecutor(usable_cores()) as pool:
        ours, euclidean, *theirs = side_by_side(
            lambda: index.search_many(paths, method="cah", exact=True),
            lambda: index.search_many(paths, method="cah:distance=euclidean", exact=True),
            *(lambda peer=peer: [peer.search(vector, 20) for vector in vectors] for peer in (in_floats, in_bytes)),
            lambda: [list(pool.map(lambda codes: codes.view(np.uint64).max(), blocks)) for _ in paths],
            rounds=9,
        )
    names = ["faiss `IndexFlatL2`", "faiss `IndexScalarQuantizer`, 8 bits", "Only reading the bytes"]
    return [
        ["**Ours**", "", duration(ours / len(paths)), duration(euclidean / len(paths))],
        *(
            [name, duration(time / len(paths)), f"{time / ours:.2f}x", f"{time / euclidean:.2f}x"]
            for name, time in zip(names, theirs, strict=True)
        ),
    ]


def clustered(index: Index, name: str, indexed: list[Path]) -> list[object]:
    """The candidates before any re-ranking, which `Index` does not show."""
    method = get_method(name)
    matrix = matrix_of(index, name)
    own = [method.pack(describe(path, method)) for path in indexed]

    def tops(signatures: list[np.ndarray], exact: bool) -> list[set[int]]:
        found = (
            matrix.best(lambda rows, one=one: method.likeness(one, rows), 20, None if exact else one)
            for one in signatures
        )
        return [set(candidates.contents[:20]) for candidates in found]

    def kept(signatures: list[np.ndarray]) -> str:
        pairs = zip(tops(signatures, True), tops(signatures, False), strict=True)
        return f"{np.mean([len(exact & quick) for exact, quick in pairs]) / 20:.1%}"

    exact, quick, whole = side_by_side(
        lambda: tops(own, True), lambda: tops(own, False), lambda: index.search_many(indexed, method=name)
    )
    return [
        f"`{name}`",
        duration(exact / len(own)),
        duration(quick / len(own)),
        f"{exact / quick:.1f}",
        kept(own),
        duration(whole / len(own)),
    ]
