"""The command that measures methods against labels."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from lookalike import arguments
from lookalike.cli import options, session
from lookalike.cli.options import Among, Setup
from lookalike.cli.output import emit, emit_json, emit_table, progress_bar
from lookalike.index import Index
from lookalike.methods import DEFAULT_METHOD, get_method
from lookalike.store.selection import Selection
from lookalike.text import readable


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Labeled by subfolders, by Corel or COIL names, or by --labels.")],
    *,
    method: options.MethodsOption = None,
    at: Annotated[str, typer.Option("--at", "--top", metavar="K,K,...", help="The cut-offs.")] = "5,10,20",
    labels: Annotated[Path | None, typer.Option(metavar="CSV", help="A column of files and one of labels.")] = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="Use only the queries listed here.")] = None,
    per_class: Annotated[int | None, typer.Option(metavar="N", min=1, help="Draw N queries from each class.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For that draw.")] = 0,
    classes: Annotated[bool, typer.Option("--classes", help="Print each class's row too.")] = False,
    html: options.HtmlOption = None,
    as_json: options.JsonOption = False,
    among: Among,
    setup: Setup,
) -> None:
    """Measure precision, recall and mAP of methods on a labeled folder. Default: blend, cah and moments."""
    from lookalike.evaluation import run
    from lookalike.reports.pages import evaluation_page

    methods = method or [DEFAULT_METHOD, "cah", "moments"]
    cutoffs = sorted({arguments.positive("--at", cutoff) for cutoff in arguments.whole_numbers("--at", at)})
    for name in methods:
        get_method(name)
    selection = session.selection_of(None if among.files_from else [folder], among)
    with progress_bar() as progress, Index(setup.index, workers=among.workers, progress=progress) as index:
        session.update(index, Selection((folder.resolve(),), selection.filters), methods, among)
        results = run.evaluate(
            index, folder, methods, among=selection,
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
