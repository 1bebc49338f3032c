"""Each picture's class: from its subfolder, a Corel or COIL name, or a CSV file, which may give its part too."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lookalike import tables
from lookalike.errors import UsageError
from lookalike.pictures.formats import has_picture_extension

COREL_CLASSES = (
    "Africa", "beaches", "buildings", "buses", "dinosaurs", "elephants", "flowers", "horses", "mountains", "food",
)  # fmt: skip
_LABEL_HEADINGS = {"label", "labels", "class", "category", "group"}
_PART_HEADINGS = {"split", "part", "set", "subset", "partition", "fold"}


class Columns(NamedTuple):
    """For each path; None where a table has no such column."""

    labels: list[str | None] | None
    parts: list[str | None] | None


def labels_of(paths: Sequence[Path], folder: Path, table: Path | None = None) -> list[str | None]:
    """A picture without a label is searched among, but is never a query or a hit."""
    if labels := (table and columns_of(paths, folder, table).labels) or from_places(paths, folder):
        return labels
    raise UsageError(f"{folder} has no labels; put each class in a subfolder, or name a CSV file with --labels")


def from_places(paths: Sequence[Path], folder: Path) -> list[str | None] | None:
    if all(re.fullmatch(r"obj\d+__\d+", path.stem) for path in paths):
        return [path.stem.partition("__")[0] for path in paths]
    parents = [os.path.dirname(path) for path in paths]
    if len(set(parents)) > 1:
        places = {parent: Path(parent).relative_to(folder) for parent in set(parents)}
        names = {parent: place.as_posix() for parent, place in places.items() if place.parts}
        return list(map(names.get, parents))
    if _are_corels([path.name for path in paths]):
        return [COREL_CLASSES[int(path.stem) // 100] for path in paths]
    return None


def _are_corels(names: list[str]) -> bool:
    """`0.jpg` to `999.jpg`, from several classes. A mere count, such as 1 to 150, is anybody's."""
    if not all(re.fullmatch(r"(0|[1-9][0-9]{0,2})\.jpg", name) for name in names):
        return False
    numbers = sorted(int(name.removesuffix(".jpg")) for name in names)
    is_count = numbers[0] <= 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    return numbers[0] // 100 != numbers[-1] // 100 and (not is_count or (numbers[0], numbers[-1] % 100) == (0, 99))


def listed_in(table: Path, paths: Sequence[Path], folder: Path) -> list[int]:
    """The positions of the pictures that a file lists."""
    return list(dict.fromkeys(position for position, _, _ in _Table(table, paths, folder).entries))


def columns_of(paths: Sequence[Path], folder: Path, path: Path) -> Columns:
    table = _Table(path, paths, folder)
    named, parts = (
        [at for at, heading in enumerate(table.headings) if heading.lower() in names]
        for names in (_LABEL_HEADINGS, _PART_HEADINGS)
    )
    filled = {at for _, _, cells in table.entries for at, cell in enumerate(cells) if cell}
    labels = named or sorted(filled - {table.file_column, *parts})
    if len(labels) > 1 or not (labels or parts):
        raise UsageError(f"{path} must have one column of labels; head it 'label'")
    if len(parts) > 1:
        raise UsageError(f"{path} has several columns of parts; head only one 'split'")
    return Columns(
        *(_column(table, at[0], paths, path, what) if at else None for at, what in ((labels, "label"), (parts, "part")))
    )


def _column(table: "_Table", column: int, paths: Sequence[Path], path: Path, what: str) -> list[str | None]:
    values: list[str | None] = [None] * len(paths)
    for position, line, cells in table.entries:
        value = unicodedata.normalize("NFC", "".join(cells[column:][:1])) or None
        if values[position] not in (None, value):
            raise UsageError(f"{path}, line {line}: {paths[position].name} already has the {what} '{values[position]}'")
        values[position] = value
    spellings = {value.casefold(): value for value in values if value}
    if odd := next((value for value in values if value and spellings[value.casefold()] != value), None):
        raise UsageError(f"{path} has both '{odd}' and '{spellings[odd.casefold()]}'; spell each {what} one way")
    return values


class _Table:
    """A spreadsheet's rows about pictures. The names in it show its delimiter, its column and its first row."""

    def __init__(self, table: Path, paths: Sequence[Path], folder: Path) -> None:
        self._positions: dict[str, set[int]] = {}
        for position, path in enumerate(paths):
            for name in (path.name, path.relative_to(folder), path.relative_to(folder.parent), path):
                self._positions.setdefault(_plain(str(name)), set()).add(position)
        for position, path in enumerate(paths):  # a path from the folder is never ambiguous
            self._positions[_plain(str(path.relative_to(folder)))] = {position}

        rows = max(tables.readings(table), key=lambda rows: self._hits(rows).total())
        if not (hits := self._hits(rows)):
            raise UsageError(f"{table} names no picture in {folder}; list file names, or paths from that folder")
        self.file_column = hits.most_common(1)[0][0]
        self.headings: list[str] = []
        self.entries: list[tuple[int, int, list[str]]] = []  # position, line and cells
        for line, cells in rows:
            name = "".join(cells[self.file_column :][:1])
            found = self._positions.get(_plain(name), set())
            if len(found) == 1:
                self.entries.append((min(found), line, cells))
            elif found:
                raise UsageError(f"{table}, line {line}: several pictures are named '{name}'; give its subfolder")
            elif cells != self.headings and (self.entries or has_picture_extension(os.fsencode(name))):
                raise UsageError(f"{table}, line {line}: '{name}' is no readable picture in {folder}; fix or remove it")
            else:
                self.headings = cells

    def _hits(self, rows: tables.Rows) -> Counter[int]:
        return Counter(at for _, cells in rows for at, cell in enumerate(cells) if _plain(cell) in self._positions)


def _plain(name: str) -> str:
    name = str(tables.path_in(name)) if name.startswith("file://") else name
    name = name.encode(errors="surrogateescape").decode(errors="surrogateescape")  # as UTF-8, whatever the locale
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")
