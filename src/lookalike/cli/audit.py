"""The commands for a data set."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from lookalike.audit.checks import OF_SUBJECTS, Checks
from lookalike.audit.finding import KINDS, Findings, kinds_in
from lookalike.audit.split import check
from lookalike.cli import options, session
from lookalike.cli.options import Among, Setup
from lookalike.cli.output import counted, emit, emit_json, in_locale, note
from lookalike.errors import UsageError
from lookalike.grouping.builder import describers_for
from lookalike.grouping.graph import Level
from lookalike.methods.quality import Quality
from lookalike.reports import data_sets
from lookalike.store.selection import Selection
from lookalike.text import one_line, readable

_SHOWN_A_KIND = 3
_Folder = Annotated[Path, typer.Argument(parser=options.path, help="Its subfolders are the classes, and the parts.")]
_Labels = Annotated[Path | None, typer.Option(metavar="CSV", help="A column of files, and one headed label or split.")]


def audit(
    folder: _Folder,
    *,
    labels: _Labels = None,
    checks: Annotated[str | None, typer.Option(metavar="A,B", help=f"Only these: {', '.join(KINDS)}.")] = None,
    fail_on: Annotated[str | None, typer.Option(metavar="A,B", help="Exit with 1 if any of these is found.")] = None,
    level: Annotated[Level | None, typer.Option(help="What counts as related. Default: each check's own.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", parser=options.output_path, help="Write a table.")] = None,
    html: options.HtmlOption = None,
    as_json: options.JsonOption = False,
    among: Among,
    setup: Setup,
) -> None:
    """Find leaks, wrong labels, duplicates and poor pictures in a data set. Changes no file."""
    fatal = set() if fail_on is None else kinds_in(fail_on)
    named = None if checks is None else [checks, *fatal]
    _check_files(labels, csv, html)
    selection = _selection(folder, among)
    with session.opened(setup, among.workers) as index:
        quick = [one for one in Checks.of(named, level).describers if isinstance(one, Quality)]
        session.update(index, selection, quick, among)
        findings, count = index.audit(selection, labels=labels, checks=named, level=level), index.count(selection)
    if csv:
        data_sets.write_findings(csv, findings)
    if html:
        from lookalike.reports.pages import audit_page

        audit_page(html, folder.resolve(), findings)
    emit_json(list(map(vars, findings))) if as_json else emit(_summary(findings))
    note(f"{counted(len(findings), 'finding')} in {counted(count, 'picture')}.")
    for reason in dict.fromkeys(findings.left_out.values()):
        note(f"Left out {' and '.join(kind for kind, why in findings.left_out.items() if why == reason)}: {reason}.")
    if any(finding.kind in fatal for finding in findings):
        raise typer.Exit(1)
    if "outlier" in findings.left_out and fatal & OF_SUBJECTS:
        raise UsageError("--fail-on names a check that could not run")


def split(
    folder: _Folder,
    *,
    into: Annotated[str, typer.Option(metavar="NAME=SHARE,...", help="The parts.")] = "train=80,val=10,test=10",
    csv: Annotated[Path, typer.Option(metavar="FILE", parser=options.output_path, help="Write the parts here.")],
    seed: Annotated[int, typer.Option(min=0, help="Another gives another split.")] = 0,
    labels: _Labels = None,
    level: Annotated[Level, typer.Option(help="What must stay together.")] = "similar",
    among: Among,
    setup: Setup,
) -> None:
    """Give every picture a part, by class, so that no copies or similar shots cross parts. Moves no file."""
    check(shares := _shares(into), seed)
    _check_files(labels, csv)
    selection = _selection(folder, among)
    with session.opened(setup, among.workers) as index:
        session.update(index, selection, describers_for(level), among)
        parts = index.split(selection, shares, seed=seed, labels=labels, level=level)
    data_sets.write_split(csv, folder.resolve(), parts)
    counts = Counter(parts.values())
    emit(in_locale(f"{name}\t{counts[name]}\t{counts[name] / len(parts):.1%}") for name in shares)


def _selection(folder: Path, among: Among) -> Selection:
    if among.files_from:
        raise UsageError("--files-from cannot select within a data set")
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder; check the path")
    return session.selection_of([folder], among)


def _check_files(labels: Path | None, *outputs: Path | None) -> None:
    """Before the long work."""
    if labels and not labels.is_file():
        raise UsageError(f"cannot read {labels}: there is no such file")
    for output in filter(None, outputs):
        if labels and output.exists() and output.samefile(labels):
            raise UsageError(f"{output} holds the labels; write to another file")
        if not output.parent.is_dir():
            raise UsageError(f"cannot write {output}: there is no folder {output.parent}")


def _shares(text: str) -> dict[str, float]:
    parts = [part.partition("=") for part in text.split(",")]
    try:
        shares = {name.strip(): float(share.strip().removesuffix("%")) for name, _, share in parts}
    except ValueError:
        raise UsageError(f"--into takes parts with their shares, as in train=80,test=20; not '{text}'") from None
    if len(shares) < len(parts):
        raise UsageError("--into names a part twice")
    return shares


def _summary(findings: Findings) -> list[str]:
    lines = []
    for kind, count in Counter(finding.kind for finding in findings).items():
        worst = [finding for finding in findings if finding.kind == kind][:_SHOWN_A_KIND]
        lines += [f"{kind}: {count:,}"]
        for one in worst:
            other = f"\t{one_line(one.other)}" if one.other else ""
            lines.append(f"  {one.score:.2f}\t{one_line(one.path)}\t{in_locale(readable(one.detail))}{other}")
    return lines
