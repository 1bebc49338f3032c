"""Divide each family of related files into groups, each around the file that makes the most others spare."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from lookalike.clearing.group import Group
from lookalike.clearing.places import FolderSet
from lookalike.clearing.rule import Rule
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.families import Level
from lookalike.grouping.verdicts import Verdicts
from lookalike.matching.sameness import DIFFERENT
from lookalike.store.records import File

Keep: TypeAlias = Literal["best", "oldest", "newest"]
_Preference = tuple[str, Callable[[File], float]]  # a merit, and a measure of which the least wins

_NAME_OF_A_COPY = re.compile(r"(?i)(\(\d+\)|[ _-]\(?(copy|kopie|copie|copia)( \d+)?\)?)(\.\w+)?$|^copy (\(\d+\) )?of ")
_OLDEST: _Preference = ("is the oldest", lambda file: file.modified)
_NEWEST: _Preference = ("is the newest", lambda file: -file.modified)
_LOSSY_FORMATS = ("JPEG", "HEIF", "AVIF")


class Keepers:
    """For one run over all families, since two of them may share a companion."""

    def __init__(self, rule: Rule, verdicts: Verdicts, dismissed: Dismissed, keep: Keep, prefer: FolderSet) -> None:
        self._rule, self._verdicts, self._dismissed = rule, verdicts, dismissed
        self._leaving: set[Path] = set()
        # These come before the number of files made spare, and the next ones only break a tie.
        self._demands: list[_Preference] = [
            ("is a file, not a link", lambda file: rule.is_linked(file.path)),
            ("is in a preferred folder", lambda file: file.path not in prefer),
            *{"best": [], "oldest": [_OLDEST], "newest": [_NEWEST]}[keep],
        ]
        self._among_equals: list[_Preference] = [
            ("has the most pixels", lambda file: -file.width * file.height),
            ("is in a protected folder", lambda file: not rule.places.protects(file.path)),
            ("is what the other was converted from", lambda file: file.format not in _LOSSY_FORMATS),
            (
                "is not named as a copy",
                lambda file: sum(bool(_NAME_OF_A_COPY.search(part)) for part in file.path.parts),
            ),
            _OLDEST,
            ("has the shortest path", lambda file: len(str(file.path))),
        ]

    def groups(self, level: Level, family: Sequence[File]) -> list[Group]:
        """A held file may have spare copies of its own. It is then the keeper of a further group."""
        if len(family) < 2:
            return []
        demands = {file: _measures(self._demands, file) for file in family}
        remaining = sorted(family, key=lambda file: (demands[file], _measures(self._among_equals, file), file.path))
        covered, listed, found = _Covered(self._rule, self._are_related), set[File](), []
        while len(remaining) > 1:
            candidates = [file for file in remaining if demands[file] == demands[remaining[0]]]
            keeper = self._best(candidates, remaining, covered)
            remaining.remove(keeper)
            if covered.by(keeper, remaining) or not listed.issuperset([keeper, *remaining]):
                group = self._group(level, keeper, remaining)
                if group and (group.spare or not listed.issuperset(group.files)):
                    found.append(group)
                    listed.update(group.files)
                    remaining = [file for file in remaining if file.path not in self._leaving]
        return [group for group in map(self._without_later_spares, found) if group.others]

    def _best(self, candidates: list[File], remaining: list[File], covered: "_Covered") -> File:
        counts, beaten = {}, set[File]()
        for file in candidates:
            if file not in beaten:  # what makes a file spare covers all that that file could
                beaten.update(spares := covered.by(file, remaining))
                counts[file] = len(spares)
        tied = [file for file in counts if counts[file] == max(counts.values())]
        pictures = {file.content: file for file in reversed(tied)}  # each by its best file
        poorer_than = {
            file: sum(self._verdicts.on(file, other).poorer == 0 for other in pictures.values())
            for file in pictures.values()
        }
        return min((file for file in tied if file in poorer_than), key=poorer_than.__getitem__)

    def _group(self, level: Level, keeper: File, remaining: list[File]) -> Group | None:
        members, held = [keeper], {}
        for file in remaining:
            is_apart = self._dismissed and any(self._dismissed.are_apart(file, member) for member in members)
            if not is_apart and self._are_related(keeper, file):
                members.append(file)
                if reasons := [reason.held for reason in self._rule.reasons(file, keeper, self._leaving)]:
                    held[file.path] = "; ".join(reasons)
                else:
                    self._leaving.add(file.path)
        if len(members) == 1:
            return None
        protected = frozenset(filter(self._rule.places.protects, held))
        return Group(level, members, f"it {next(self._merits(*members[:2]))}", protected, held, self._rule.places)

    def _merits(self, keeper: File, other: File) -> Iterator[str]:
        yield from (merit for merit, measure in self._demands if measure(keeper) < measure(other))
        yield from filter(None, (reason.merit for reason in self._rule.reasons(keeper, other)))
        yield from (merit for merit, measure in self._among_equals if measure(keeper) < measure(other))
        yield "comes first by name" if keeper.path < other.path else "makes the most others spare"

    def _are_related(self, first: File, second: File) -> bool:
        return not self._dismissed.are_apart(first, second) and self._verdicts.on(first, second) != DIFFERENT

    def _without_later_spares(self, group: Group) -> Group:
        held = {path: reason for path, reason in group.held.items() if path not in self._leaving}
        files = [file for file in group.files if file.path in held or file.path not in group.held]
        return dataclasses.replace(group, files=files, held=held)


class _Covered:
    """The files that each would make spare, worked out once."""

    def __init__(self, rule: Rule, are_related: Callable[[File, File], bool]) -> None:
        self._rule, self._are_related = rule, are_related
        self._known: dict[File, set[File]] = {}

    def by(self, keeper: File, remaining: list[File]) -> set[File]:
        if keeper not in self._known:
            others = (file for file in remaining if file != keeper and self._rule.is_spare(file, keeper))
            self._known[keeper] = {file for file in others if self._are_related(keeper, file)}
        return self._known[keeper].intersection(remaining) if self._known[keeper] else set()


def _measures(preferences: list[_Preference], file: File) -> list[float]:
    return [measure(file) for _, measure in preferences]
