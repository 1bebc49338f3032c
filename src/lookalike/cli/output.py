"""Results to stdout; progress and remarks to stderr."""

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lookalike.progress import OnProgress, Progress, unwatched
from lookalike.text import one_line, readable


def emit(lines: Iterable[str], end: str = "\n") -> None:
    """Names keep their own bytes, so that scripts can open them."""
    try:
        sys.stdout.buffer.writelines(os.fsencode(line + end) for line in lines)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # the reader has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit_json(value: object) -> None:
    emit([json.dumps(value, indent=2, default=str)])


def emit_paths(paths: Iterable[Path], *, null: bool) -> None:
    emit(map(str if null else one_line, paths), "\0" if null else "\n")


def emit_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
    emit(map(in_locale, lines))


def in_locale(text: str) -> str:
    """Text that `emit` writes as UTF-8, whatever the locale."""
    return os.fsdecode(text.encode())


def note(message: str) -> None:
    print(readable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextlib.contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """On a terminal, one bar for whatever is going on. It is gone when its stage ends."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    def show(step: Progress) -> None:
        if not bar.tasks or bar.tasks[0].description != step.stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(step.stage, total=step.total)
        bar.update(bar.task_ids[0], completed=step.done, total=step.total)
        bar.stop() if step.done == step.total else bar.start()

    try:
        yield show
    finally:
        bar.stop()
