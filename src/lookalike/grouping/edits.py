"""The edges at the level `edited`: each picture is searched for once, among all that have keypoints by then."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from lookalike.errors import PictureError
from lookalike.machine import usable_cores
from lookalike.matching.finder import CHECK_SIDE, Copy, Finder
from lookalike.matching.sameness import Sameness
from lookalike.methods.keypoints import Keypoints
from lookalike.pictures.read import load
from lookalike.progress import OnProgress, Progress
from lookalike.ranking.cache import SearchCache
from lookalike.store.graph import PairRow, StoredGraph
from lookalike.store.records import File, as_on_disk
from lookalike.store.selection import SelectedFiles, Selection


def edited_pairs(
    cache: SearchCache,
    selected: SelectedFiles,
    stored: StoredGraph,
    side_of: Callable[[File], bool] | None,
    progress: OnProgress,
) -> list[PairRow]:
    newest = selected.catalogue.newest_signature(Keypoints().key)
    if queries := _unsearched(selected, stored.searched(), newest, side_of):
        finder, pool = Finder(cache, cache.selected(Selection())), ThreadPoolExecutor(usable_cores())

        def copies_of(file: File) -> list[Copy] | None:
            with contextlib.suppress(PictureError):
                return finder.copies(load(file.path, CHECK_SIDE)) if as_on_disk([file]) else None
            return None

        try:
            for done, (file, copies) in enumerate(zip(queries, pool.map(copies_of, queries), strict=True), 1):
                if copies is not None:
                    # A file that has changed since it was indexed says nothing about its old content.
                    others = (copy for copy in copies if copy.file.content != file.content and as_on_disk([copy.file]))
                    stored.add_pairs([_row(file, copy) for copy in others], [(file.content, newest)])
                progress(Progress("Matching", done, len(queries)))
        finally:
            pool.shutdown(cancel_futures=True)
    return stored.pairs("edited", selected.contents)


def _unsearched(
    selected: SelectedFiles, searched: dict[int, int], newest: int, side_of: Callable[[File], bool] | None
) -> list[File]:
    """Of two pictures, the one that is searched for later finds the other."""
    new = [content for content in selected.contents.tolist() if content not in searched]
    holders = selected.files_with(selected.contents if side_of and new else new)
    # Between two sides it is enough that one of them has seen all of the other.
    sides = [
        [one for one, files in holders.items() if searched.get(one, 0) < newest and side in map(side_of, files)]
        for side in (False, True)
        if side_of
    ]
    return [holders[content][0] for content in min([new, *sides], key=len) if content in holders]


def _row(query: File, copy: Copy) -> PairRow:
    return PairRow(query.content, copy.file.content, "edited", Sameness.EDITED, None, copy.score, str(copy.fit))
