"""Signatures as CSV, NumPy or Parquet."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lookalike.arrays import Array
from lookalike.errors import UsageError, import_extra
from lookalike.ranking.search import Signatures
from lookalike.text import as_unicode


def exporter_for(path: Path) -> Callable[[Path, Signatures], None]:
    exporters = {".csv": _csv, ".npz": _npz, ".npy": _npy, ".parquet": _parquet}
    if path.suffix.lower() not in exporters:
        raise UsageError(f"cannot tell a format from {path.name}; end it with {', '.join(exporters)}")
    return exporters[path.suffix.lower()]


def _csv(path: Path, blocks: Signatures) -> None:
    # Paths are absolute, so none starts as a spreadsheet's formula does.
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for number, (paths, signatures) in enumerate(blocks):
            if number == 0:
                writer.writerow(["path", *(f"x{column}" for column in range(signatures.shape[1]))])
            for source, signature in zip(paths, signatures, strict=True):
                writer.writerow([as_unicode(source), *(f"{value:.7g}" for value in signature.tolist())])


def _npz(path: Path, blocks: Signatures) -> None:
    paths, signatures = _joined(blocks)
    with path.open("wb") as file:
        np.savez(file, paths=paths, signatures=signatures)


def _npy(path: Path, blocks: Signatures) -> None:
    paths, signatures = _joined(blocks)
    table = np.empty(len(paths), [("path", paths.dtype), ("signature", np.float32, signatures.shape[1:])])
    table["path"], table["signature"] = paths, signatures
    with path.open("wb") as file:
        np.save(file, table)


def _parquet(path: Path, blocks: Signatures) -> None:
    arrow, parquet = import_extra("pyarrow", "report"), import_extra("pyarrow.parquet", "report")
    paths, signatures = _joined(blocks)
    vectors = arrow.FixedSizeListArray.from_arrays(signatures.ravel(), signatures.shape[1])
    with path.open("wb") as file:
        parquet.write_table(arrow.table({"path": list(map(as_unicode, paths)), "signature": vectors}), file)


def _joined(blocks: Signatures) -> tuple[Array, Array]:
    paths, signatures = zip(*blocks, strict=True)
    return np.array([str(path) for block in paths for path in block]), np.concatenate(signatures, dtype=np.float32)
