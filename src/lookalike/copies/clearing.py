"""Move duplicates away, and back. Nothing here overwrites or deletes a picture."""

import contextlib
import dataclasses
import errno
import itertools
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lookalike.copies.groups import Group, Level
from lookalike.copies.specimen import Specimen
from lookalike.errors import PictureError, UsageError
from lookalike.pictures.walk import Stamp, stamp_of
from lookalike.store.decisions import Decisions, Moved
from lookalike.store.records import File, Skipped


@dataclasses.dataclass
class Cleared:
    moved: list[Moved] = dataclasses.field(default_factory=list)
    skipped: list[Skipped] = dataclasses.field(default_factory=list)


def check_level(level: Level) -> None:
    if level == "edited":
        raise UsageError("edited copies differ from each other, so they are never cleared; use the level 'same'")


def check_destination(folder: Path, roots: Sequence[Path]) -> None:
    """In a searched folder, a moved copy could later be chosen as the keeper."""
    if inside := next((root for root in roots if folder.is_relative_to(root)), None):
        raise UsageError(f"{folder} is inside the indexed folder {inside}; choose a place outside it")


def clear(groups: Sequence[Group], move_to: Path | None, roots: Sequence[Path], decisions: Decisions) -> Cleared:
    """Move every copy to a folder, or without one to the trash. A copy that fails a check stays."""
    for group in groups:
        check_level(group.level)
    if move_to:
        check_destination(move_to, roots)
    result, batch, dismissed = Cleared(), time.time_ns(), decisions.dismissed()
    for copy, keeper in ((file, group.files[0]) for group in groups for file in group.movable):
        try:
            if copy.digest in dismissed.get(keeper.digest, ()):
                raise PictureError(f"it was marked as no duplicate of {keeper.path}")
            result.moved.append(
                _move(copy, keeper, move_to and move_to / _below_root(copy.path, roots), batch, decisions)
            )
        except (OSError, PictureError) as error:
            result.skipped.append(Skipped(copy.path, str(error)))
    return result


def undo(decisions: Decisions, folder: Path | None) -> Cleared:
    """Put back what was moved to a folder; without one, what the latest such clearing moved."""
    moves = [(move, move.destination) for move in decisions.moves() if move.destination]
    latest = max((move.batch for move, _ in moves), default=0)
    result = Cleared()
    for move, destination in reversed(moves):
        if destination.is_relative_to(folder) if folder else move.batch == latest:
            try:
                destination.lstat()
                with _claimed([move.source], destination):
                    shutil.move(destination, move.source)
                result.moved.append(move)
            except OSError as error:
                result.skipped.append(Skipped(destination, f"cannot put it back as {move.source}: {error.strerror}"))
                if os.path.lexists(destination) or not destination.parent.is_dir():
                    continue  # worth another try, when the place is free or the drive is back
            decisions.erase_move(move.id)
    return result


def _move(copy: File, keeper: File, wanted: Path | None, batch: int, decisions: Decisions) -> Moved:
    stamps = _stamps(copy, keeper)
    Specimen.of(keeper), Specimen.of(copy)  # each still has the very bytes that were compared
    with _claimed(_numbered(wanted), copy.path) if wanted else contextlib.nullcontext() as destination:
        move = decisions.record_move(batch, copy.path, destination, keeper.path, copy.digest)
        try:
            # Holding the index's lock keeps two clearings from each removing the other's keeper.
            with decisions.database.exclusively():
                if _stamps(copy, keeper) != stamps:
                    raise PictureError(f"it or {keeper.path} is being changed")
                if destination:
                    shutil.move(copy.path, destination)
                else:
                    _trash(copy.path)
        finally:
            if os.path.lexists(copy.path):
                decisions.erase_move(move)
    return Moved(move, batch, copy.path, destination, keeper.path)


def _trash(path: Path) -> None:
    from send2trash import send2trash

    # Where a drive has no recycle bin, Windows deletes outright and says nothing.
    drive = path.parent.resolve().anchor
    if os.name == "nt" and (drive.startswith("\\\\") or not os.path.isdir(os.path.join(drive, "$RECYCLE.BIN"))):
        raise PictureError("its drive has no recycle bin; use --move-to")
    send2trash(path)


def _stamps(copy: File, keeper: File) -> tuple[Stamp, Stamp]:
    try:
        of_copy, of_keeper = os.stat(copy.path), os.stat(keeper.path)
    except FileNotFoundError as error:
        raise PictureError(f"{error.filename} is gone") from error
    if os.path.samestat(of_copy, of_keeper):
        raise PictureError(f"it is the same file as {keeper.path}")
    return stamp_of(of_copy), stamp_of(of_keeper)


@contextlib.contextmanager
def _claimed(names: Iterable[Path], source: Path) -> Iterator[Path]:
    """Create the first of the names that is free, for `source` to replace. If it does not, give it up."""
    for name in names:
        name.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            name.touch(exist_ok=False)
            break
    else:
        raise FileExistsError(errno.EEXIST, "another file has that name")
    try:
        yield name
    finally:
        if os.path.lexists(source):
            name.unlink(missing_ok=True)


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))


def _below_root(path: Path, roots: Sequence[Path]) -> Path:
    root = min((root for root in roots if path.is_relative_to(root)), default=path.parent)
    return path.relative_to(root)
