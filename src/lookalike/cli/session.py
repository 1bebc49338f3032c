"""What most commands do first: open the index, and bring the selected pictures up to date."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path

from lookalike.cli.file_lists import listed_in
from lookalike.cli.options import Among, Setup
from lookalike.cli.output import counted, note, progress_bar
from lookalike.errors import UsageError
from lookalike.index import Index
from lookalike.indexing.cluster import dask_executor
from lookalike.methods.base import Describer
from lookalike.pictures.read import Source, read_bytes
from lookalike.store.selection import Selection


@contextlib.contextmanager
def opened(setup: Setup, workers: int | None = None) -> Iterator[Index]:
    """Print only after leaving it, when the progress bar is gone."""
    with progress_bar() as progress, Index(setup.index, workers=workers, progress=progress) as index:
        yield index


def cluster(
    scheduler: str | None, workers: int | None
) -> contextlib.AbstractContextManager[tuple[Executor | None, int | None]]:
    """A Dask cluster and its size; without a scheduler, no executor and the number of our own workers."""
    return dask_executor(scheduler) if scheduler else contextlib.nullcontext((None, workers))


def selection_of(folders: Sequence[Path] | None, among: Among) -> Selection:
    paths = [*(folders or ()), *listed_in(among.files_from)] if among.files_from else folders or None
    return Selection.of(paths, taken=among.taken, camera=among.camera, min_side=among.min_side)


def update(
    index: Index, selection: Selection, methods: Sequence[Describer | str], among: Among, *, videos: bool = False
) -> None:
    """Unless told not to. Then say what the answer will leave out."""
    # With a filter, only the pictures that pass it need the method's signatures.
    needed = [] if any(selection.filters) else methods
    skipped = [] if among.no_update else index.update(selection, method=needed, exclude=among.exclude).skipped
    if not (videos and index.has_videos(selection)):
        require_pictures(index, selection)
    if skipped:
        note(f"Skipped {counted(len(skipped), 'file')}; lookalike status says why.")
    note_excludes(index, selection, among.exclude)
    if undated := index.count_undated(selection):
        note(f"--taken leaves out {counted(undated, 'picture')} with no date.")


def note_excludes(index: Index, selection: Selection, given: list[str] | None) -> None:
    earlier = [
        (root, patterns)
        for root, patterns in index.excludes(selection).items()
        if set(patterns).isdisjoint(given or ())
    ]
    for root, patterns in earlier[:3]:
        note(f"Passing over {', '.join(patterns)} in {root}, as asked earlier; --exclude '' there ends that.")
    if earlier[3:]:
        note(f"lookalike status lists the patterns of {counted(len(earlier) - 3, 'more folder')}.")


def require_pictures(index: Index, selection: Selection) -> None:
    """An empty answer about an empty folder is an error, not a no. An empty list of files is just empty."""
    everything = Selection(selection.paths)
    if missing := [path for path in everything.paths or () if not path.exists() and not index.has_pictures(path)]:
        raise UsageError(f"{missing[0]} is not a folder; check the path, or plug its drive in")
    if everything.paths == () or index.has_pictures(everything):
        return
    if everything.paths is None:
        raise UsageError("the index is empty; name a folder of pictures")
    problems = [f" ({path.name}: {reason})" for path, reason in index.status(everything).skipped[:1]]
    raise UsageError(
        f"no pictures are indexed in {everything.paths[0]}{''.join(problems)}; name a folder that has some"
    )


def picture(argument: Path, among: Among | None = None) -> Source:
    if str(argument) != "-":
        return argument
    if among and among.files_from == argument:
        raise UsageError("standard input can hold the query or the list of files, but not both")
    return read_bytes(sys.stdin.buffer)
