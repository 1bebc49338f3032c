"""The commands for looking into the methods."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from lookalike import arguments, pairs
from lookalike.cli import options as shared
from lookalike.cli import session
from lookalike.cli.output import emit, emit_json, emit_table, progress_bar
from lookalike.index import Index
from lookalike.methods import DEFAULT_METHOD, get_method
from lookalike.text import readable

_Picture = Annotated[Path, typer.Argument(help="A picture, or - for standard input.")]
_Unused = Annotated[Path | None, typer.Option("--index", hidden=True)]  # so that a script can always pass it


def compare(
    first: _Picture,
    second: _Picture,
    method: shared.MethodOption = DEFAULT_METHOD,
    same: Annotated[
        bool, typer.Option("--same", help="Say whether they are the same picture; exit with 1 if not.")
    ] = False,
    as_json: shared.JsonOption = False,
    index: _Unused = None,
) -> None:
    """Score how alike two pictures are, from 0 to 1."""
    sources = session.picture(first), session.picture(second)
    if same:
        answer = pairs.same(*sources)
        emit_json({"same": answer}) if as_json else emit(["same" if answer else "different"])
        raise typer.Exit(0 if answer else 1)
    score = pairs.compare(*sources, method)
    emit_json({"score": score, "raw": pairs.compare(*sources, method, raw=True)}) if as_json else emit([f"{score:.4f}"])


def describe(
    picture: _Picture,
    method: shared.MethodOption = DEFAULT_METHOD,
    as_json: shared.JsonOption = False,
    index: _Unused = None,
) -> None:
    """Print a picture's signature."""
    signature = pairs.describe(session.picture(picture), method).tolist()
    emit_json({"method": method, "signature": signature}) if as_json else emit(
        [" ".join(f"{x:.6g}" for x in signature)]
    )


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Labeled by subfolders, by Corel or COIL names, or by --labels.")],
    method: shared.MethodsOption = None,
    at: Annotated[str, typer.Option("--at", "--top", metavar="K,K,...", help="The cut-offs.")] = "5,10,20",
    labels: Annotated[Path | None, typer.Option(metavar="CSV", help="A column of files and one of labels.")] = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="Use only the queries listed here.")] = None,
    per_class: Annotated[int | None, typer.Option(metavar="N", min=1, help="Draw N queries from each class.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For that draw.")] = 0,
    classes: Annotated[bool, typer.Option("--classes", help="Print each class's row too.")] = False,
    html: shared.HtmlOption = None,
    as_json: shared.JsonOption = False,
    no_update: shared.NoUpdateOption = False,
    workers: shared.WorkersOption = None,
    index: shared.IndexOption = None,
) -> None:
    """Measure precision, recall and mAP of methods on a labeled folder. Default: blend, cah and moments."""
    from lookalike.evaluation import run
    from lookalike.reports.pages import evaluation_page

    methods = method or [DEFAULT_METHOD, "cah", "moments"]
    cutoffs = sorted({arguments.positive("--at", cutoff) for cutoff in arguments.whole_numbers("--at", at)})
    for name in methods:
        get_method(name)
    with progress_bar() as progress, Index(index, workers=workers, progress=progress) as opened:
        session.update(opened, [folder], methods, None, skip=no_update)
        session.require_pictures(opened, [folder])
        results = run.evaluate(
            opened, folder, methods,
            cutoffs=cutoffs, labels=labels, queries=queries, per_class=per_class, seed=seed, progress=progress,
        )  # fmt: skip
    if html:
        evaluation_page(html, folder.resolve(), results)
    if as_json:
        emit_json({name: dataclasses.asdict(result) for name, result in results.items()})
        return
    rows = [
        (name, scores)
        for method_name, result in results.items()
        for name, scores in [
            (method_name, result.overall),
            *((f"  {one}", its) for one, its in result.classes.items() if classes),
        ]
    ]
    for title, side in (("With the query", "with_query"), ("Without the query", "without_query")):
        lines = [
            [
                readable(name),
                str(scores.queries),
                *("-" if x is None else f"{x:.3f}" for x in getattr(scores, side).values()),
            ]
            for name, scores in rows
        ]
        emit_table([[title, "queries", *rows[0][1].with_query], *lines])
        emit([""])
