"""The commands that look for pictures."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from lookalike import arguments
from lookalike.cli import options as shared
from lookalike.cli import session
from lookalike.cli.output import emit, emit_json, emit_paths, note
from lookalike.errors import UsageError
from lookalike.methods import DEFAULT_METHOD, get_method
from lookalike.methods.palette import Palette
from lookalike.pictures.read import read_picture
from lookalike.text import one_line

_QUERY_HELP = "A picture, or - for standard input."


def search(
    query: Annotated[Path | None, typer.Argument(help=_QUERY_HELP)] = None,
    folder: shared.FolderArgument = None,
    method: shared.MethodOption = DEFAULT_METHOD,
    top: Annotated[int, typer.Option("--top", "-n", metavar="N", min=1, help="How many results.")] = 20,
    min_score: shared.MinScoreOption = 0,
    like: Annotated[list[Path] | None, typer.Option(metavar="PICTURE", help="More like this. Repeatable.")] = None,
    unlike: Annotated[list[Path] | None, typer.Option(metavar="PICTURE", help="Less like this. Repeatable.")] = None,
    region: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="Use this part of the query, in pixels.")
    ] = None,
    color: Annotated[
        list[str] | None, typer.Option(metavar="COLOR[:PERCENT]", help="Search by colors, with no query. Repeatable.")
    ] = None,
    include_self: shared.IncludeSelfOption = False,
    exact: Annotated[bool, typer.Option("--exact", help="Score every picture, also in a large index.")] = False,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the query and the results.")] = None,
    as_json: shared.JsonOption = False,
    paths: shared.PathsOption = False,
    null: shared.NullOption = False,
    no_update: shared.NoUpdateOption = False,
    exclude: shared.ExcludeOption = None,
    workers: shared.WorkersOption = None,
    index: shared.IndexOption = None,
) -> None:
    """Find the pictures that look like QUERY."""
    if query and not folder and (color or (like and query.is_dir())):
        query, folder = None, query
    source = session.picture(query) if query else None
    part = arguments.region(region)
    examples = [one for one in (source, *(like or ())) if one is not None]
    # Everything is checked before indexing starts, which may take long.
    get_method(method)
    arguments.share("--min-score", min_score)
    arguments.search_terms(source, like, unlike, part, color)
    if color:
        Palette(color)
    if not no_update:
        for example in (*examples, *(unlike or ())):
            read_picture(example, region=part if example is source else None)

    with session.opened(index, workers) as opened:
        session.update(opened, session.listed(folder), ["colors" if color else method], exclude, skip=no_update)
        if sheet and opened.holds(sheet):
            raise UsageError(f"the sheet would overwrite the picture {sheet}; choose another name")
        matches = opened.search(
            source, top=top, method=method, folder=folder, min_score=min_score, include_self=include_self,
            like=like or (), unlike=unlike or (), region=part, colors=color or (), exact=exact,
        )  # fmt: skip
        if not matches:
            session.require_pictures(opened, session.listed(folder))
    if sheet:
        from lookalike.reports.sheet import draw_sheet

        draw_sheet(sheet, [read_picture(examples[0], 200, part), *examples[1:]] if part else examples, matches)
    if as_json:
        emit_json([{"path": match.path, "score": match.score, "raw": match.raw} for match in matches])
    elif paths or null:
        emit_paths((match.path for match in matches), null=null)
    else:
        emit(f"{match.score:.4f}\t{one_line(match.path)}" for match in matches)


def copies(
    query: Annotated[Path, typer.Argument(help=_QUERY_HELP)],
    folder: shared.FolderArgument = None,
    top: Annotated[int | None, typer.Option("--top", "-n", metavar="N", min=1, help="At most this many.")] = None,
    min_score: shared.MinScoreOption = 0,
    include_self: shared.IncludeSelfOption = False,
    as_json: shared.JsonOption = False,
    paths: shared.PathsOption = False,
    null: shared.NullOption = False,
    no_update: shared.NoUpdateOption = False,
    exclude: shared.ExcludeOption = None,
    workers: shared.WorkersOption = None,
    index: shared.IndexOption = None,
) -> None:
    """Find where QUERY itself appears, edited or not. Exits with 1 if it does not."""
    source = session.picture(query)
    read_picture(source)
    arguments.share("--min-score", min_score)
    with session.opened(index, workers) as opened:
        session.update(opened, session.listed(folder), ["keypoints"], exclude, skip=no_update)
        found = opened.copies(source, folder=folder, top=top, min_score=min_score, include_self=include_self)
        if not found:
            session.require_pictures(opened, session.listed(folder))
    if as_json:
        emit_json(
            [
                {"path": one.path, "score": one.score, "relation": str(one.fit), **dataclasses.asdict(one.fit)}
                for one in found
            ]
        )
    elif paths or null:
        emit_paths((one.path for one in found), null=null)
    else:
        emit(f"{one.score:.4f}\t{one_line(one.path)}\t{one.fit}" for one in found)
    if not found:
        note("No copies.")
        raise typer.Exit(1)
