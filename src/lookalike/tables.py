"""CSV files, as spreadsheets save them."""

import csv
import io
import os
import re
import unicodedata
import urllib.parse
from collections.abc import Iterator
from pathlib import Path

from lookalike.errors import UsageError
from lookalike.text import readable

Rows = list[tuple[int, list[str]]]  # each with its line number

MAX_BYTES = 256 << 20
_FORMULA = re.compile(r"\s*[=+@-](?![\d.]+$)")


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


def as_cell(text: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{readable(text)}" if _FORMULA.match(text) else readable(text)


def path_as_cell(path: Path, folder: Path | None = None) -> str:
    """From the folder, if there is one. As an address, if a spreadsheet could not keep the name as it is."""
    text = path.relative_to(folder).as_posix() if folder else str(path)
    if text != unicodedata.normalize("NFC", readable(text).strip()):
        return path.as_uri()
    return f"./{text}" if _FORMULA.match(text) else text


def path_in(cell: str) -> Path:
    if not cell.startswith("file://"):
        return Path(unicodedata.normalize("NFC", cell))
    text = os.fsdecode(urllib.parse.unquote_to_bytes(cell.removeprefix("file://")))
    return Path(text.removeprefix("/") if os.name == "nt" else text)


def _rows(text: str, delimiter: str, table: Path) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip("\0").strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UsageError(f"{table}, line {reader.line_num}: {error}; save it as CSV") from error
    return [(line, cells) for line, cells in rows if any(cells)]
