"""What only one folder holds. People wipe a card on its word, so every file in it counts, indexed or not."""

import contextlib
import functools
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from lookalike.clearing.places import FolderSet, is_linked
from lookalike.clearing.rule import Rule
from lookalike.grouping.dismissed import Dismissed
from lookalike.grouping.graph import Graph
from lookalike.pictures.read import digest_of_file
from lookalike.pictures.walk import is_placeholder
from lookalike.progress import OnProgress, Progress
from lookalike.store.records import VIDEO, File


def missing_files(
    folder: Path, archive: Path, graph: Graph, rule: Rule, dismissed: Dismissed, progress: OnProgress
) -> list[Path]:
    """With the folders that cannot be read. Whatever stands in for a file is hashed anew."""
    inside, digest = FolderSet((archive,)), functools.cache(_digest)
    keepers: dict[int, list[File]] = {}  # for each content, the archive's files that hold its picture
    for content, files in graph.files.items():
        for file in (file for file in files if file.path in inside and not is_linked(file.path)):
            for held in graph.held_by(content):
                keepers.setdefault(held, []).append(file)
    pictures = {file.path: file for files in graph.files.values() for file in files if file.format != VIDEO}
    by_size: dict[int, list[tuple[Path, os.stat_result]]] = {}
    for path, status in _everything_in(archive):
        if status and stat.S_ISREG(status.st_mode):
            by_size.setdefault(status.st_size, []).append((path, status))

    def is_kept(path: Path, status: os.stat_result | None) -> bool:
        if not (status and stat.S_ISREG(status.st_mode)):
            return False
        if file := pictures.get(path):
            return any(
                not (dismissed.are_apart(file, keeper) or any(rule.losses(file, keeper)))
                and (digest(path), digest(keeper.path)) == (file.digest, keeper.digest)
                for keeper in keepers.get(file.content, ())
            )
        # A second name of the very file, as through a second mount, would go with it.
        same_size = [
            one
            for one, its in by_size.get(status.st_size, ())
            if status.st_nlink > 1 or not os.path.samestat(status, its)
        ]
        return any(digest(path) and digest(one) == digest(path) for one in same_size)

    found, entries = [], sorted(_everything_in(folder), key=lambda entry: entry[0])
    for done, (path, status) in enumerate(entries, 1):
        found += [] if is_kept(path, status) else [path]
        progress(Progress("Checking", done, len(entries)))
    return found


def _everything_in(folder: Path) -> Iterator[tuple[Path, os.stat_result | None]]:
    """Hidden files too. A link is not followed, and what cannot be read has no status."""
    waiting = [folder]
    for directory in waiting:  # which grows meanwhile
        try:
            found = [(path, path.lstat()) for path in directory.iterdir()]
        except OSError:
            yield directory, None
            continue
        waiting += (path for path, status in found if stat.S_ISDIR(status.st_mode))
        yield from ((path, status) for path, status in found if not stat.S_ISDIR(status.st_mode))


def _digest(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        return None if is_placeholder(path.stat()) else digest_of_file(path)
    return None
