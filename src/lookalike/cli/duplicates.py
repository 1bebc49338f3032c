"""The commands that find duplicates, and mark those that are none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from lookalike.clearing import moves
from lookalike.clearing.group import Group
from lookalike.clearing.keeper import Keep
from lookalike.cli import clearing, options, session
from lookalike.cli.options import Among, Output, Setup
from lookalike.cli.output import counted, emit, emit_json, emit_paths, in_locale, note
from lookalike.errors import UsageError
from lookalike.grouping.graph import LEVELS, Level, Pair
from lookalike.store.selection import Selection
from lookalike.text import one_line, readable, size_in_words

_LEVELS = {
    "exact": "files with the same bytes",
    "same": "copies that were resized or saved again",
    "edited": "crops and other edits",
    "similar": "bursts and retakes",
}


def _folder_option(text: str) -> object:
    return typer.Option(metavar="FOLDER", parser=options.path, help=text)


def duplicates(
    folders: options.FoldersArgument = None,
    *,
    level: Annotated[Level, typer.Option(help=" ".join(f"{name}: {what}." for name, what in _LEVELS.items()))] = "same",
    pairs: Annotated[bool, typer.Option("--pairs", help="List the pairs, with scores, in place of groups.")] = False,
    min_score: options.MinScoreOption = 0,
    against: Annotated[Path | None, _folder_option("Only what is also in this folder, which is never touched.")] = None,
    keep: Annotated[Keep, typer.Option(help="Which file of a group to keep.")] = "best",
    prefer: Annotated[list[Path] | None, _folder_option("Keep the file in this folder. Repeatable.")] = None,
    protect: Annotated[list[Path] | None, _folder_option("Never touch this. Repeatable.")] = None,
    trash: clearing.TrashOption = False,
    move_to: clearing.MoveToOption = None,
    yes: clearing.YesOption = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="PLAN", parser=options.output_path, help="Write a plan to edit; see clear.")
    ] = None,
    html: options.HtmlOption = None,
    scheduler: options.SchedulerOption = None,
    among: Among,
    output: Output,
    setup: Setup,
) -> None:
    """Group the files that are the same picture, and say which are spare. Changes nothing unless told to."""
    if pairs and (trash or move_to or csv or html or output.paths or output.null):
        raise UsageError("--pairs only lists pairs, as text or with --json; leave it out to work with groups")
    if trash or move_to:
        clearing.check_choice(trash, move_to)
        moves.check_level(level)
        if not (folders or among.files_from):
            raise UsageError("name the folders to clear")
    selection = session.selection_of(folders, among)
    with session.cluster(scheduler, among.workers) as (executor, _), session.opened(setup, among.workers) as index:
        for side in [Selection.of(against), selection] if against else [selection]:
            session.update(index, side, [], among, videos=True)
        clearing.check_destination(index, move_to)
        shared: dict[str, Any] = {"level": level, "against": against, "min_score": min_score, "executor": executor}
        found = index.pairs(selection, **shared) if pairs else []
        groups = [] if pairs else index.duplicates(selection, keep=keep, protect=protect, prefer=prefer, **shared)
        if csv:
            index.write_plan(csv, groups)
    if pairs:
        _show_pairs(found, level, as_json=output.as_json)
        return
    if html:
        from lookalike.reports.pages import duplicates_page

        duplicates_page(html, groups)
    spare = [file for group in groups for file in group.spare_files]
    if output.as_json:
        emit_json([_as_json(group) for group in groups])
    elif output.paths or output.null:
        emit_paths((file.path for file in spare), null=output.null)
    else:
        emit(_as_text(groups))
    size, held = size_in_words(sum(file.size for file in spare)), len({path for group in groups for path in group.held})
    note(
        f"{counted(len(groups), 'group')} with {counted(len(spare), 'spare file')}{f', {size}' if spare else ''}"
        f"{f'; {held:,} held' if held else ''}.{_next_level(level)}"
    )
    if spare and (trash or move_to):
        named = sorted({path.parent if path.is_file() else path for path in selection.paths or ()})
        clearing.ask_and_clear(setup, groups, f"{counted(len(spare), 'file')} ({size})", named, move_to, yes=yes)


def missing(
    folder: Annotated[Path, typer.Argument(parser=options.path, help="Such as a memory card, or an old backup.")],
    against: Annotated[Path, _folder_option("The archive.")],
    *,
    workers: options.WorkersOption = None,
    output: Output,
    setup: Setup,
) -> None:
    """List every file in FOLDER, picture or not, that the archive does not hold."""
    with session.opened(setup, workers) as index:
        index.update([folder, against], method=[])
        paths = index.missing(folder, against=against)
    emit_json(paths) if output.as_json else emit_paths(paths, null=output.null)
    note(f"{against} lacks {counted(len(paths), 'file')}." if paths else f"{against} holds all that is in {folder}.")


def dismiss(
    pictures: Annotated[
        list[Path] | None,
        typer.Argument(parser=options.path, help="A picture, and those that are no duplicates of it."),
    ] = None,
    *,
    show: Annotated[bool, typer.Option("--list", help="List the marked pairs.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take the marks back; with one picture, all of its.")] = False,
    as_json: options.JsonOption = False,
    setup: Setup,
) -> None:
    """Mark pictures as not duplicates, wherever they are moved and however they are tagged later."""
    if (pictures or undo) if show else len(pictures or ()) < (1 if undo else 2):
        raise UsageError("name a picture and those that are no duplicates of it, or give --list alone")
    with session.opened(setup) as index:
        if not pictures:
            pairs = index.dismissals()
            if as_json:
                emit_json([pair._asdict() for pair in pairs])
            else:
                emit("\t".join(one_line(path or "(not in the index)") for path in pair) for pair in pairs)
        elif not undo:
            index.dismiss(*pictures)
        elif count := index.undismiss(*pictures):
            note(f"Took back {counted(count, 'mark')}.")
        else:
            raise UsageError("no such pair is marked; dismiss --list shows those that are")


def _next_level(level: Level) -> str:
    return "".join(f" --level {wider} also finds {_LEVELS[wider]}." for wider in LEVELS[LEVELS.index(level) + 1 :][:1])


def _show_pairs(pairs: Sequence[Pair], level: Level, *, as_json: bool) -> None:
    if as_json:
        emit_json(list(map(vars, pairs)))
    else:
        emit(
            f"{one.score:.4f}\t{one_line(one.first)}\t{one_line(one.second)}\t{one.level}\t{one.relation}"
            for one in pairs
        )
    note(f"{counted(len(pairs), 'pair')}.{_next_level(level)}")


def _as_text(groups: Sequence[Group]) -> Iterator[str]:
    for group in groups:
        yield f"keep\t{one_line(group.keep)}\t{one_line(group.reason)}"
        for path in group.others:
            if path in group.held and path not in group.protected:
                yield f"held\t{one_line(path)}\t{in_locale(readable(group.held[path]))}"
            elif path in group.replaced_by:
                yield f"copy\t{one_line(path)}\tof {one_line(group.replaced_by[path].path)}"
            else:
                yield f"{'protected' if path in group.protected else 'copy'}\t{one_line(path)}"
        yield ""


def _as_json(group: Group) -> dict[str, object]:
    return {
        "level": group.level,
        "keep": group.keep,
        "reason": group.reason,
        "others": group.others,
        "spare": group.spare,
        "held": {str(path): reason for path, reason in group.held.items()},
        "replaced_by": {str(path): file.path for path, file in group.replaced_by.items()},
        "protected": [path for path in group.others if path in group.protected],
    }
