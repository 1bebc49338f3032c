"""Memory-mapped arrays made from the catalogue. Any of them may vanish or rot, and is then made again.

A file's name ends with its checksum, so a file is never replaced, which Windows forbids while it is mapped.
"""

import contextlib
import os
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from lookalike.arrays import Array, Ints
from lookalike.store.catalogue import Catalogue
from lookalike.store.database import DERIVED_NAME

SEGMENT_BYTES = 48 << 20
_SMALL_SEGMENT_ROWS = 2048
_ABANDONED_SECONDS = 3600


class Arrays(dict[str, Array]):
    """Named arrays that share a file."""

    loaded: Any = None  # whatever its user has made of them, kept for as long as they are


Build = Callable[[Ints, list[bytes]], dict[str, Array]]  # from some contents and their signatures


class _Segment(NamedTuple):
    after: int  # it holds the signatures with ids above this, up to and including `last`
    last: int
    rows: int
    full: int


class Derived:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._directory = catalogue.database.directory / DERIVED_NAME
        self._open: weakref.WeakValueDictionary[Path, Arrays] = weakref.WeakValueDictionary()
        self._lock = threading.RLock()

    def get(self, key: str, name: str) -> Arrays | None:
        return next(filter(None, map(self._read, sorted(self._files(key, f"{name}.*")))), None)

    def put(self, key: str, name: str, arrays: dict[str, Array]) -> Arrays:
        """Store arrays under a name. On a full or read-only disk they stay in memory."""
        fields = [(field, array.dtype, array.shape) for field, array in arrays.items()]
        record = np.zeros((), np.dtype(fields, align=True))
        for field, array in arrays.items():
            record[field] = array
        with contextlib.suppress(OSError):
            self._directory.mkdir(mode=0o700, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._directory, prefix="unfinished") as workshop:
                unfinished = Path(workshop, "arrays.npy")
                unfinished.touch(0o600)
                np.save(unfinished, record)
                del record
                path = self._directory / f"{_prefix(key)}.{name}.{_checksum(unfinished)}.npy"
                os.replace(unfinished, path)
            _remove([old for old in self._files(key, f"{name}.*") if old != path])
            return self._read(path) or Arrays(arrays)
        return Arrays(arrays)

    def segments(self, key: str, layout: str, build: Build) -> list[Arrays]:
        """All signatures of a kind, in pieces. New ones make a new piece; only small pieces are merged."""
        with self._lock:
            chain = self._chain(key, layout)
            new = self._catalogue.count_after(key, chain[-1][0].last if chain else 0)
            while new and chain and not chain[-1][0].full and chain[-1][0].rows <= max(_SMALL_SEGMENT_ROWS, 2 * new):
                new += chain.pop()[0].rows
            while new > 0 and (piece := self._next_segment(key, layout, build, chain[-1][0].last if chain else 0)):
                chain.append(piece)
                new -= piece[0].rows
            wanted = {_name(layout, segment) for segment, _ in chain}
            _remove([path for path in self._files(key, "segment_*") if path.name.split(".")[1] not in wanted])
            return [arrays for _, arrays in chain]

    def clear(self) -> None:
        _remove(list(self._directory.glob("*.npy")))

    def _chain(self, key: str, layout: str) -> list[tuple[_Segment, Arrays]]:
        """The stored segments that follow each other from the start, as far as they are sound."""
        names = [path.name.split(".")[1] for path in self._files(key, f"segment_{layout}_*")]
        chain: list[tuple[_Segment, Arrays]] = []
        for segment in sorted((_Segment(*map(int, name.split("_")[2:])) for name in names), key=_longest_first):
            follows = segment.after == (chain[-1][0].last if chain else 0)
            if follows and self._catalogue.has_signature(key, segment.last):
                arrays = self.get(key, _name(layout, segment))
                chain += [(segment, arrays)] if arrays else []
        return chain

    def _next_segment(self, key: str, layout: str, build: Build, after: int) -> tuple[_Segment, Arrays] | None:
        contents, signatures, size, last = [], [], 0, after
        for last, content, signature in self._catalogue.signatures_after(key, after):  # noqa: B007
            contents.append(content)
            signatures.append(signature)
            size += len(signature) + 64  # with what Python adds
            if size >= SEGMENT_BYTES:
                break
        if not contents:
            return None
        self._remove_abandoned()
        segment = _Segment(after, last, len(contents), int(size >= SEGMENT_BYTES))
        return segment, self.put(key, _name(layout, segment), build(np.array(contents), signatures))

    def _files(self, key: str, pattern: str) -> list[Path]:
        return list(self._directory.glob(f"{_prefix(key)}.{pattern}.npy"))

    def _read(self, path: Path) -> Arrays | None:
        if (arrays := self._open.get(path)) is not None:
            return arrays
        with contextlib.suppress(OSError):
            if _checksum(path) == path.name.split(".")[2]:
                record = np.asarray(np.load(path, mmap_mode="r"))
                self._open[path] = arrays = Arrays({field: record[field] for field in record.dtype.names or ()})
                return arrays
            path.unlink()
        return None

    def _remove_abandoned(self) -> None:
        for workshop in self._directory.glob("unfinished*"):
            with contextlib.suppress(OSError):
                if time.time() - workshop.stat().st_mtime > _ABANDONED_SECONDS:
                    _remove(list(workshop.iterdir()))
                    workshop.rmdir()


def _name(layout: str, segment: _Segment) -> str:
    return "_".join(["segment", layout, *map(str, segment)])


def _longest_first(segment: _Segment) -> tuple[int, int]:
    return segment.after, -segment.last


def _prefix(key: str) -> str:
    return xxhash.xxh3_64_hexdigest(os.fsencode(key))


def _checksum(path: Path) -> str:
    checksum = xxhash.xxh3_64()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            checksum.update(block)
    return checksum.hexdigest()


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):  # mapped elsewhere, on Windows: a later run removes it
            path.unlink()
