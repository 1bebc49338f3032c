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


def update(
    index: Index, folders: Sequence[Path], methods: Sequence[str], exclude: list[str] | None, *, skip: bool
) -> None:
    """Bring the folders up to date, unless told to `skip` that, and say what the answer will leave out."""
    check_exclude(exclude, skip)
    if not skip and (report := index.update(folders, method=methods, exclude=exclude)).skipped:
        require_pictures(index, folders)
        note(f"Skipped {counted(len(report.skipped), 'file')}; lookalike status says why.")
    note_excludes(index, folders, exclude)


def check_exclude(exclude: list[str] | None, no_update: bool) -> None:
    if exclude and no_update:
        raise UsageError("--exclude takes effect in the update; leave out --no-update")


def note_excludes(index: Index, folders: Sequence[Path], given: list[str] | None) -> None:
    for root, patterns in index.excludes(folders).items():
        if not (given and set(filter(None, given)) & set(patterns)):
            note(f"Passing over {', '.join(patterns)} in {root}, as asked earlier; --exclude '' there ends that.")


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
