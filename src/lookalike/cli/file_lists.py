"""The paths in a list of files: one a line or ended by zero bytes, or any output of a search."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from lookalike import tables
from lookalike.errors import UsageError

_RESULT_LINE = re.compile(r"(?:\d\.\d{4}|keep|copy|held|protected|spare|overruled)\t([^\t]+)(?:\t.*)?")
_SPELLED_OUT = re.compile(r"\\(?:[nrt]|x[01789][0-9a-f]|u20[0-9a-f]{2})")


def listed_in(source: Path) -> list[Path]:
    """A relative path counts from the current folder, or else from the list's own."""
    is_piped = str(source) == "-"
    name, data = (
        ("standard input", sys.stdin.buffer.read(tables.MAX_BYTES + 1))
        if is_piped
        else (source, tables.bytes_of(source))
    )
    if len(data) > tables.MAX_BYTES:
        raise UsageError(f"{name} is past the limit of {tables.MAX_BYTES >> 20} MiB")
    missing = None
    for text in _readings(data, name):
        found = [(line, entry, _existing(entry, source.parent)) for line, entry in _entries(text, name)]
        if all(path for *_, path in found):
            return [path for *_, path in found if path]
        missing = next(f"{name}, line {line}: there is no file '{entry}'" for line, entry, path in found if not path)
    raise UsageError(f"{missing}; list one path a line")


def _readings(data: bytes, name: object) -> Iterator[str]:
    """As a program wrote it, with the names' own bytes; then as an editor or a spreadsheet saved it."""
    yield os.fsdecode(data)
    if not data.isascii():
        yield tables.text_of(data, name)


def _entries(text: str, name: object) -> list[tuple[int, str]]:
    if re.match(r"\[\s*[]{\"]", text):
        try:
            records = [{"path": one} if isinstance(one, str) else one for one in json.loads(text)]
            entries = [
                path for one in records for path in ([one["path"]] if "path" in one else [one["keep"], *one["others"]])
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{name} is not the JSON of a search, of copies or of duplicates") from error
    elif "\0" in text:
        entries = text.split("\0")
    else:
        entries = [
            found[1] if (found := _RESULT_LINE.fullmatch(line)) else line for line in re.split(r"\r\n|\r|\n", text)
        ]
    return [(line, str(entry)) for line, entry in enumerate(entries, 1) if str(entry).strip()]


def _existing(entry: str, beside: Path) -> Path | None:
    unescaped = _SPELLED_OUT.sub(lambda found: found[0].encode().decode("unicode_escape"), entry)
    spellings = map(os.path.expanduser, (entry, unescaped, entry.strip().strip('"')))
    places = (Path(start, one) for one in spellings for start in (".", beside))
    return next(filter(os.path.exists, places), None)
