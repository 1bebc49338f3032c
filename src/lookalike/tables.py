"""CSV files, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from lookalike.errors import UsageError

Rows = list[tuple[int, list[str]]]  # each with its line number

_MAX_BYTES = 256 << 20


def readings(table: Path) -> Iterator[Rows]:
    """The rows that are not empty, once for each delimiter. Only the caller can tell which makes sense."""
    text = _text_of(table)
    return (_rows(text, delimiter, table) for delimiter in ",;\t|")


def _text_of(table: Path) -> str:
    try:
        if table.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{table} is past the limit of {_MAX_BYTES >> 20} MiB")
        text = charset_normalizer.from_path(table, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    except OSError as error:
        raise UsageError(f"cannot read {table}: {error.strerror}") from error
    if text is None:
        raise UsageError(f"{table} is not text; save it as CSV in UTF-8")
    return str(text)


def _rows(text: str, delimiter: str, table: Path) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip("\0").strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UsageError(f"{table}, line {reader.line_num}: {error}; save it as CSV") from error
    return [(line, cells) for line, cells in rows if any(cells)]
