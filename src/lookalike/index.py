"""The one facade. It checks arguments and passes them on; the algorithms live below it."""

import dataclasses
import os
import typing
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Self

import platformdirs

from lookalike import arguments
from lookalike.arrays import Ints
from lookalike.clearing import moves, plan, undo
from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keep, Keepers
from lookalike.clearing.places import FolderSet, Places
from lookalike.clearing.plan import Plan
from lookalike.clearing.rule import Rule
from lookalike.clearing.undo import Cleared
from lookalike.errors import PictureError, UsageError
from lookalike.grouping.dismissed import Dismissal, Dismissed
from lookalike.grouping.families import Families, Level
from lookalike.grouping.verdicts import Verdicts
from lookalike.indexing.indexer import Indexer, OnProgress, Report
from lookalike.indexing.workers import Workers
from lookalike.matching.finder import Copy, find_copies
from lookalike.matching.fingerprint import Fingerprint
from lookalike.matching.keypoints import Keypoints
from lookalike.methods import DEFAULT_METHOD, get_method
from lookalike.methods.base import Describer, Method
from lookalike.methods.cah import ColorAngleHistogram, Explanation
from lookalike.methods.palette import Colors, ColorShares, Palette
from lookalike.pictures.formats import is_picture, not_a_picture
from lookalike.pictures.preview import THUMBNAIL_SIDE, preview, thumbnail
from lookalike.pictures.read import PathLike, Region, Source, digest_of_file, read_picture
from lookalike.ranking import search
from lookalike.ranking.library import Library
from lookalike.ranking.search import Limits, Match, OwnFiles, Signatures
from lookalike.store import retention
from lookalike.store.catalogue import Catalogue
from lookalike.store.database import Database
from lookalike.store.derived import Derived
from lookalike.store.journal import Journal, Moved
from lookalike.store.migrations import FORMAT
from lookalike.store.records import File, Folders, Skipped

Where = PathLike | Sequence[PathLike] | None  # a folder, several, or the whole index


@dataclasses.dataclass(frozen=True)
class Status:
    path: Path
    format: int
    pictures: int
    folders: dict[Path, int]  # how many pictures each holds
    signatures: dict[str, int]  # by method, version and options
    skipped: list[Skipped]
    moved: list[Moved]
    excludes: dict[Path, list[str]]


