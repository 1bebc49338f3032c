"""What each file of a group holds beside its picture, in words, so that a person can see how they differ."""

import contextlib
from collections.abc import Sequence

from lookalike.clearing.companions import Companions
from lookalike.clearing.desktop_tags import desktop_tags
from lookalike.errors import PictureError
from lookalike.matching.verified_file import VerifiedFile
from lookalike.pictures.recorded import TAKEN, is_common
from lookalike.store.records import VIDEO, File

_MOST_FILES, _LONGEST = 40, 200


def differences(files: Sequence[File]) -> dict[int, dict[str, str]]:
    """By file id, the fields in which any of the first few differ. Each has them all, empty where it lacks one."""
    companions = Companions()
    found = {file.id: _holdings(file, companions) for file in files[:_MOST_FILES]}
    fields = dict.fromkeys(field for one in found.values() for field in one)
    differing = [field for field in fields if len({one.get(field) for one in found.values()}) > 1]
    return {file: {field: one.get(field, "")[:_LONGEST] for field in differing} for file, one in found.items()}


def _holdings(file: File, companions: Companions) -> dict[str, str]:
    lists: dict[str, list[str]] = {}
    with contextlib.suppress(OSError, PictureError):  # it has gone, which the next grouping shows
        lists["companions"] = [path.name for path in companions.of(file.path)]
        lists["file manager's tags"] = list(desktop_tags(file.path).values())
        if file.format != VIDEO and not (read := VerifiedFile.of(file)).is_opaque:
            lists |= {
                field: list(values) for field, values in read.recorded.items() if is_common(field) and field != TAKEN
            }
            lists["also holds"] = list(read.payloads.values())
    return {field: ", ".join(sorted(values)) for field, values in lists.items() if values}
