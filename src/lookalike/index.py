"""The one facade. It takes each job through its steps; the algorithms live below it."""

import dataclasses
import functools
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Self, Unpack

import platformdirs

from lookalike import arguments
from lookalike.arrays import Ints
from lookalike.audit import split
from lookalike.audit.checks import Checks
from lookalike.audit.data_set import DataSet
from lookalike.audit.finding import Findings
from lookalike.audit.related import Relations
from lookalike.audit.split import Split
from lookalike.clearing import moves, plan, undo
from lookalike.clearing.duplicates import Policy, find_groups, find_pairs
from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keep
from lookalike.clearing.missing import missing_files
from lookalike.clearing.places import FolderSet, Places
from lookalike.clearing.plan import Plan
from lookalike.clearing.review import Review
from lookalike.clearing.rule import Rule
from lookalike.clearing.undo import Cleared
from lookalike.errors import PictureError, UsageError
from lookalike.grouping.builder import GraphBuilder, describers_for
from lookalike.grouping.dismissed import Dismissal, Dismissed
from lookalike.grouping.graph import Graph, Level, Pair
from lookalike.indexing.indexer import Indexer, Report
from lookalike.indexing.workers import Workers
from lookalike.matching.edit import CHECK_SIDE
from lookalike.matching.finder import Copy, find_copies
from lookalike.methods import DEFAULT_METHOD, get_describer, get_method
from lookalike.methods.base import Describer, Method
from lookalike.methods.cah import ColorAngleHistogram, Explanation
from lookalike.methods.fingerprint import Fingerprint
from lookalike.methods.palette import Colors
from lookalike.pictures.decode import Region
from lookalike.pictures.formats import is_picture, not_a_picture
from lookalike.pictures.gallery import Gallery
from lookalike.pictures.preview import THUMBNAIL_SIDE, preview
from lookalike.pictures.read import PathLike, Source, digest_of_file, read_picture
from lookalike.progress import OnProgress, counting, unwatched
from lookalike.ranking import search
from lookalike.ranking.cache import SearchCache
from lookalike.ranking.cost import Cost, cost_of
from lookalike.ranking.query import Query, Words
from lookalike.ranking.search import Match, Signatures
from lookalike.store import retention
from lookalike.store.catalogue import Catalogue
from lookalike.store.database import Database
from lookalike.store.decisions import Consent
from lookalike.store.derived import Derived
from lookalike.store.filters import FilterOptions
from lookalike.store.journal import Journal, Moved
from lookalike.store.migrations import FORMAT
from lookalike.store.overview import Overview
from lookalike.store.records import File, Folders, Skipped
from lookalike.store.selection import SelectedFiles, Selection, Where
from lookalike.store.thumbnails import Thumbnails
from lookalike.store.videos import Videos

SomeFolders = PathLike | Sequence[PathLike] | None


@dataclasses.dataclass(frozen=True)
class Status:
    """What an index holds."""

    path: Path
    format: int
    pictures: int
    folders: dict[Path, int]  # how many pictures each holds
    signatures: dict[str, int]  # by method, version and options
    skipped: list[Skipped]
    moved: list[Moved]
    excludes: dict[Path, list[str]]
    in_cloud: int  # files that were left alone, since opening them would download them
    ignored: dict[str, int]  # files that are no pictures, by kind