class Index:
    """An index of any number of folders. Threads and processes may share it."""

    def __init__(
        self, path: PathLike | None = None, *, workers: int | None = None, progress: OnProgress | None = None
    ) -> None:
        chosen = path or os.environ.get("LOOKALIKE_INDEX") or platformdirs.user_data_path("lookalike") / "index"
        self.path = arguments.resolved(chosen)
        self._workers = arguments.worker_count(workers)
        self._progress: OnProgress = progress or (lambda _: None)
        self._database = Database(self.path)
        self._catalogue = Catalogue(self._database)
        self._journal = Journal(self._database)
        undo.recover(self._journal)
        self._library = Library(self._catalogue, Derived(self._catalogue), self._complete)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._library.release()
        self._database.close()

    def __len__(self) -> int:
        return self.count()

    def update(
        self,
        folder: Where = None,
        *,
        method: str | Method | Sequence[str | Method] = DEFAULT_METHOD,
        exclude: str | Sequence[str] | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: OnProgress | None = None,
    ) -> Report:
        """Bring folders up to date; by default, all that are indexed. `exclude` is remembered."""
        methods = [_describer(one) for one in arguments.several(method, (str, Method))]
        folders = _folders(folder) or tuple(self._catalogue.roots())
        for one in folders:
            if not one.is_dir() and not self._catalogue.knows(one):
                raise UsageError(f"{one} is not a folder; check the path")
        if not folders:
            return Report()
        team = Workers(arguments.worker_count(workers) or (None if executor else self._workers), executor)
        indexer = Indexer(self._catalogue, [*methods, Fingerprint()], team, progress or self._progress)
        report = indexer.update(folders, None if exclude is None else arguments.several(exclude, str))
        retention.sweep(self._database, self._library.derived)
        for describer in methods if report.decoded else ():
            self._library.pack(describer)
        return report

    def search(
        self,
        query: Source | None = None,
        *,
        top: int = 20,
        method: str | Method = DEFAULT_METHOD,
        folder: Where = None,
        min_score: float = 0,
        include_self: bool = False,
        like: Sequence[Source] = (),
        unlike: Sequence[Source] = (),
        region: Region | None = None,
        colors: Colors = (),
        exact: bool = False,
    ) -> list[Match]:
        """The pictures that look most like `query` and `like`, and least like `unlike`; or that have `colors`."""
        limits = Limits(_folders(folder), arguments.positive("top", top), arguments.share("min_score", min_score))
        arguments.search_terms(query, like, unlike, region, colors)
        wanted = [*arguments.pictures(query), *arguments.pictures(like)]
        unwanted, chosen = arguments.pictures(unlike), get_method(method)
        if colors:
            return search.by_palette(self._library, Palette(colors), limits)
        return search.by_examples(
            self._library, chosen, wanted, unwanted, limits, region=region, include_self=include_self, exact=exact
        )

    def search_many(self, queries: Iterable[Source], **options: typing.Any) -> list[list[Match]]:
        """One list of matches a query, with the options of `search`."""
        return [self.search(query, **options) for query in queries]

    def copies(
        self,
        query: Source,
        *,
        folder: Where = None,
        top: int | None = None,
        min_score: float = 0,
        include_self: bool = False,
    ) -> list[Copy]:
        """Where this very picture appears, edited or not."""
        least, top = (arguments.share("min_score", min_score), top if top is None else arguments.positive("top", top))
        found = find_copies(self._library, _folders(folder), query)
        own = OwnFiles([] if include_self else [query])
        return [copy for copy in found if copy.score >= least and copy.file not in own][:top]

    def duplicates(
        self,
        folder: Where = None,
        *,
        level: Level = "same",
        against: PathLike | None = None,
        keep: Keep = "best",
        protect: Where = None,
        prefer: Where = None,
    ) -> list[Group]:
        """Groups of the same picture. With `against`, only those that have files in and outside that folder."""
        arguments.one_of("level", level, Level)
        arguments.one_of("keep", keep, Keep)
        folders, other, protected, preferred = map(_folders, (folder, against, protect, prefer))
        if missing := [one for one in (*protected, *other, *preferred) if not one.is_dir()]:
            raise UsageError(f"{missing[0]} is not a folder; check the path")
        archive = FolderSet(other)
        if inner := next(filter(archive.covers, folders), None):
            raise UsageError(f"{inner} is inside {other[0]}; compare two separate folders")
        scope = (*folders, *other) if folders else ()
        places = Places(scope or tuple(self._catalogue.roots()), (*protected, *other), self._catalogue.exclusion())

        def side_of(file: File) -> bool:
            return file.path in archive

        verdicts = Verdicts()
        families = Families(self._library, scope, verdicts, self._progress, side_of if archive else None)
        keepers = Keepers(Rule(verdicts, places), verdicts, Dismissed(self._catalogue), keep, FolderSet(preferred))
        groups = [group for family in families.at(level) for group in keepers.groups(level, family)]
        wanted = (group for group in groups if not archive or len(set(map(side_of, group.files))) == 2)
        return sorted(wanted, key=lambda group: str(group.keep))

    def write_plan(self, path: PathLike, groups: Sequence[Group]) -> None:
        """A CSV file with a row for each file, whose `action` a person can change."""
        plan.write_plan(not_a_picture(arguments.resolved(path)), groups)

    def read_plan(self, path: PathLike) -> Plan:
        """What a person left in such a file, for `clear`."""
        return plan.read_plan(Path(path).expanduser(), tuple(self._catalogue.roots()))

    def clear(self, groups: Sequence[Group] | Plan, *, trash: bool = False, move_to: PathLike | None = None) -> Cleared:
        """Move the groups' spare files, or what a plan says, to the trash or to a folder, each after a last check."""
        if trash == (move_to is not None):
            raise UsageError("choose either the trash or a folder to move to")
        destination = None if move_to is None else arguments.resolved(move_to)
        clearing = moves.Clearing(self._journal, destination, tuple(self._catalogue.roots()))
        if isinstance(groups, Plan):
            return clearing.carry_out(groups.removals)
        removals, dismissed = moves.removals_of(groups, Dismissed(self._catalogue))
        cleared = clearing.carry_out(removals)
        return Cleared(cleared.moved, dismissed + cleared.skipped)

    def undo(self, folder: PathLike | None = None) -> Cleared:
        """Put back what `clear` moved to this folder; by default, what it last moved anywhere."""
        return undo.undo(self._journal, None if folder is None else arguments.resolved(folder))

    def dismiss(self, first: PathLike, *others: PathLike) -> None:
        """Remember that the first file is no duplicate of the others."""
        Dismissed(self._catalogue).add(arguments.resolved(first), _folders(others))

    def undismiss(self, first: PathLike, *others: PathLike) -> int:
        """Take that back, with no others for all of the first's pairs, and say how many pairs there were."""
        return Dismissed(self._catalogue).take_back(arguments.resolved(first), _folders(others))

    def dismissals(self) -> list[Dismissal]:
        return Dismissed(self._catalogue).listed()

    def holds(self, path: PathLike) -> bool:
        """Whether a file is one of the library's pictures, by its bytes or by its place."""
        real = arguments.resolved(path)
        roots = FolderSet(tuple(self._catalogue.roots()))
        return is_picture(real) and (real in roots or bool(self._catalogue.paths_with_digest(digest_of_file(real))))

    def forget(self, folder: PathLike) -> int:
        """Drop a folder and its signatures from the index, and say how many pictures it had."""
        (chosen,) = _folders(folder)
        if not self._catalogue.knows(chosen):
            raise UsageError(f"{chosen} is not in the index; status lists the folders that are")
        count = self.count(chosen)
        self._library.release()
        retention.forget(self._database, self._library.derived, chosen)
        return count

    def count(self, folder: Where = None) -> int:
        folders = _folders(folder)
        return self._library.view("count", folders, lambda: self._catalogue.count(folders))

    def status(self, folder: Where = None) -> Status:
        folders, catalogue = _folders(folder), self._catalogue
        counts = {one: self.count(one) for one in folders or catalogue.roots()}
        moved = [entry.as_moved for entry in self._journal.entries()]
        kinds, skipped = catalogue.kinds(), catalogue.skipped(folders)
        return Status(self.path, FORMAT, self.count(folders), counts, kinds, skipped, moved, self.excludes(folder))

    def excludes(self, folder: Where = None) -> dict[Path, list[str]]:
        """The remembered patterns that apply in a folder, by the folder that they were given for."""
        folders = _folders(folder)
        return {
            root: patterns
            for root, patterns in self._catalogue.roots().items()
            if patterns
            and (not folders or any(one.is_relative_to(root) or root.is_relative_to(one) for one in folders))
        }

    def files(self, folder: Where = None, *, start: int = 0, stop: int | None = None) -> list[File]:
        """The indexed files, by directory and name."""
        folders = _folders(folder)
        ids: Ints = self._library.view("files", folders, lambda: self._catalogue.file_ids(folders))[start:stop]
        found = self._catalogue.files_by_id(ids, folders)
        return list({found[one].identity: found[one] for one in ids.tolist() if one in found}.values())

    def file(self, file_id: int, folder: Where = None) -> File | None:
        return self._catalogue.files_by_id([file_id], _folders(folder)).get(file_id)

    def preview(self, file: File, side: int) -> bytes:
        """A file as a JPEG that any browser shows, at most `side` pixels long. Small ones are cached."""
        if not file.identity_now():
            raise PictureError(f"{file.path} has changed or gone since it was indexed")
        return thumbnail(file.path, file.digest, side) if side <= THUMBNAIL_SIDE else preview(file.path, side)

    def explain(self, picture: Source, method: str | Method = "cah", region: Region | None = None) -> Explanation:
        """A picture as `cah` sees it; for another method, as a plain histogram of the same colors."""
        chosen = get_method(method)
        histogram = chosen if isinstance(chosen, ColorAngleHistogram) else ColorAngleHistogram(sectors=1)
        return histogram.explain(read_picture(picture, region=region))

    def directories(self, folder: Where = None) -> list[Path]:
        """The directories that hold pictures."""
        return self._catalogue.directories(_folders(folder))

    def signatures(self, folder: Where = None, *, method: str | Method = DEFAULT_METHOD) -> Signatures:
        """Every file's signature, as stored, a block at a time."""
        return search.signatures(self._library, get_method(method), _folders(folder))

    def orders(self, folder: Where, files: Sequence[File], queries: Ints, method: str | Method) -> Iterator[Ints]:
        """For evaluation: whole rankings of a folder's `files`, as positions in that list, one at a time."""
        return search.orders(self._library, get_method(method), _folders(folder), files, queries)

    def _complete(self, describer: Describer, folders: Folders) -> None:
        Indexer(self._catalogue, [describer], Workers(self._workers), self._progress).complete(folders)


def _folders(where: Where) -> Folders:
    return () if where is None else tuple(map(arguments.resolved, arguments.several(where, (str, os.PathLike))))


def _describer(method: str | Method) -> Describer:
    """Beside the methods, the signatures for colors and for copies can be computed ahead of their use."""
    extras: dict[object, Describer] = {"colors": ColorShares(), "keypoints": Keypoints()}
    return extras.get(method) or get_method(method)
