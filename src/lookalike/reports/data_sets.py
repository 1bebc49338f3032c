"""An audit's findings, and a split, as CSV files."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from lookalike.audit.finding import Finding
from lookalike.audit.split import Split
from lookalike.tables import as_cell, path_as_cell


def write_findings(path: Path, findings: Sequence[Finding]) -> None:
    rows = (
        [path_as_cell(one.path), one.kind, one.score, as_cell(one.detail), one.other and path_as_cell(one.other)]
        for one in findings
    )
    _write(path, ["path", "kind", "score", "detail", "other"], rows)


def write_split(path: Path, folder: Path, parts: Split) -> None:
    """With paths from the folder, so that it still holds where the data set is copied to."""
    rows = ([path_as_cell(one, folder), as_cell(parts.label_of.get(one, "")), part] for one, part in parts.items())
    _write(path, ["path", "label", "split"], rows)


def _write(path: Path, headings: list[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([headings, *rows])
