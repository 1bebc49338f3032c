"""The commands that keep the index."""

import contextlib
import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from lookalike.cli import options as shared
from lookalike.cli import session
from lookalike.cli.output import counted, emit, emit_json, note
from lookalike.indexing.workers import dask_executor
from lookalike.methods import DEFAULT_METHOD
from lookalike.pictures.formats import not_a_picture
from lookalike.text import one_line


def index(
    folders: Annotated[list[Path] | None, typer.Argument(help="Default: every folder in the index.")] = None,
    method: shared.MethodsOption = None,
    exclude: shared.ExcludeOption = None,
    workers: shared.WorkersOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use a Dask cluster whose workers see the same files.")
    ] = None,
    as_json: shared.JsonOption = False,
    index: shared.IndexOption = None,
) -> None:
    """Index folders now. --method also takes keypoints, for copies, and colors."""
    cluster = dask_executor(scheduler) if scheduler else contextlib.nullcontext((None, workers))
    with cluster as (executor, count), session.opened(index) as opened:
        report = opened.update(
            folders, method=method or DEFAULT_METHOD, exclude=exclude, workers=count, executor=executor
        )
        session.require_pictures(opened, folders or [])
        session.note_excludes(opened, folders or [], exclude)
        pictures = opened.count(folders)
    for path, reason in report.skipped[:20]:
        note(f"Skipped {path}: {reason}")
    if as_json:
        emit_json(
            {"pictures": pictures, **dataclasses.asdict(report), "skipped": [one._asdict() for one in report.skipped]}
        )
    else:
        changes = (
            f"{report.added:,} added, {report.changed:,} changed, {report.moved:,} moved, {report.removed:,} removed"
        )
        emit([f"{counted(pictures, 'picture')}: {changes}, {len(report.skipped):,} skipped"])


def status(
    folder: shared.FolderArgument = None, as_json: shared.JsonOption = False, index: shared.IndexOption = None
) -> None:
    """Show what the index holds, which files were skipped and why, and which were moved away."""
    with session.opened(index) as opened:
        found = opened.status(folder)
    if as_json:
        folders = [{"path": path, "pictures": count} for path, count in found.folders.items()]
        excludes = [{"path": path, "patterns": patterns} for path, patterns in found.excludes.items()]
        records = {"skipped": [one._asdict() for one in found.skipped], "moved": [one._asdict() for one in found.moved]}
        emit_json({**dataclasses.asdict(found), "folders": folders, "excludes": excludes, **records})
        return
    sections = {
        "Folders": [
            f"{count:>9,}  {path}{'' if path.is_dir() else '  (missing)'}" for path, count in found.folders.items()
        ],
        "Signatures": [f"{count:>9,}  {key.rstrip('/')}" for key, count in found.signatures.items()],
        "Excluded": [f"  {path}: {', '.join(patterns)}" for path, patterns in found.excludes.items()],
        "Skipped": [f"  {path}: {reason}" for path, reason in found.skipped],
        "Moved away": [f"  {move.source} -> {move.destination or 'the trash'}" for move in found.moved],
    }
    emit([one_line(f"{counted(found.pictures, 'picture')} in {found.path} (format {found.format})")])
    emit(one_line(line) for title, lines in sections.items() if lines for line in ("", title, *lines))


def forget(
    folder: Annotated[Path, typer.Argument(help="Its pictures are not touched.")], index: shared.IndexOption = None
) -> None:
    """Drop a folder and its signatures from the index."""
    with session.opened(index) as opened:
        count = opened.forget(folder)
    emit([f"Forgot {counted(count, 'picture')}."])


def export(
    file: Annotated[Path, typer.Argument(help="Ends with .csv, .npz, .npy or .parquet.")],
    folder: shared.FolderArgument = None,
    method: shared.MethodOption = DEFAULT_METHOD,
    no_update: shared.NoUpdateOption = False,
    workers: shared.WorkersOption = None,
    index: shared.IndexOption = None,
) -> None:
    """Write every picture's path and signature to a file."""
    from lookalike.reports.export import exporter_for

    write = exporter_for(not_a_picture(file))
    with session.opened(index, workers) as opened:
        session.update(opened, session.listed(folder), [method], None, skip=no_update)
        session.require_pictures(opened, session.listed(folder))
        write(file, opened.signatures(folder, method=method))
        count = opened.count(folder)
    note(f"Exported {counted(count, 'signature')} to {file}.")


def serve(
    folder: shared.FolderArgument = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 8750, or any free one.")] = None,
    no_open: Annotated[bool, typer.Option("--no-open", "--no-browser", help="Only print the link.")] = False,
    method: shared.MethodOption = DEFAULT_METHOD,
    no_update: shared.NoUpdateOption = False,
    exclude: shared.ExcludeOption = None,
    workers: shared.WorkersOption = None,
    index: shared.IndexOption = None,
) -> None:
    """Search and review duplicates in a browser, and serve the HTTP API."""
    from lookalike.web.server import Server
    from lookalike.web.site import Site

    session.check_exclude(exclude, no_update)
    with Site(index, folder, method, exclude, workers) as site, Server(site, port) as server:
        emit([server.link])
        note("Open that link in a browser. Press Ctrl-C to stop.")
        if not no_update:
            site.keep_up_to_date()
        if not no_open:
            server.open_browser()
        server.run_until_stopped()
