"""A folder as a data set: each picture with its class and its part."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from lookalike import labels
from lookalike.errors import UsageError
from lookalike.store.records import File, Skipped
from lookalike.store.selection import SelectedFiles

_PART = re.compile(r"(?:^|[\W_])(train(?:ing)?|val(?:id(?:ation)?)?|dev|eval|test(?:ing)?|holdout)(?![a-z])", re.I)


@dataclasses.dataclass(frozen=True)
class DataSet:
    files: list[File]  # by every path: a link from one part into another is a leak too
    skipped: list[Skipped]
    label_of: dict[Path, str]  # empty unless there are two classes
    part_of: dict[Path, str]

    @classmethod
    def of(cls, selected: SelectedFiles, whole: SelectedFiles, table: Path | None) -> Self:
        """`whole` is the folder, of which filters may have selected some. The table's columns go before folders."""
        if len(whole.folders) != 1:
            raise UsageError("a data set is one folder; name that")
        root, files = whole.folders[0], _every_path(selected)
        if not files:
            raise UsageError(f"the index has no pictures in {root}; update it first")
        paths = [file.path for file in (_every_path(whole) if whole is not selected else files)]
        parts, places = _parts_of(paths, len(root.parts))
        classes = labels.from_places(places, root)
        if table:
            listed = labels.columns_of([*paths, *(one.path for one in whole.skipped([]))], root, table)
            classes, parts = listed.labels or classes, listed.parts or parts
        return cls(files, selected.skipped([]), _if_several(paths, classes), _if_several(paths, parts))

    def parts_by_seniority(self) -> list[str]:
        """Of a pair in two parts, the picture in the later one is the leak."""
        return sorted(
            set(self.part_of.values()), key=lambda part: ("train" not in part.lower(), "test" in part.lower(), part)
        )


def _every_path(selected: SelectedFiles) -> list[File]:
    files = (file for holders in selected.paths_with(selected.contents).values() for file in holders)
    return sorted(files, key=lambda file: str(file.path))


def _parts_of(paths: list[Path], top: int) -> tuple[list[str | None], list[Path]]:
    """Each one's part, and its path without that. A class may be named "train", so half of a level must fit."""
    folders = [path.parts[:-1] for path in paths]
    for depth in range(top, max(map(len, folders))):
        names = {one[depth] for one in folders if len(one) > depth}
        parts = set(filter(_PART.search, names))
        if len(parts) >= max(2, len(names) / 2):
            found = [one[depth] if len(one) > depth and one[depth] in parts else None for one in folders]
            return found, [
                Path(*path.parts[:depth], *path.parts[depth + 1 :]) if part else path
                for path, part in zip(paths, found, strict=True)
            ]
    return [None] * len(paths), paths


def _if_several(paths: Sequence[Path], values: Sequence[str | None] | None) -> dict[Path, str]:
    found = {path: value for path, value in zip(paths, values or (), strict=False) if value}
    return found if len(set(found.values())) > 1 else {}