class Index:
    """An index of any number of folders. Threads and processes may share it.

    Wherever a method takes `folder`, that is a folder or a file, a list of those or of results, or None for the
    whole index. The keywords `taken`, `camera` and `min_side` filter what it holds.
    """

    def __init__(
        self, path: PathLike | None = None, *, workers: int | None = None, progress: OnProgress | None = None
    ) -> None:
        chosen = path or os.environ.get("LOOKALIKE_INDEX") or platformdirs.user_data_path("lookalike") / "index"
        self.path = arguments.resolved(chosen)
        self._workers = arguments.worker_count(workers)
        self._progress: OnProgress = progress or unwatched
        self._database = Database(self.path)
        self._catalogue = Catalogue(self._database)
        self._journal = Journal(self._database)
        self.consent = Consent(self._database)
        undo.recover(self._journal)
        self._cache = SearchCache(self._catalogue, Derived(self._catalogue))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of its files. Leaving a `with` block does this."""
        self._cache.release()
        self._database.close()

    def __len__(self) -> int:
        return self.count()

    def update(
        self,
        folder: Where = None,
        *,
        method: str | Describer | Sequence[str | Describer] = DEFAULT_METHOD,
        exclude: str | Sequence[str] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: OnProgress | None = None,
        retry: bool = False,
    ) -> Report:
        """Bring folders and files up to date. `exclude` is remembered, and `retry` tries all that failed again."""
        methods = [get_describer(one) for one in arguments.several(method, (str, Describer))]
        selected = SelectedFiles(self._catalogue, Selection.of(folder))  # as the disk has it now
        for one in selected.folders:
            if not one.is_dir() and not self._catalogue.knows(one):
                raise UsageError(f"{one} is not a folder or a file; check the path")
        team = Workers(arguments.worker_count(workers) or (None if executor else self._workers), executor)
        indexer = Indexer(self._catalogue, [*methods, Fingerprint()], team, progress or self._progress)
        report = indexer.update(selected, None if exclude is None else arguments.several(exclude, str), retry=retry)
        retention.sweep(self._database, self._cache.derived)
        for describer in methods if report.decoded else ():
            self._cache.pack(describer)
        return report

    def search(
        self,
        query: Source | Query | None = None,
        *,
        text: Words = None,
        not_text: Words = None,
        top: int = 20,
        method: str | Method | None = None,
        folder: Where = None,
        min_score: float = 0,
        include_self: bool = False,
        like: Sequence[Source] = (),
        unlike: Sequence[Source] = (),
        region: Region | None = None,
        colors: Colors = (),
        exact: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[Match]:
        """The pictures most like `query`, `like` and `text`, and least like `unlike` and `not_text`; or with `colors`.

        The method is `blend`, or `semantic` if there is a text.
        """
        if not isinstance(query, Query):
            query = Query.for_search(
                query, method=method, text=text, not_text=not_text, like=like, unlike=unlike, region=region,
                colors=colors, top=top, min_score=min_score, include_self=include_self, exact=exact,
            )  # fmt: skip
        selected = self._described(Selection.of(folder, **filters), *([] if query.partial else [query.method]))
        if query.has_text:  # the signatures may be older than the cache of models
            query.method.download(self._progress)
        return Gallery(search.matches(query, self._cache.matrix(query.method, selected), selected))

    def search_many(self, queries: Iterable[Source], **options: Any) -> list[list[Match]]:
        """One list of matches a query, with the options of `search`."""
        options["folder"] = Selection.of(options.get("folder"))  # once, since it may be an iterator
        return [self.search(query, **options) for query in queries]

    def copies(
        self,
        query: Source | Query,
        *,
        folder: Where = None,
        top: int | None = None,
        min_score: float = 0,
        include_self: bool = False,
        region: Region | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Copy]:
        """Where this very picture, or a region of it, appears, edited or not."""
        if not isinstance(query, Query):
            query = Query.for_copies(query, top, region, min_score=min_score, include_self=include_self)
        query.examples[0].picture(CHECK_SIDE)  # so that a bad query fails before keypoints are computed
        selected = self._described(
            Selection.of(folder, **filters), *([] if query.partial else describers_for("edited"))
        )
        return Gallery(find_copies(query, self._cache, selected))

    def duplicates(
        self,
        folder: Where = None,
        *,
        level: Level = "same",
        against: PathLike | None = None,
        keep: Keep = "best",
        protect: SomeFolders = None,
        prefer: SomeFolders = None,
        min_score: float = 0,
        executor: Executor | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Group]:
        """Groups of the same picture. With `against`, only those that have files in and outside that folder."""
        policy = Policy(level, _folders(against), min_score, keep, _folders(protect), _folders(prefer))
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
        policy = Policy(level, _folders(against), min_score)
        return Gallery(find_pairs(*self._graph(Selection.of(folder, **filters), policy, executor), policy))

    def missing(self, folder: PathLike, *, against: PathLike) -> list[Path]:
        """Every file in `folder`, picture or not, that would be lost if only `against` were kept."""
        (card,), policy = _folders(folder), Policy("same", _folders(against))
        if not card.is_dir() or FolderSet((card,)).covers(policy.against[0]):
            raise UsageError(f"{card} must be a folder, apart from {policy.against[0]}; compare two separate folders")
        graph, _ = self._graph(Selection.of(card), policy, None)
        return missing_files(
            card, policy.against[0], graph, Rule(graph, Places()), Dismissed(self._catalogue), self._progress
        )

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

    def review(self, selection: Selection, level: Level) -> Review:
        """The groups, for a person to decide on."""
        graph, selected = self._graph(selection, policy := Policy(level), None)
        return Review(level, graph, find_groups(graph, selected, policy), self._catalogue)

    def write_plan(self, path: PathLike, groups: Sequence[Group]) -> None:
        """A CSV file with a row for each file, whose `action` a person can change."""
        plan.write_plan(not_a_picture(arguments.resolved(path)), groups)

    def read_plan(self, path: PathLike) -> Plan:
        """What a person left in such a file, for `clear`."""
        return plan.read_plan(Path(path).expanduser(), tuple(self.roots()))

    def clear(self, groups: Sequence[Group] | Plan, *, trash: bool = False, move_to: PathLike | None = None) -> Cleared:
        """Move the groups' spare files, or what a plan says, to the trash or to a folder, each after a last check."""
        if trash == (move_to is not None):
            raise UsageError("choose either the trash or a folder to move to")
        destination = None if move_to is None else arguments.resolved(move_to)
        clearing = moves.Clearing(self._journal, Dismissed(self._catalogue), destination, tuple(self.roots()))
        removals = groups.removals if isinstance(groups, Plan) else moves.removals_of(groups)
        return clearing.carry_out(counting(removals, "Moving", self._progress))

    def undo(self, folder: PathLike | None = None, *, batch: int | None = None) -> Cleared:
        """Put back what `clear` moved to this folder, or in this `batch`; by default, what it last moved anywhere."""
        return undo.undo(self._journal, None if folder is None else arguments.resolved(folder), batch)

    def dismiss(self, first: PathLike, *others: PathLike) -> None:
        """Remember that the first file is no duplicate of the others."""
        Dismissed(self._catalogue).add(arguments.resolved(first), _folders(others))

    def undismiss(self, first: PathLike, *others: PathLike) -> int:
        """Take that back, with no others for all of the first's pairs, and say how many pairs there were."""
        return Dismissed(self._catalogue).take_back(arguments.resolved(first), _folders(others))

    def dismissals(self) -> list[Dismissal]:
        """The pairs that are marked as not duplicates."""
        return Dismissed(self._catalogue).listed()

    def dismissed(self) -> Dismissed:
        """Those pairs as groups."""
        return Dismissed(self._catalogue)

    def moved(self) -> list[Moved]:
        """The files that were cleared and can be put back, the oldest first."""
        return [entry.as_moved for entry in self._journal.entries()]

    def is_library_picture(self, path: PathLike) -> bool:
        """By its bytes or by its place; no output may overwrite such a file."""
        real = arguments.resolved(path)
        roots = FolderSet(tuple(self.roots()))
        return is_picture(real) and (real in roots or bool(self._catalogue.paths_with_digest(digest_of_file(real))))

    def forget(self, folder: PathLike) -> int:
        """Drop a folder and its signatures from the index, and say how many pictures it had."""
        chosen = arguments.resolved(folder)
        if not self._catalogue.knows(chosen):
            raise UsageError(f"{chosen} is not in the index; status lists the folders that are")
        count = self.count(chosen)
        self._cache.release()
        retention.forget(self._database, self._cache.derived, chosen)
        return count

    def count(self, folder: Where = None, **filters: Unpack[FilterOptions]) -> int:
        """How many picture files there are. One with several paths counts once."""
        return self._selected(Selection.of(folder, **filters)).count

    def has_pictures(self, folder: Where = None) -> bool:
        """Known sooner than their number."""
        return not self._cache.selected(Selection.of(folder)).is_empty()

    def has_videos(self, folder: Where = None) -> bool:
        """`duplicates` lists those too."""
        return bool(Videos(self._cache.selected(Selection.of(folder))).files())

    def count_undated(self, folder: Where = None, **filters: Unpack[FilterOptions]) -> int:
        """How many of them `taken` leaves out because they have no date."""
        return self._selected(Selection.of(folder, **filters)).undated

    def roots(self) -> list[Path]:
        """The folders that were indexed by name."""
        return list(self._catalogue.roots())

    def status(self, folder: Where = None) -> Status:
        """What is indexed, skipped, excluded and moved away."""
        selected = self._selected(Selection.of(folder))
        counts = {one: self.count(one) for one in (self.roots() if folder is None else selected.folders)}
        return Status(
            self.path, FORMAT, selected.count, counts, self._catalogue.kinds(), selected.skipped(), self.moved(),
            self.excludes(folder), selected.count_in_cloud(),
            dict(Counter(kind for _, kind in self.overview(selected.selection).ignored).most_common()),
        )  # fmt: skip

    def excludes(self, folder: Where = None) -> dict[Path, list[str]]:
        """The remembered patterns that apply in a folder, by the folder that they were given for."""
        paths = Selection.of(folder).paths
        remembered = {root: patterns for root, patterns in self._catalogue.roots().items() if patterns}
        if paths is None or not remembered:
            return remembered
        named, above = set(paths), {parent for path in paths for parent in (path, *path.parents)}
        return {root: remembered[root] for root in remembered if root in above or not named.isdisjoint(root.parents)}

    def files(
        self,
        folder: Where = None,
        *,
        start: int = 0,
        stop: int | None = None,
        by_time: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[File]:
        """The indexed files, by directory and name, or the latest first."""
        selected = self._selected(selection := Selection.of(folder, **filters))
        if by_time:
            self.prepare(selection, [], facts=True)
        found = selected.files_by_id(ids := self.overview(selection).ordered(by_time=by_time)[start:stop])
        return [found[one] for one in ids.tolist() if one in found]

    def file(self, file_id: int, folder: Where = None) -> File | None:
        """The file with this id, if it is in the folder; also after it was renamed or moved there."""
        found = self._selected(selection := Selection.of(folder)).files_by_id([file_id])
        return found.get(file_id) or self.overview(selection).successor(file_id)

    def overview(self, selection: Selection) -> Overview:
        """For browsing."""
        return self._cache.get("overview", selection, lambda: Overview(self._cache.selected(selection)))

    def preview(self, file: File, side: int) -> bytes:
        """A file as a JPEG that any browser shows, at most `side` pixels long. Small ones are cached."""
        if not file.identity_now():
            raise PictureError(f"{file.path} has changed or gone since it was indexed")
        make = functools.partial(preview, file.path, side)
        return Thumbnails(self.path).get(file.digest, side, make) if side <= THUMBNAIL_SIDE else make()

    def explain(self, picture: Source, method: str | Method = "cah", region: Region | None = None) -> Explanation:
        """A picture as `cah` sees it; for another method, as a plain histogram of the same colors."""
        chosen = get_method(method)
        histogram = chosen if isinstance(chosen, ColorAngleHistogram) else ColorAngleHistogram(sectors=1)
        return histogram.explain(read_picture(picture, region=region))

    def directories(self, folder: Where = None) -> list[Path]:
        """The directories that hold pictures."""
        return self._selected(Selection.of(folder)).directories()

    def signatures(
        self, folder: Where = None, *, method: str | Method = DEFAULT_METHOD, **filters: Unpack[FilterOptions]
    ) -> Signatures:
        """Every file's signature, as stored, a block at a time."""
        selected = self._described(Selection.of(folder, **filters), chosen := get_method(method))
        return search.signatures(chosen, self._cache.matrix(chosen, selected), selected)

    def orders(self, folder: Where, files: Sequence[File], queries: Ints, method: str | Method) -> Iterator[Ints]:
        """For evaluation: whole rankings of a folder's `files`, as positions in that list, one at a time."""
        selected = self._described(Selection.of(folder), chosen := get_method(method))
        return search.orders(chosen, self._cache.matrix(chosen, selected), selected, files, queries)

    def cost(self, selection: Selection, describers: Sequence[Describer], *, facts: bool = False) -> Cost:
        """Of `prepare`. It never waits for that."""
        selected = self._cache.selected(selection)
        return self._cache.get(
            ("cost", facts, *describers), selection, lambda: cost_of(selected, describers, facts=facts)
        )

    def prepare(self, selection: Selection, describers: Sequence[Describer], *, facts: bool = False) -> None:
        """Compute these signatures, and the facts, for the pictures that lack them; each picture is read once."""
        if self.cost(selection, describers, facts=facts).unread:
            with self._cache.lock(("preparing", facts, *describers)):  # a second search waits, and finds it done
                indexer = Indexer(self._catalogue, describers, Workers(self._workers), self._progress)
                indexer.complete(self._cache.selected(selection), facts=facts)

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

    def _selected(self, selection: Selection) -> SelectedFiles:
        """With the facts that its filters need."""
        if selection.filters.need_facts:
            self.prepare(Selection(selection.paths), [], facts=True)
        return self._cache.selected(selection)

    def _described(self, selection: Selection, *describers: Describer) -> SelectedFiles:
        """The step before any search: the selection must be indexed, and have these signatures."""
        if unknown := self._selected(selection).unknown:
            raise UsageError(f"{unknown[0]} is not in the index; index it first")
        self.prepare(selection, describers)
        return self._cache.selected(selection)


def _folders(folders: SomeFolders) -> Folders:
    return () if folders is None else tuple(map(arguments.resolved, arguments.several(folders, (str, os.PathLike))))
