"""The commands that move files away, and back."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from lookalike import arguments
from lookalike.clearing import moves
from lookalike.clearing.group import Group
from lookalike.clearing.plan import Plan
from lookalike.clearing.trash import IS_FREEDESKTOP
from lookalike.clearing.undo import Cleared
from lookalike.cli import options, session
from lookalike.cli.options import Setup
from lookalike.cli.output import counted, emit, note
from lookalike.errors import LookalikeError, UsageError
from lookalike.index import Index
from lookalike.text import one_line, readable, size_in_words

_MOST_NAMED = 10
TrashOption = Annotated[bool, typer.Option("--trash", help="Move the files to the trash.")]
MoveToOption = Annotated[Path | None, typer.Option(metavar="DIR", parser=options.path, help="Move the files here.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Move without asking.")]


def clear(
    plan: Annotated[Path, typer.Argument(help="From duplicates --csv, with keep or clear as each row's action.")],
    *,
    trash: TrashOption = False,
    move_to: MoveToOption = None,
    yes: YesOption = False,
    setup: Setup,
) -> None:
    """Carry out a plan that you have edited."""
    check_choice(trash, move_to)
    with session.opened(setup) as index:
        check_destination(index, move_to)
        edited, roots = index.read_plan(plan), set(index.roots())
    if not edited.files:
        note("The plan clears no file.")
        return
    emit(f"{'spare' if removal.places else 'overruled'}\t{one_line(removal.file.path)}" for removal in edited.removals)
    folders = {next(filter(roots.__contains__, path.parents), path.parent) for path in edited.files}
    size = size_in_words(sum(map(_size, edited.files)))
    overruled = f", {len(edited.overruled):,} not proven spare" if edited.overruled else ""
    what = f"{counted(len(edited.files), 'file')} ({size}{overruled})"
    ask_and_clear(setup, edited, what, sorted(folders), move_to, yes=yes)


def undo(
    folder: Annotated[
        Path | None, typer.Argument(parser=options.path, help="What --move-to named. Default: only the last clearing.")
    ] = None,
    *,
    setup: Setup,
) -> None:
    """Put back the files that were cleared."""
    with session.opened(setup) as index:
        restored = index.undo(folder)
    if not (restored.moved or restored.skipped):
        raise UsageError("no move is left to undo")
    emit(one_line(move.source) for move in restored.moved)
    _report(restored, f"Put back {counted(len(restored.moved), 'file')}.")


def check_choice(trash: bool, move_to: Path | None) -> None:
    if trash == bool(move_to):
        raise UsageError("choose either --trash or --move-to")


def check_destination(index: Index, move_to: Path | None) -> None:
    if move_to:
        moves.check_destination(arguments.resolved(move_to), tuple(index.roots()))


def ask_and_clear(
    setup: Setup, groups: Sequence[Group] | Plan, what: str, folders: list[Path], move_to: Path | None, *, yes: bool
) -> None:
    """Without `move_to`, to the trash."""
    more = f" and {counted(len(folders) - _MOST_NAMED, 'more folder')}" if folders[_MOST_NAMED:] else ""
    origin = " and ".join(map(str, folders[:_MOST_NAMED])) + more
    if not (yes or _confirmed(f"Move {what} from {origin} to {move_to or 'the trash'}?")):
        note("Nothing was moved.")
        return
    with session.opened(setup) as index:
        cleared = index.clear(groups, trash=not move_to, move_to=move_to)
    remedy = " lookalike undo puts them back." if cleared.moved and (move_to or IS_FREEDESKTOP) else ""
    _report(cleared, f"Moved {counted(len(cleared.moved), 'file')} to {move_to or 'the trash'}.{remedy}")


def _confirmed(question: str) -> bool:
    print(f"{readable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    if answer := sys.stdin.readline():
        return answer.strip().lower() in ("y", "yes")
    print(file=sys.stderr)
    raise UsageError("nobody answered, so nothing was moved; add --yes")


def _report(cleared: Cleared, summary: str) -> None:
    for path, reason in cleared.skipped:
        note(f"Left {path}: {reason}")
    note(summary)
    if cleared.skipped:
        raise LookalikeError(f"{counted(len(cleared.skipped), 'file')} could not be moved; see the reasons above")


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return os.stat(path).st_size
    return 0
