"""The tags, comment and rating that a file manager keeps in a file's extended attributes."""

import contextlib
import importlib
import plistlib
import sys
from pathlib import Path

_OF_LINUX = ("user.xdg.tags", "user.xdg.comment", "user.baloo.rating")
_OF_FINDER = ("com.apple.metadata:_kMDItemUserTags", "com.apple.metadata:kMDItemFinderComment")


def desktop_tags(path: Path) -> dict[str, str]:
    attributes = importlib.import_module("xattr" if sys.platform == "darwin" else "os")  # the same two functions
    with contextlib.suppress(OSError, AttributeError):  # a disk, or a system, without them
        names = (name for name in attributes.listxattr(path) if name in _OF_LINUX + _OF_FINDER)
        return {name: text for name in names if (text := _in_words(attributes.getxattr(path, name)))}
    return {}


def _in_words(value: bytes) -> str:
    """The Finder writes a property list: one text, or tags that each have their color's number on a second line."""
    with contextlib.suppress(plistlib.InvalidFileException):
        found = plistlib.loads(value, fmt=plistlib.FMT_BINARY)
        return ", ".join(str(tag).partition("\n")[0] for tag in found) if isinstance(found, list) else str(found)
    return value.decode(errors="backslashreplace")
