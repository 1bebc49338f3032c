"""The jobs that read the graph of pairs: duplicates, missing files, audits and splits."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Unpack

from lookalike import arguments
from lookalike.audit import split
from lookalike.audit.checks import Checks
from lookalike.audit.data_set import DataSet
from lookalike.audit.finding import Findings
from lookalike.audit.related import Relations
from lookalike.audit.split import Split
from lookalike.clearing.duplicates import Policy, find_groups, find_pairs
from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keep
from lookalike.clearing.missing import missing_files
from lookalike.clearing.places import FolderSet, Places
from lookalike.clearing.review import Review
from lookalike.clearing.rule import Rule
from lookalike.errors import UsageError
from lookalike.grouping.builder import GraphBuilder, describers_for
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import Graph, Level, Pair
from lookalike.index.base import IndexBase
from lookalike.indexing.workers import Workers
from lookalike.pictures.gallery import Gallery
from lookalike.pictures.read import PathLike
from lookalike.store.filters import FilterOptions
from lookalike.store.selection import SelectedFiles, Selection, Where


class Relating(IndexBase):
    def duplicates(
        self,
        folder: Where = None,
        *,
        level: Level = "same",
        against: PathLike | None = None,
        keep: Keep = "best",
        protect: arguments.SomeFolders = None,
        prefer: arguments.SomeFolders = None,
        min_score: float = 0,
        executor: Executor | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Group]:
        """Groups of the same picture. With `against`, only those that have files in and outside that folder."""
        archive, protected, preferred = map(arguments.folders, (against, protect, prefer))
        policy = Policy(level, archive, min_score, keep, protected, preferred)
        return Gallery(find_groups(*self._graph(Selection.of(folder, **filters), policy, executor), policy))

    def pairs(
        self,
        folder: Where = None,
        *,
        level: Level = "same",
        against: PathLike | None = None,
        min_score: float = 0,
        executor: Executor | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Pair]:
        """The pairs that those groups are made of, the closest first."""
        policy = Policy(level, arguments.folders(against), min_score)
        return Gallery(find_pairs(*self._graph(Selection.of(folder, **filters), policy, executor), policy))

    def missing(self, folder: PathLike, *, against: PathLike) -> list[Path]:
        """Every file in `folder`, picture or not, that would be lost if only `against` were kept."""
        (card,), policy = arguments.folders(folder), Policy("same", arguments.folders(against))
        if not card.is_dir() or FolderSet((card,)).covers(policy.against[0]):
            raise UsageError(f"{card} must be a folder, apart from {policy.against[0]}; compare two separate folders")
        graph, _ = self._graph(Selection.of(card), policy, None)
        return missing_files(
            card, policy.against[0], graph, Rule(graph, Places()), Dismissed(self._catalogue), self._progress
        )

    def review(self, selection: Selection, level: Level) -> Review:
        """The groups, for a person to decide on."""
        graph, selected = self._graph(selection, policy := Policy(level), None)
        return Review(level, graph, find_groups(graph, selected, policy), self._catalogue)

    def audit(
        self,
        folder: PathLike | Selection,
        *,
        labels: PathLike | None = None,
        checks: str | Sequence[str] | None = None,
        level: Level | None = None,
        executor: Executor | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Findings:
        """What is wrong with a data set, the worst first. `labels` is a CSV file with classes, parts or both."""
        chosen, selection = Checks.of(checks, level), Selection.of(folder, **filters)
        data = self._data_set(selection, labels)
        chosen.fit_to(data, self._progress)
        self.prepare(selection, [*chosen.describers, *describers_for(chosen.widest_level)], facts=True)
        graph, selected = self._graph(selection, Policy(chosen.widest_level), executor)
        return chosen.findings(data, graph, self._cache, selected)

    def split(
        self,
        folder: PathLike | Selection,
        shares: Mapping[str, float],
        seed: int = 0,
        *,
        labels: PathLike | None = None,
        level: Level = "similar",
        executor: Executor | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Split:
        """Each picture's part, by class, such that no pictures that are related at this level cross parts."""
        split.check(shares, seed)
        policy, selection = Policy(level), Selection.of(folder, **filters)
        data, (graph, _) = self._data_set(selection, labels), self._graph(selection, policy, executor)
        return split.split(data, Relations(data.files, graph, level, Dismissed(self._catalogue)), shares, seed)

    def _data_set(self, selection: Selection, labels: PathLike | None) -> DataSet:
        table = None if labels is None else arguments.absolute(labels)
        return DataSet.of(self._described(selection), self._cache.selected(Selection(selection.paths)), table)

    def _graph(self, selection: Selection, policy: Policy, executor: Executor | None) -> tuple[Graph, SelectedFiles]:
        """With a verdict on each likely pair, from the store or from the workers."""
        selection = policy.widened(selection)
        if policy.level == "similar":
            self.prepare(selection, describers_for(policy.level), facts=True)  # for the times taken
        selected = self._described(selection, *describers_for(policy.level))
        workers = Workers(None if executor else self._workers, executor)
        with self._cache.lock("graph"):
            builder = GraphBuilder(self._cache, selected, workers, self._progress, policy.side_of)
            return builder.graph(policy.level, policy.min_score), selected
