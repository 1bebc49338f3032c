"""What most commands do first: open the index, and bring it up to date."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from lookalike.cli.output import counted, note, progress_bar
from lookalike.errors import UsageError
from lookalike.index import Index
from lookalike.pictures.read import Source, read_bytes


@contextlib.contextmanager
def opened(path: Path | None, workers: int | None = None) -> Iterator[Index]:
    """Print only after leaving it, when the progress bar is gone."""
    with progress_bar() as progress, Index(path, workers=workers, progress=progress) as index:
        yield index


def update(index: Index, folders: Sequence[Path], methods: Sequence[str], exclude: list[str] | None) -> None:
    report = index.update(folders, method=methods, exclude=exclude)
    if report.skipped:
        require_pictures(index, folders)
        note(f"Skipped {counted(len(report.skipped), 'file')}; lookalike status says why.")


def require_pictures(index: Index, folders: Sequence[Path]) -> None:
    """An empty answer about an empty folder is an error, not a no."""
    if not folders and not index.count():
        raise UsageError("the index is empty; name a folder of pictures")
    for folder in folders:
        if not folder.expanduser().is_dir():
            raise UsageError(f"{folder} is not a folder; check the path, or plug its drive in")
        if not index.count(folder):
            problems = [f" ({path.name}: {reason})" for path, reason in index.status(folder).skipped[:1]]
            raise UsageError(f"no pictures are indexed in {folder}{''.join(problems)}; name a folder that has some")


def listed(*folders: Path | None) -> list[Path]:
    return [folder for folder in folders if folder]


def picture(argument: Path) -> Source:
    return read_bytes(sys.stdin.buffer) if str(argument) == "-" else argument
