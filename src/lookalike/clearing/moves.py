"""Move files away, each with its companions, and only while its keeper is there. Nothing is overwritten."""

import dataclasses
import itertools
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from lookalike.clearing import trash
from lookalike.clearing.companions import Companions
from lookalike.clearing.group import Group
from lookalike.clearing.places import FolderSet, Places, is_linked
from lookalike.clearing.relocation import holds, relocate
from lookalike.clearing.rule import lacks_companions
from lookalike.clearing.undo import Cleared, roll_back
from lookalike.errors import PictureError, UsageError
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import Level
from lookalike.pictures.read import digest_of_file
from lookalike.pictures.walk import Stamp, stamp_of
from lookalike.store.journal import Entry, Journal
from lookalike.store.records import File, Folders, Skipped


class Known(NamedTuple):
    """A file, as it was when the decision was made."""

    path: Path
    digest: bytes


class Removal(NamedTuple):
    file: Known
    keeper: Known
    places: Places | None  # to check a spare file again; None if a person has overruled the rule

    @classmethod
    def of(cls, file: File, group: Group, places: Places | None) -> Self:
        keeper = group.keeper_of(file.path)
        return cls(Known(file.path, file.digest), Known(keeper.path, keeper.digest), places)


def check_level(level: Level) -> None:
    if level in ("edited", "similar"):
        raise UsageError(
            f"{level} pictures differ from each other, so they are never cleared unseen; use --csv and clear"
        )


def check_destination(folder: Path, roots: Folders) -> None:
    """In a searched folder, a moved copy could later be chosen as the keeper."""
    if FolderSet(roots).covers(folder):
        raise UsageError(f"{folder} is inside an indexed folder; choose a place outside it")


def removals_of(groups: Sequence[Group]) -> list[Removal]:
    """Of their spare files."""
    afresh = {id(group.places): dataclasses.replace(group.places) for group in groups}
    for group in groups:
        check_level(group.level)
    return [Removal.of(file, group, afresh[id(group.places)]) for group in groups for file in group.spare_files]


class Clearing:
    """One batch of moves: to a folder, or without one to the trash."""

    def __init__(self, journal: Journal, dismissed: Dismissed, folder: Path | None, roots: Folders) -> None:
        if folder:
            check_destination(folder, roots)
        self._journal, self._dismissed, self._folder, self._roots = journal, dismissed, folder, roots
        self._companions = Companions()
        self._batch = 0

    def carry_out(self, removals: Iterable[Removal]) -> Cleared:
        """A file that fails a check stays."""
        result = Cleared()
        with self._journal.locked():
            roll_back(self._journal)
            self._batch = time.time_ns()
            for removal in removals:
                try:
                    result.moved += (entry.as_moved for entry in self._remove(removal))
                except (OSError, PictureError) as error:
                    result.skipped.append(Skipped(removal.file.path, getattr(error, "strerror", None) or str(error)))
        return result

    def _remove(self, removal: Removal) -> list[Entry]:
        keeper_stamp = _checked(removal)
        if removal.places and self._dismissed.has_pair(removal.file.path, removal.keeper.path):
            raise PictureError(f"it was marked as no duplicate of {removal.keeper.path}")
        files = [removal.file, *(Known(path, digest_of_file(path)) for path in self._moving_companions(removal))]
        entries = [
            Entry(0, self._batch, file.path, place, removal.keeper.path, file.digest, trashed=not self._folder)
            for file, place in zip(files, self._free_places([file.path for file in files]), strict=True)
        ]
        try:
            entries = self._journal.begin(entries)
            for entry in entries:
                _move(entry)
            # Two paths can lead to one file without showing it, as on a share that is mounted twice.
            if _stamp(removal.keeper.path) != keeper_stamp:
                raise PictureError(f"moving it took {removal.keeper.path} away too, so it was put back")
            if self._folder or trash.IS_FREEDESKTOP:
                self._journal.settle(entries)
                return entries
        finally:
            roll_back(self._journal)
        return [self._hand_to_system_trash(entry) for entry in entries]

    def _moving_companions(self, removal: Removal) -> list[Path]:
        path, keeper, places = removal.file.path, removal.keeper.path, removal.places
        if places and (orphans := self._companions.orphans(path, keeper)):
            raise PictureError(f"it now {lacks_companions(orphans)}")
        return [
            companion
            for companion in self._companions.of(path)
            if not self._companions.is_shared(companion, path)
            and companion not in self._companions.of(keeper)
            and self._companions.is_matched(companion, path, keeper)
            and not (places.reason_to_stay(companion) if places else is_linked(companion))
        ]

    def _free_places(self, paths: list[Path]) -> list[Path]:
        """All get the same number, so that a companion is still named after its picture."""
        if self._folder:
            root = min((root for root in self._roots if paths[0].is_relative_to(root)), default=paths[0].parent)
            folder = self._folder / paths[0].parent.relative_to(root)
        elif trash.IS_FREEDESKTOP:
            folder = trash.folder_for(paths[0])
        else:  # only a trial, since no file can be fetched back from the other systems' trashes
            return [path.with_name(f".lookalike-{path.name}") for path in paths]

        def is_taken(place: Path) -> bool:
            return os.path.lexists(place) or (not self._folder and os.path.lexists(trash.label_of(place)))

        return next(places for places in _numbered(folder, paths) if not any(map(is_taken, places)))

    def _hand_to_system_trash(self, entry: Entry) -> Entry:
        trash.send_to_system_trash(entry.source)
        self._journal.settle(written := self._journal.begin([entry._replace(id=0, destination=None)]))
        return written[0]


def _checked(removal: Removal) -> Stamp | None:
    """Raise unless both files are as they were judged. Returns the keeper's stamp."""
    file, keeper, places = removal
    stamps = _stamp(file.path), _stamp(keeper.path)
    for known, stamp in zip((file, keeper), stamps, strict=True):
        if stamp is None:
            raise PictureError(f"{known.path} is gone")
        if digest_of_file(known.path) != known.digest:
            raise PictureError(f"{known.path} has changed since it was compared")
    if os.path.samefile(file.path, keeper.path):
        raise PictureError(f"it is the same file as {keeper.path}")
    if is_linked(file.path) or is_linked(keeper.path):
        raise PictureError(f"it or {keeper.path} is a link; only real files are moved, and in favor of real files")
    if places and (reason := places.reason_to_stay(file.path)):
        raise PictureError(f"it now {reason}")
    return stamps[1]


def _move(entry: Entry) -> None:
    assert entry.destination
    if entry.trashed and trash.IS_FREEDESKTOP:
        trash.write_label(entry.destination, entry.source)
    relocate(entry.source, entry.destination, entry.digest)
    if not holds(entry.destination, entry.digest):
        raise PictureError("it changed while it was being moved, so it was put back")


def _stamp(path: Path) -> Stamp | None:
    try:
        with path.open("rb") as file:  # a network drive may answer a plain stat from its cache
            return stamp_of(os.fstat(file.fileno()))
    except FileNotFoundError:
        return None


def _numbered(folder: Path, paths: list[Path]) -> Iterator[list[Path]]:
    yield [folder / path.name for path in paths]
    cut = len(paths[0].stem)
    for number in itertools.count(2):
        yield [folder / f"{path.name[:cut]} ({number}){path.name[cut:]}" for path in paths]
