"""The commands that look for pictures."""

import os
from pathlib import Path
from typing import Annotated

import typer

from lookalike import arguments
from lookalike.cli import options, session
from lookalike.cli.options import Among, Output, Setup
from lookalike.cli.output import emit, emit_json, emit_paths, note
from lookalike.errors import UsageError
from lookalike.matching.edit import CHECK_SIDE
from lookalike.ranking.query import Query
from lookalike.reports.records import copy_record, match_record
from lookalike.text import one_line

_SHEET_SIDE = 200
_RegionOption = Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Use this part of the query, in pixels.")]


def search(
    picture: Annotated[
        Path | None, typer.Argument(metavar="[QUERY]", parser=options.path, help="A picture, or - for standard input.")
    ] = None,
    folders: options.FoldersArgument = None,
    *,
    text: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="What it shows, in any language. Repeatable.")
    ] = None,
    not_text: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="What it should not show. Repeatable.")
    ] = None,
    method: options.SearchMethodOption = None,
    top: Annotated[int, typer.Option("--top", "-n", metavar="N", min=1, help="How many results.")] = 20,
    min_score: options.MinScoreOption = 0,
    like: Annotated[list[Path] | None, typer.Option(metavar="PICTURE", help="More like this. Repeatable.")] = None,
    unlike: Annotated[list[Path] | None, typer.Option(metavar="PICTURE", help="Less like this. Repeatable.")] = None,
    region: _RegionOption = None,
    color: Annotated[
        list[str] | None, typer.Option(metavar="COLOR[:PERCENT]", help="Search by colors, with no query. Repeatable.")
    ] = None,
    include_self: options.IncludeSelfOption = False,
    exact: Annotated[bool, typer.Option("--exact", help="Score every picture, also in a large index.")] = False,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the query and the results.")] = None,
    among: Among,
    output: Output,
    setup: Setup,
) -> None:
    """Find the pictures that look like QUERY, or that --text describes."""
    if picture and not picture.is_file() and (color or ((like or text or not_text) and picture.is_dir())):
        folders = [picture, *(folders or ())]
        picture = None
    if picture and str(picture) != "-" and not os.path.exists(picture):
        remedy = (
            "check the path, or put quotes around several words"
            if text
            else "to search by words, put --text before them"
        )
        raise UsageError(f"cannot read {picture}: No such file; {remedy}")
    query = Query.for_search(
        session.picture(picture, among) if picture else None, method=method, text=text, not_text=not_text, like=like,
        unlike=unlike, colors=color, region=arguments.region(region), top=top, min_score=min_score,
        include_self=include_self, exact=exact,
    )  # fmt: skip
    selection = session.selection_of(folders, among)
    for example in () if among.no_update else query.examples:  # a bad one must fail before indexing, which is slow
        example.picture(query.method.side)

    with session.opened(setup, among.workers) as index:
        session.update(index, selection, [query.method], among)
        if sheet and (
            index.is_library_picture(sheet)
            or any(sheet.resolve() == one.path.resolve() for one in query.examples if one.path)
        ):
            raise UsageError(f"the sheet would overwrite the picture {sheet}; choose another name")
        matches = index.search(query, folder=selection)
    if sheet:
        from lookalike.reports.sheet import draw_sheet

        draw_sheet(sheet, [one.picture(_SHEET_SIDE).pixels for one in query.examples if one.weight > 0], matches)
    if output.as_json:
        emit_json([vars(match_record(match, str)) for match in matches])
    elif output.paths or output.null:
        emit_paths((match.path for match in matches), null=output.null)
    else:
        emit(f"{match.score:.4f}\t{one_line(match.path)}" for match in matches)


def copies(
    picture: Annotated[Path, typer.Argument(metavar="QUERY", help="A picture, or - for standard input.")],
    folders: options.FoldersArgument = None,
    *,
    top: Annotated[int | None, typer.Option("--top", "-n", metavar="N", min=1, help="At most this many.")] = None,
    min_score: options.MinScoreOption = 0,
    region: _RegionOption = None,
    include_self: options.IncludeSelfOption = False,
    among: Among,
    output: Output,
    setup: Setup,
) -> None:
    """Find where QUERY itself appears, edited or not. Exits with 1 if it does not."""
    query = Query.for_copies(
        session.picture(picture, among), top, arguments.region(region), min_score=min_score, include_self=include_self
    )
    selection = session.selection_of(folders, among)
    query.examples[0].picture(CHECK_SIDE)  # a bad one must fail before indexing, which is slow
    with session.opened(setup, among.workers) as index:
        session.update(index, selection, [query.method], among)
        found = index.copies(query, folder=selection)
    if output.as_json:
        emit_json([vars(copy_record(copy, str)) for copy in found])
    elif output.paths or output.null:
        emit_paths((copy.path for copy in found), null=output.null)
    else:
        emit(f"{copy.score:.4f}\t{one_line(copy.path)}\t{copy.fit}" for copy in found)
    if not found:
        note("No copies.")
        raise typer.Exit(1)
