"""The commands that fill the index, show it, and drop from it."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from lookalike.cli import options, session
from lookalike.cli.options import Among, Setup
from lookalike.cli.output import counted, emit, emit_json, note
from lookalike.methods import DEFAULT_METHOD
from lookalike.text import one_line


def index(
    folders: options.FoldersArgument = None,
    *,
    method: options.MethodsOption = None,
    files_from: options.FilesFromOption = None,
    exclude: options.ExcludeOption = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try every skipped file again.")] = False,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    as_json: options.JsonOption = False,
    setup: Setup,
) -> None:
    """Index folders now. --method also takes keypoints, for copies, and colors."""
    selection = session.selection_of(folders, Among(files_from=files_from))
    with session.cluster(scheduler, workers) as (executor, count), session.opened(setup) as opened:
        report = opened.update(
            selection, method=method or DEFAULT_METHOD, exclude=exclude, workers=count, executor=executor, retry=retry
        )
        session.require_pictures(opened, selection)
        session.note_excludes(opened, selection, exclude)
        pictures = opened.count(selection)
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


def status(folders: options.FoldersArgument = None, *, as_json: options.JsonOption = False, setup: Setup) -> None:
    """Show what the index holds, which files were skipped and why, and which were moved away."""
    with session.opened(setup) as opened:
        found = opened.status(folders or None)
    if as_json:
        counts = [{"path": path, "pictures": count} for path, count in found.folders.items()]
        excludes = [{"path": path, "patterns": patterns} for path, patterns in found.excludes.items()]
        records = {"skipped": [one._asdict() for one in found.skipped], "moved": [one._asdict() for one in found.moved]}
        emit_json({**dataclasses.asdict(found), "folders": counts, "excludes": excludes, **records})
        return
    sections = {
        "Folders": [
            f"{count:>9,}  {path}{'' if path.is_dir() else '  (missing)'}" for path, count in found.folders.items()
        ],
        "Signatures": [f"{count:>9,}  {key.rstrip('/')}" for key, count in found.signatures.items()],
        "Excluded": [f"  {path}: {', '.join(patterns)}" for path, patterns in found.excludes.items()],
        "Skipped": [f"  {path}: {reason}" for path, reason in found.skipped],
        "No pictures": [f"{count:>9,}  {kind}" for kind, count in found.ignored.items()],
        "Only in the cloud": [f"{found.in_cloud:>9,}  files, left alone"] if found.in_cloud else [],
        "Moved away": [f"  {move.source} -> {move.destination or 'the trash'}" for move in found.moved],
    }
    emit([one_line(f"{counted(found.pictures, 'picture')} in {found.path} (format {found.format})")])
    emit(one_line(line) for title, lines in sections.items() if lines for line in ("", title, *lines))


def forget(
    folder: Annotated[Path, typer.Argument(parser=options.path, help="Its pictures are not touched.")], setup: Setup
) -> None:
    """Drop a folder and its signatures from the index."""
    with session.opened(setup) as opened:
        count = opened.forget(folder)
    emit([f"Forgot {counted(count, 'picture')}."])
