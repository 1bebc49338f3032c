"""Bring moved files back: on request, and after a clearing or an undo that was interrupted."""

import contextlib
import dataclasses
import os
from pathlib import Path

from lookalike.clearing import trash
from lookalike.clearing.relocation import holds, relocate, unfinished
from lookalike.pictures.read import digest_of_file
from lookalike.store.journal import Entry, Journal, Moved
from lookalike.store.records import Skipped


@dataclasses.dataclass
class Cleared:
    """What a clearing or an undo did."""

    moved: list[Moved] = dataclasses.field(default_factory=list)
    skipped: list[Skipped] = dataclasses.field(default_factory=list)


def undo(journal: Journal, folder: Path | None, batch: int | None = None) -> Cleared:
    """Put back what was moved to a folder; without one, what a clearing moved, by default the latest."""
    result, trashed = Cleared(), trash.Contents()
    with journal.locked():
        roll_back(journal)
        for entry in journal.entries():  # some may have been fetched by hand
            if entry.destination and not os.path.lexists(entry.destination) and holds(entry.source, entry.digest):
                journal.erase(entry)
        entries = [entry for entry in journal.entries() if entry.destination or trash.IS_FREEDESKTOP]
        if folder:
            entries = [entry for entry in entries if entry.destination and entry.destination.is_relative_to(folder)]
        else:
            batch = batch or max((entry.batch for entry in entries), default=0)
            entries = [entry for entry in entries if entry.batch == batch]
        for entry in reversed(entries):
            try:
                _put_back(journal, entry if entry.destination else _found_in_trash(entry, trashed))
                result.moved.append(entry.as_moved)
            except OSError as error:
                reason = f"cannot put it back as {entry.source}: {error.strerror or error}"
                result.skipped.append(Skipped(entry.destination or entry.source, reason))
    return result


def recover(journal: Journal) -> None:
    """Roll back what an interrupted run left half done, unless that run is only still going on."""
    if journal.entries(unsettled=True):
        with journal.locked(wait=False) as is_ours:
            if is_ours:
                roll_back(journal)


def roll_back(journal: Journal) -> None:
    """With the journal locked. What cannot be reached now stays unsettled for a later run."""
    for entry in journal.entries(unsettled=True):
        with contextlib.suppress(OSError):
            _bring_back(journal, entry)


def _put_back(journal: Journal, entry: Entry) -> None:
    place = entry.destination
    if not (place and holds(place, entry.digest)):
        if place and not (entry.trashed or place.parent.is_dir()):
            raise OSError(f"{place.parent} is not there; plug its drive in")
        if not entry.trashed or entry.source.parent.is_dir():  # or else the trash may be on a drive that is away
            journal.erase(entry)
        raise OSError("it has changed since it was moved" if place and os.path.lexists(place) else "it is gone")
    if os.path.lexists(entry.source):
        raise OSError("another file has that name")
    try:
        _bring_back(journal, *journal.begin([entry]))
    except OSError:
        if not os.path.lexists(entry.source):  # nothing has happened, so no later run should try unasked
            unfinished(entry.source, entry.digest).unlink(missing_ok=True)
            journal.settle([entry])
        raise


def _bring_back(journal: Journal, entry: Entry) -> None:
    """From any state that a move or its undoing can have reached."""
    source, place = entry.source, entry.destination or entry.source
    for leftover in filter(os.path.lexists, (unfinished(one, entry.digest) for one in (source, place))):
        leftover.unlink()
    if place != source and os.path.lexists(place):
        if not os.path.lexists(source):
            relocate(place, source, digest_of_file(place))
        elif holds(place, entry.digest):
            if not holds(source, entry.digest):  # another file has come meanwhile, so this one stays away
                journal.settle([entry])
                return
            place.unlink()
    elif not (os.path.lexists(source) or place.parent.is_dir()):
        return  # its drive is away
    if entry.trashed and not os.path.lexists(place) and os.path.lexists(label := trash.label_of(place)):
        label.unlink()
    journal.erase(entry)


def _found_in_trash(entry: Entry, trashed: trash.Contents) -> Entry:
    found = (place for place in trashed.from_(entry.source) if holds(place, entry.digest))
    return entry._replace(destination=next(found, None))
