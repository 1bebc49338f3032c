"""Checks on callers' arguments, the same for Python, the command line and HTTP."""

import numbers
import os
import typing
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from lookalike.errors import UsageError

SomeFolders: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None

MAX_WORKERS = 4096
MAX_EXAMPLES = 200
MAX_TEXTS, MAX_TEXT_LENGTH = 16, 1000


def absolute(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | bytes | os.PathLike) or not os.fspath(path) or "\0" in os.fsdecode(path):
        raise UsageError(f"{path!r} is not a path")
    return Path(os.path.expanduser(os.fsdecode(path))).absolute()


def resolved(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(absolute(path)))


def folders(value: SomeFolders) -> tuple[Path, ...]:
    return () if value is None else tuple(map(resolved, several(value, (str, os.PathLike))))


def several(value: Any, single: type | tuple[type, ...]) -> list[Any]:
    """A list, also where the caller gave just one."""
    return [value] if isinstance(value, single) or not isinstance(value, Iterable) else list(value)


def pictures(value: Any) -> list[Any]:
    """Arrays, bytes and files can be iterated too, so only a list or tuple holds several pictures."""
    found = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
    if len(found) > MAX_EXAMPLES:
        raise UsageError(f"{len(found)} examples are too many; give at most {MAX_EXAMPLES}")
    return found


def texts(value: Any) -> list[str]:
    """In one form, however their accents and spaces were typed."""
    found = [] if value is None else several(value, (str, bytes))
    if len(found) > MAX_TEXTS:
        raise UsageError(f"{len(found)} texts are too many; give at most {MAX_TEXTS}")
    for text in found:
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT_LENGTH:
            raise UsageError(f"a text must be some words, of at most {MAX_TEXT_LENGTH:,} characters")
        if any(unicodedata.category(letter) == "Cs" for letter in text):
            raise UsageError("a text has bytes that are not UTF-8; check your terminal's encoding")
    return [" ".join(unicodedata.normalize("NFC", text).split()) for text in found]


def positive(name: str, value: int) -> int:
    if not isinstance(value, numbers.Integral) or value < 1:
        raise UsageError(f"{name} must be a whole number from 1 up, not {value}")
    return min(int(value), 2**31)


def share(name: str, value: float) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= value <= 1:
        raise UsageError(f"{name} must be a number from 0 to 1, not {value}")
    return value


def worker_count(value: int | None) -> int | None:
    if value is not None and positive("workers", value) > MAX_WORKERS:
        raise UsageError(f"workers must be at most {MAX_WORKERS}, not {value}")
    return value


def one_of(name: str, value: str, literal: object) -> None:
    if value not in typing.get_args(literal):
        raise UsageError(f"{name} must be {' or '.join(typing.get_args(literal))}, not '{value}'")


def whole_numbers(name: str, text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f"{name} takes whole numbers with commas between them, not '{text}'") from None


def region(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    if text.count(",") != 3:
        raise UsageError(f"a region is X,Y,W,H in pixels, not '{text}'")
    x, y, width, height = whole_numbers("a region", text)
    return x, y, width, height
