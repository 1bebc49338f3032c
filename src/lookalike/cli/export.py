"""The command that writes signatures to a file."""

from pathlib import Path
from typing import Annotated

import typer

from lookalike.cli import options, session
from lookalike.cli.options import Among, Setup
from lookalike.cli.output import counted, note
from lookalike.errors import UsageError
from lookalike.methods import DEFAULT_METHOD, get_method


def export(
    file: Annotated[Path, typer.Argument(parser=options.output_path, help="Ends with .csv, .npz, .npy or .parquet.")],
    folders: options.FoldersArgument = None,
    *,
    method: options.MethodOption = DEFAULT_METHOD,
    among: Among,
    setup: Setup,
) -> None:
    """Write every picture's path and signature to a file."""
    from lookalike.reports.export import exporter_for

    write, selection = exporter_for(file), session.selection_of(folders, among)
    with session.opened(setup, among.workers) as index:
        session.update(index, selection, [get_method(method)], among)
        if not (count := index.count(selection)):
            raise UsageError("no picture is selected, so there is nothing to export")
        write(file, index.signatures(selection, method=method))
    note(f"Exported {counted(count, 'signature')} to {file}.")
