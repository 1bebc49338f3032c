"""CSV files, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from lookalike.errors import UsageError

Rows = list[tuple[int, list[str]]]  # each with its line number

MAX_BYTES = 256 << 20


def readings(table: Path) -> Iterator[Rows]:
    """The rows that are not empty, once for each delimiter. Only the caller can tell which makes sense."""
    text = text_of(bytes_of(table), table)
    return (_rows(text, delimiter, table) for delimiter in ",;\t|")


def bytes_of(table: Path) -> bytes:
    try:
        if table.stat().st_size > MAX_BYTES:
            raise UsageError(f"{table} is past the limit of {MAX_BYTES >> 20} MiB")
        return table.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {table}: {error.strerror}") from error


def text_of(data: bytes, name: object) -> str:
    import charset_normalizer

    text = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise UsageError(f"{name} is not text; save it in UTF-8")
    return str(text)


def _rows(text: str, delimiter: str, table: Path) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip("\0").strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UsageError(f"{table}, line {reader.line_num}: {error}; save it as CSV") from error
    return [(line, cells) for line, cells in rows if any(cells)]
