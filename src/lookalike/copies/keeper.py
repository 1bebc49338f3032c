"""Which of several copies to keep, and why."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from lookalike.copies.specimen import Specimen
from lookalike.errors import PictureError
from lookalike.pictures.details import Details
from lookalike.store.records import File

Keep: TypeAlias = Literal["best", "oldest", "newest"]
_Rule = tuple[str, Callable[[File], float]]  # a reason, and a measure of which the least wins


class Keeper:
    """Orders files by the first rule on which they differ."""

    def __init__(self, keep: Keep, protected: Sequence[Path]) -> None:
        self._protected = protected
        self._details: dict[int, Details] = {}
        oldest: _Rule = ("it is the oldest", lambda file: file.modified)
        newest: _Rule = ("it is the newest", lambda file: -file.modified)
        self._chosen = {"best": [], "oldest": [oldest], "newest": [newest]}[keep]
        self._by_content: list[_Rule] = [
            ("it has the most pixels", lambda file: -file.width * file.height),
            ("it has the most metadata", lambda file: -self._details_of(file).metadata),
            ("it keeps its transparency", lambda file: -self._details_of(file).transparent),
            ("it is the least compressed", lambda file: self._details_of(file).coarseness),
        ]
        self._by_place: list[_Rule] = [
            ("it is in a protected folder", lambda file: -self.protects(file)),
            ("it is a file, not a link", lambda file: file.path.is_symlink()),
            oldest,
            ("it has the shortest path", lambda file: len(str(file.path))),
        ]

    def protects(self, file: File) -> bool:
        """By the path that names it, or by where that really leads."""
        if not self._protected:
            return False
        places = (file.path, file.path.parent.resolve() / file.path.name, Path(os.path.realpath(file.path)))
        return any(place.is_relative_to(folder) for place in places for folder in self._protected)

    def ordered(self, files: Sequence[File]) -> list[File]:
        """The keeper first."""

        def order(first: File, second: File) -> int:
            return self._decide(first, second)[0]

        return sorted(files, key=functools.cmp_to_key(order))

    def reason(self, keeper: File, runner_up: File) -> str:
        return self._decide(keeper, runner_up)[1]

    def _decide(self, first: File, second: File) -> tuple[int, str]:
        """Negative if the first wins. A file is read only if the rules get that far, and the bytes differ."""
        by_content = self._by_content if first.content != second.content else []
        for reason, measure in (*self._chosen, *by_content, *self._by_place):
            if difference := measure(first) - measure(second):
                return (-1 if difference < 0 else 1), reason
        return (-1 if str(first.path) < str(second.path) else 1), "its name comes first"

    def _details_of(self, file: File) -> Details:
        if file.content not in self._details:
            try:
                self._details[file.content] = Specimen.of(file).details(file.format)
            except PictureError:
                self._details[file.content] = Details(metadata=-1)
        return self._details[file.content]
