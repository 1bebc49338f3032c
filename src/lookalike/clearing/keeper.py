"""Make a group of each family of related files, around the file that makes the most others spare."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from lookalike.clearing.group import Group
from lookalike.clearing.places import FolderSet
from lookalike.clearing.rule import Rule
from lookalike.grouping.graph import Graph, Level
from lookalike.matching.sameness import Sameness
from lookalike.store.records import File

Keep: TypeAlias = Literal["best", "oldest", "newest"]
_Preference = tuple[str, Callable[[File], float]]  # a merit, and a measure of which the least wins

_NAME_OF_A_COPY = re.compile(r"(?i)(\(\d+\)|[ _-]\(?(copy|kopie|copie|copia)( \d+)?\)?)(\.\w+)?$|^copy (\(\d+\) )?of ")
_OLDEST: _Preference = ("is the oldest", lambda file: file.modified)
_NEWEST: _Preference = ("is the newest", lambda file: -file.modified)
_LOSSY_FORMATS = ("JPEG", "HEIF", "AVIF")


class Keepers:
    """For one run over all families, since two of them may share a companion."""

    def __init__(self, rule: Rule, graph: Graph, keep: Keep, prefer: FolderSet, chosen: File | None = None) -> None:
        self._rule, self._graph = rule, graph
        self._leaving: set[Path] = set()
        # These come before the number of files made spare, and the next ones only break a tie.
        self._demands: list[_Preference] = [
            ("was chosen by you", lambda file: file != chosen),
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

    def group(self, level: Level, family: Sequence[File]) -> Group:
        demands = {file: _measures(self._demands, file) for file in family}
        files = sorted(family, key=lambda file: (demands[file], _measures(self._among_equals, file), file.path))
        covered = self._covered(files)
        candidates = [file for file in covered if demands[file] == demands[files[0]]]
        keeper = self._best_shot(candidates) if level == "similar" else self._best(candidates, covered)
        # A held file may have spare copies of its own.
        replaced_by, staying = dict[Path, File](), {keeper}
        for source in dict.fromkeys([keeper, *sorted(covered, key=lambda file: (demands[file], -len(covered[file])))]):
            for file in covered[source] if source.path not in replaced_by else ():
                if (
                    file not in staying
                    and file.path not in replaced_by
                    and not any(self._rule.reasons(file, source, self._leaving))
                ):
                    replaced_by[file.path] = source
                    staying.add(source)
                    self._leaving.add(file.path)
        others = [file for file in files if file != keeper]
        held = {file.path: self._why_held(file, keeper) for file in others if file.path not in replaced_by}
        return Group(
            level, [keeper, *others], f"it {next(self._merits(level, keeper, others[0]))}",
            frozenset(filter(self._rule.places.protects, held)), held,
            {path: source for path, source in replaced_by.items() if source != keeper}, self._rule.places,
        )  # fmt: skip

    def _covered(self, files: list[File]) -> dict[File, list[File]]:
        """The files that each would make spare. One that an earlier file makes spare could do no better."""
        holders: dict[int, list[File]] = {}
        for file in files:
            holders.setdefault(file.content, []).append(file)
        covered, beaten = dict[File, list[File]](), set[File]()
        for source in (file for file in files if file not in beaten):
            copies = (
                file for content in sorted(self._graph.held_by(source.content)) for file in holders.get(content, ())
            )
            covered[source] = [file for file in copies if file != source and self._rule.is_spare(file, source)]
            beaten.update(covered[source])
        return covered

    def _best(self, candidates: list[File], covered: dict[File, list[File]]) -> File:
        most = max(len(covered[file]) for file in candidates)
        tied = [file for file in candidates if len(covered[file]) == most]
        rivals = {file.content for file in tied}

        def richer_rivals(file: File) -> int:
            near = rivals.intersection(self._graph.neighbors(file.content))
            return sum(self._graph.verdict(file.content, rival).poorer == 0 for rival in near)

        return min(tied, key=richer_rivals)

    def _best_shot(self, candidates: list[File]) -> File:
        """A small copy or a crop looks sharper for each of its pixels, so those do not count."""
        contents, most = {file.content for file in candidates}, max(file.width * file.height for file in candidates)
        copies = {
            one
            for content in contents
            for one in self._graph.held_by(content)
            if content not in self._graph.held_by(one)
        }
        whole = [file for file in candidates if file.width * file.height >= most / 2 and file.content not in copies]
        merits = {content: found.merit for content in contents if (found := self._graph.inspections.get(content))}
        return max(whole or candidates, key=lambda file: merits.get(file.content, -math.inf))

    def _why_held(self, file: File, keeper: File) -> str:
        return "; ".join(reason.held for reason in self._rule.reasons(file, keeper, self._leaving))

    def _merits(self, level: Level, keeper: File, other: File) -> Iterator[str]:
        yield from (merit for merit, measure in self._demands if measure(keeper) < measure(other))
        if level == "similar" and self._graph.verdict(keeper.content, other.content).sameness < Sameness.TURNED:
            yield "is the sharpest and best exposed shot"
        yield from filter(None, (reason.merit for reason in self._rule.reasons(keeper, other)))
        yield from (merit for merit, measure in self._among_equals if measure(keeper) < measure(other))
        yield "comes first by name" if keeper.path < other.path else "makes the most others spare"


def _measures(preferences: list[_Preference], file: File) -> list[float]:
    return [measure(file) for _, measure in preferences]
