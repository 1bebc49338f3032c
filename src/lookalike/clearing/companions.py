"""The files beside a picture that are named after it: sidecars, a Live Photo's video, labels."""

import contextlib
import functools
import os
import re
import unicodedata
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from lookalike.pictures.formats import has_picture_extension, has_video_extension, is_picture
from lookalike.pictures.read import digest_of_file
from lookalike.pictures.walk import is_placeholder

# Google Takeout cuts the names of its JSON files short, and numbers them after the extension.
_TAKEOUT_NAME_LENGTH = 46
_TAKEOUT_NUMBERED = re.compile(r"(.*?)(\.\w+)(?:\.[\w-]*)?(\(\d+\))\.json")
_APPLE_ORIGINAL = re.compile(r"img_o(?=\d+\.aae)")


class _Companion(NamedTuple):
    role: str  # what follows the picture's name, such as `_boxes.txt`
    owners: list[Path]  # all the pictures that it is named after


class _Listing(NamedTuple):
    """Of one directory, by the names and stems that pictures go by."""

    pictures: dict[str, list[str]]
    others: dict[str, list[str]]


class Companions:
    """It lists each directory once, so make a new one to look again."""

    def __init__(self) -> None:
        self._listing = functools.cache(_listing)
        self._of = functools.cache(self._found)
        self._signature = functools.cache(_signature)

    def of(self, picture: Path) -> list[Path]:
        return list(self._of(picture))

    def picture_of(self, video: Path) -> Path | None:
        """The picture that a video is a companion of."""
        pictures = self._listing(video.parent).pictures
        return next((video.with_name(pictures[key][0]) for key in _beginnings(video.name) if key in pictures), None)

    def is_matched(self, companion: Path, picture: Path, keeper: Path) -> bool:
        """Whether the keeper has an equal one."""
        role = self._of(picture)[companion].role
        theirs = (other for other, found in self._of(keeper).items() if found.role == role)
        return any(self._signature(other) == self._signature(companion) for other in theirs)

    def is_shared(self, companion: Path, picture: Path, leaving: Container[Path] = ()) -> bool:
        """Whether it also belongs to a picture that stays."""
        owners = self._of(picture)[companion].owners
        return any(owner != picture and owner not in leaving and os.path.lexists(owner) for owner in owners)

    def orphans(self, picture: Path, keeper: Path, leaving: Container[Path] = ()) -> list[Path]:
        """Those that would be left with no picture, and no equal."""
        unshared = (one for one in self._of(picture) if not self.is_shared(one, picture, leaving))
        return [one for one in unshared if not self.is_matched(one, picture, keeper)]

    def _found(self, picture: Path) -> dict[Path, _Companion]:
        listing, beside = self._listing(picture.parent), picture.parent.joinpath
        is_video = has_video_extension(os.fsencode(picture.name))  # then `a (2).mp4` is no companion of `a.mp4`
        return {
            beside(name): _Companion(_role(name, key), list(map(beside, listing.pictures.get(key, ()))))
            for key in _keys(picture.name)
            for name in listing.others.get(key, ())
            if name != picture.name
            and not (is_video and has_video_extension(os.fsencode(name)))
            and not is_picture(beside(name))
        }


def _listing(directory: Path) -> _Listing:
    listing, others = _Listing({}, {}), []
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.startswith("._"):  # a Mac's attributes, on a disk that has none of its own
                others += [entry.name] if _has_finder_tags(Path(entry)) else []
            elif has_picture_extension(os.fsencode(entry.name)):
                for key in _keys(entry.name):
                    listing.pictures.setdefault(key, []).append(entry.name)
            elif os.path.isfile(entry):
                others.append(entry.name)
    for name in sorted(others):
        for key in _beginnings(name):
            listing.others.setdefault(key, []).append(name)
            if key in listing.pictures:  # so `a.2.xmp` belongs to `a.2.jpg` alone, and not to `a.jpg`
                break
    return listing


def _keys(picture_name: str) -> list[str]:
    name = _plain(picture_name)
    return sorted({name, os.path.splitext(name)[0], name[:_TAKEOUT_NAME_LENGTH]})


def _beginnings(name: str) -> Iterator[str]:
    """The longest first."""
    name = _APPLE_ORIGINAL.sub("img_", _plain(name).removeprefix("._").removeprefix("."))
    if numbered := _TAKEOUT_NUMBERED.fullmatch(name):
        yield numbered.expand(r"\1\3\2")
    yield name
    yield from (name[: found.start()] for found in reversed(list(re.finditer(r"[\W_]", name))) if found.start())


def _role(name: str, key: str) -> str:
    name = _plain(name)
    return name.replace(key, "", 1) if key in name else os.path.splitext(name)[1]


def _has_finder_tags(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(re.search(rb"kMDItem(UserTags|FinderComment)", file.read(8192)))
    return False


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _signature(path: Path) -> object:
    with contextlib.suppress(OSError):
        if not is_placeholder(os.stat(path)):
            return digest_of_file(path)
    return path  # what cannot be read equals no other
