"""The shell patterns that say what to pass over in a folder."""

import fnmatch
import functools
import itertools
import os
import posixpath
import re
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path


class Exclusions:
    """Each pattern matches a name, or the end of a path, below the folder that it was given for."""

    def __init__(self, patterns: Mapping[Path, Sequence[str]]) -> None:
        self._patterns = {root: given for root, given in patterns.items() if any(given)}

    def test_in(self, directory: bytes | Path) -> Callable[[bytes], bool] | None:
        """A test for the names in one directory; None if no pattern applies there."""
        if not self._patterns:
            return None
        place = Path(os.fsdecode(directory))
        tests = [
            (self._expression(root), "".join(f"{part}/" for part in place.parts[len(root.parts) :]))
            for root in (place, *place.parents)
            if root in self._patterns
        ]
        return (lambda name: any(test.match(start + os.fsdecode(name)) for test, start in tests)) if tests else None

    def hide(self, path: Path, starts: Container[Path]) -> bool:
        """Whether a walk from the nearest of the `starts` above it would pass over this path."""
        places = itertools.takewhile(lambda place: place not in starts, (path, *path.parents))
        return any((test := self.test_in(place.parent)) and test(os.fsencode(place.name)) for place in places)

    def _expression(self, root: Path) -> re.Pattern[str]:
        """A pattern may also start with the end of the folder's own path, or with all of it."""
        patterns = [posixpath.normpath(one.replace(os.sep, "/")).strip("/") for one in self._patterns[root] if one]
        own_path = f"/{root.as_posix()}/"
        cuts = ((one, found.end()) for one in patterns for found in re.finditer("/", one))
        return _compiled(tuple(patterns), tuple(one[cut:] for one, cut in cuts if own_path.endswith(f"/{one[:cut]}")))


def with_real_paths(patterns: Sequence[str], folder: Path) -> list[str]:
    """A pattern that is also a path into the folder, such as `../photos/raw`, means that path too."""
    paths = (Path(os.path.realpath(os.path.expanduser(pattern))) for pattern in patterns if os.sep in pattern)
    return list(dict.fromkeys([*filter(None, patterns), *(str(path) for path in paths if folder in path.parents)]))


@functools.lru_cache
def _compiled(at_any_depth: tuple[str, ...], from_the_top: tuple[str, ...]) -> re.Pattern[str]:
    starts = [*(("(?s:.*/)?", one) for one in at_any_depth), *(("", one) for one in from_the_top)]
    # A name such as `[2019] trip` stands for itself too.
    return re.compile("|".join(rf"{start}(?:{fnmatch.translate(one)}|{re.escape(one)}\Z)" for start, one in starts))
