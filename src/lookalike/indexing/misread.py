"""The pictures that 1.0.0 showed wrongly. They are told by their first bytes, and only they are described again."""

import contextlib
from pathlib import Path

from lookalike.arrays import blocks_of
from lookalike.errors import PictureError
from lookalike.pictures import profiles, raw
from lookalike.pictures.opening import any_failure_as_picture_error
from lookalike.progress import OnProgress, counting
from lookalike.store.catalogue import Catalogue
from lookalike.store.selection import SelectedFiles, Selection
from lookalike.store.writer import CatalogueWriter

_HEAD_BYTES = 1 << 17
_PAGE = 2000


def read_again(catalogue: Catalogue, selection: Selection, progress: OnProgress) -> None:
    """Have those among the selected wait for indexing. One that cannot be opened now is looked at next time."""
    writer = CatalogueWriter(catalogue.database)
    if not len(unchecked := writer.unchecked()):
        return
    selected = SelectedFiles(catalogue, selection)
    contents = sorted(set(unchecked.tolist()).intersection(selected.contents.tolist()))
    for page in counting(list(blocks_of(len(contents), _PAGE)), "Upgrading", progress):
        verdicts = {}
        for content, (file, *_) in selected.paths_with(contents[page]).items():
            with contextlib.suppress(OSError):
                verdicts[content] = _was_misread(file.path, file.format)
        writer.settle_unchecked(verdicts)


def _was_misread(path: Path, kind: str) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if kind == "JPEG":
        return b"ICC_PROFILE\0" not in head and bool(profiles.named_in_exif(head))
    if kind != "RAW":
        return b"colrprof" not in head and b"colrrICC" not in head and bool(profiles.named_in_boxes(head))
    with contextlib.suppress(PictureError), any_failure_as_picture_error():
        return raw.scan_in(head) is not None
    return False
