"""A plan: a CSV file with a row for each file of each group, whose actions a person edits."""

import csv
import dataclasses
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lookalike import tables
from lookalike.clearing.group import Group
from lookalike.clearing.moves import Known, Removal
from lookalike.clearing.places import Places, is_linked
from lookalike.errors import UsageError
from lookalike.store.records import File, Folders
from lookalike.text import readable

_COLUMNS = ["action", "group", "status", "path", "reason", "width", "height", "bytes", "keeper", "checksum"]
_NEEDED = ("action", "group", "path", "checksum")
_CLEARS = {"keep": False, "": False, "clear": True, "trash": True, "move": True, "remove": True, "delete": True}
_CHECKSUM_PREFIX = "sha256-"  # or a spreadsheet might take it for a number


@dataclasses.dataclass(frozen=True)
class Plan:
    """What a person left in a plan."""

    removals: list[Removal]

    @property
    def files(self) -> list[Path]:
        """Those to clear."""
        return [removal.file.path for removal in self.removals]

    @property
    def overruled(self) -> list[Path]:
        """Those of them that are not proven spare."""
        return [removal.file.path for removal in self.removals if not removal.places]


class _Row(NamedTuple):
    line: int
    clears: bool
    group: str
    file: Known
    proven_by: Path | None  # the keeper that made it spare


def write_plan(path: Path, groups: Sequence[Group]) -> None:
    rows = (_cells(file, group, number) for number, group in enumerate(groups, 1) for file in group.files)
    # The byte order mark tells Excel that it is UTF-8. No cell starts as a formula does.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows([_COLUMNS, *rows])


def read_plan(path: Path, roots: Folders) -> Plan:
    groups: dict[str, list[_Row]] = {}
    rows: dict[Path, _Row] = {}
    for row in _rows(path):
        if (earlier := rows.setdefault(row.file.path, row)) is row:
            groups.setdefault(row.group, []).append(row)
        elif earlier.clears != row.clears:
            raise UsageError(f"{path}, lines {earlier.line} and {row.line}: one file has two actions; remove one row")
    places, removals = Places(frozenset(roots)), []
    kept = {row.file.path: row.file for row in rows.values() if not row.clears}
    for name, members in groups.items():
        if not (staying := [row.file for row in members if not row.clears]):
            raise UsageError(f"{path}, line {members[0].line}: no file of group {name} would stay; keep at least one")
        stand_in = min(staying, key=lambda file: not file.path.exists() or is_linked(file.path))
        for row in (row for row in members if row.clears):
            keeper = kept.get(row.proven_by) if row.proven_by else None
            removals.append(Removal(row.file, keeper or stand_in, places if keeper else None))
    return Plan(removals)


def _cells(file: File, group: Group, number: int) -> list[object]:
    is_keeper = file.path == group.keep
    status = "keeper" if is_keeper else "held" if file.path in group.held else "spare"
    reason = readable(group.reason if is_keeper else group.held.get(file.path, ""))
    keeper = "" if is_keeper else tables.path_as_cell(group.keeper_of(file.path).path)
    action, checksum = "clear" if status == "spare" else "keep", _CHECKSUM_PREFIX + file.digest.hex()
    sizes = file.width, file.height, file.size
    return [action, number, status, tables.path_as_cell(file.path), reason, *sizes, keeper, checksum]


def _rows(path: Path) -> Iterator[_Row]:
    for reading in tables.readings(path):
        for at, (_, cells) in enumerate(reading):
            if set(_NEEDED) <= set(headings := [cell.lower() for cell in cells]):
                body = ((line, row) for line, row in reading[at + 1 :] if row != cells)
                return (_row(path, line, dict(zip(headings, row, strict=False))) for line, row in body)
    raise UsageError(f"{path} lacks one of the columns {', '.join(_NEEDED)}; write a plan with duplicates --csv")


def _row(plan: Path, line: int, cells: dict[str, str]) -> _Row:
    action, group, path, checksum = (cells.get(name, "") for name in _NEEDED)
    action, group = (unicodedata.normalize("NFKC", cell).lower() for cell in (action, group))
    if action not in _CLEARS:
        raise UsageError(f"{plan}, line {line}: the action '{action}' is neither keep nor clear")
    try:
        digest = bytes.fromhex(checksum.lower().removeprefix(_CHECKSUM_PREFIX))
    except ValueError:
        digest = b""
    if not (group and len(digest) == 16 and tables.path_in(path).is_absolute()):
        raise UsageError(f"{plan}, line {line}: its group, path or checksum is damaged; edit only the action")
    proven_by = tables.path_in(cells.get("keeper", "")) if cells.get("status", "").lower() == "spare" else None
    return _Row(line, _CLEARS[action], group, Known(tables.path_in(path), digest), proven_by)
