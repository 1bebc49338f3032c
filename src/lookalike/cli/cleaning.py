"""The commands about duplicates."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from lookalike import arguments
from lookalike.cli import options as shared
from lookalike.cli import session
from lookalike.cli.output import counted, emit, emit_json, emit_paths, note
from lookalike.copies import clearing
from lookalike.copies.groups import Group, Level
from lookalike.copies.keeper import Keep
from lookalike.errors import LookalikeError, UsageError
from lookalike.reports.text import one_line, size_in_words


def duplicates(
    folder: shared.FolderArgument = None,
    level: Annotated[
        Level, typer.Option(help="exact: the same bytes. same: resized or saved again. edited: any copy.")
    ] = "same",
    against: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Only what is also in this folder, which is never touched.")
    ] = None,
    keep: Annotated[Keep, typer.Option(help="Which file of a group to keep.")] = "best",
    protect: Annotated[list[Path] | None, typer.Option(metavar="FOLDER", help="Never touch this. Repeatable.")] = None,
    trash: Annotated[bool, typer.Option("--trash", help="Move the copies to the trash.")] = False,
    move_to: Annotated[Path | None, typer.Option(metavar="DIR", help="Move the copies here; see undo.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Move without asking.")] = False,
    html: shared.HtmlOption = None,
    as_json: shared.JsonOption = False,
    paths: Annotated[bool, typer.Option("--paths", help="Print only the copies that could be moved.")] = False,
    null: shared.NullOption = False,
    no_update: shared.NoUpdateOption = False,
    exclude: shared.ExcludeOption = None,
    workers: shared.WorkersOption = None,
    index: shared.IndexOption = None,
) -> None:
    """Group the files that are the same picture, and say which to keep. Changes nothing unless told to."""
    if trash and move_to:
        raise UsageError("choose either --trash or --move-to")
    if trash or move_to:
        clearing.check_level(level)
    folders = session.listed(folder, against)
    with session.opened(index, workers) as opened:
        if not no_update:
            for scope in [folders] if folder else [[], folders] if against else [[]]:
                session.update(opened, scope, [], exclude)
        if move_to:
            clearing.check_destination(arguments.resolved(move_to), list(opened.status().folders))
        groups = opened.duplicates(folder, level=level, against=against, keep=keep, protect=protect)
        if not groups:
            session.require_pictures(opened, folders)
    if html:
        from lookalike.reports.pages import duplicates_page

        duplicates_page(html, groups)
    copies = [file for group in groups for file in group.movable]
    if as_json:
        emit_json([_as_json(group) for group in groups])
    elif paths or null:
        emit_paths((file.path for file in copies), null=null)
    else:
        emit(_as_text(groups))
    size = f", {size_in_words(sum(file.size for file in copies))}" if copies else ""
    note(f"{counted(len(groups), 'group')} with {counted(len(copies), 'spare file')}{size}.")

    if copies and (trash or move_to):
        if not (yes or _confirmed(f"Move {counted(len(copies), 'file')} to {move_to or 'the trash'}?")):
            note("Nothing was moved.")
            return
        with session.opened(index) as opened:
            cleared = opened.clear(groups, trash=trash, move_to=move_to)
        remedy = " lookalike undo puts them back." if move_to and cleared.moved else ""
        _report(cleared, f"Moved {counted(len(cleared.moved), 'file')} to {move_to or 'the trash'}.{remedy}")


def dismiss(
    first: Annotated[Path, typer.Argument(help="A picture.")],
    others: Annotated[list[Path], typer.Argument(help="The pictures that are no duplicates of it.")],
    index: shared.IndexOption = None,
) -> None:
    """Mark pictures as not duplicates, wherever they are moved later."""
    with session.opened(index) as opened:
        opened.dismiss(first, *others)


def undo(
    folder: Annotated[Path | None, typer.Argument(help="What --move-to named. Default: only the last move.")] = None,
    index: shared.IndexOption = None,
) -> None:
    """Put back the files that duplicates --move-to moved."""
    with session.opened(index) as opened:
        restored = opened.undo(folder)
    if not (restored.moved or restored.skipped):
        raise UsageError("no move is left to undo; files in the trash are restored from the trash itself")
    emit(one_line(move.source) for move in restored.moved)
    _report(restored, f"Put back {counted(len(restored.moved), 'file')}.")


def _as_text(groups: Sequence[Group]) -> Iterator[str]:
    for group in groups:
        yield f"keep\t{one_line(group.keep)}\t{group.reason}"
        yield from (f"{'protected' if path in group.protected else 'copy'}\t{one_line(path)}" for path in group.others)
        yield ""


def _as_json(group: Group) -> dict[str, object]:
    protected = [path for path in group.others if path in group.protected]
    return {
        "level": group.level,
        "keep": group.keep,
        "reason": group.reason,
        "others": group.others,
        "protected": protected,
    }


def _confirmed(question: str) -> bool:
    print(f"{one_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    if answer := sys.stdin.readline():
        return answer.strip().lower() in ("y", "yes")
    print(file=sys.stderr)
    raise UsageError("nobody answered, so nothing was moved; add --yes")


def _report(cleared: clearing.Cleared, summary: str) -> None:
    for path, reason in cleared.skipped:
        note(f"Left {path}: {reason}")
    note(summary)
    if cleared.skipped:
        raise LookalikeError(f"{counted(len(cleared.skipped), 'file')} could not be moved; see the reasons above")
