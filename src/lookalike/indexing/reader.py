"""What a worker does: read and decode each file of a batch once, and give the batch to every method."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Iterator, Sequence

from lookalike.arrays import Pixels
from lookalike.errors import LookalikeError, PictureError
from lookalike.indexing import watchdog
from lookalike.methods.base import Describer
from lookalike.pictures.decode import WORKING_SIDE, decode_at
from lookalike.pictures.facts import facts_of
from lookalike.pictures.formats import HEAD_BYTES, check_bytes, has_picture_extension, sniff
from lookalike.pictures.opening import HugePictureError
from lookalike.pictures.read import digest_of
from lookalike.store.records import Outcome, State

HUGE_FILE_BYTES = 256 << 20
_PATIENCE_FOR_HUGE = 20  # times the usual
_SLOWEST_BYTES_A_SECOND = 1e6
_READ_AHEAD_BYTES = 16 << 20


@dataclasses.dataclass(frozen=True)
class Reader:
    """Turns paths into outcomes."""

    describers: Sequence[Describer]
    keys: Sequence[str]  # as the machine that holds the index computed them
    patience: float  # seconds for one step of one file
    only_hashes: bool = False
    # Dask may answer a repeated call from memory, though the files have changed. This makes each run's calls new.
    run: bytes = dataclasses.field(default_factory=lambda: os.urandom(8))

    def with_only(self, *numbers: int) -> "Reader":
        """With only these of its describers."""
        describers, keys = [self.describers[one] for one in numbers], [self.keys[one] for one in numbers]
        return dataclasses.replace(self, describers=describers, keys=keys)

    def check(self) -> None:
        for describer, key in zip(self.describers, self.keys, strict=True):
            if describer.key != key:
                raise LookalikeError(
                    f"a worker has version {describer.key} of the method, but the index needs {key}; "
                    "install the same Lookalike on every worker"
                )

    def __call__(self, paths: Sequence[bytes], alone: bool) -> list[Outcome | None]:
        """None stands for a file so large that it must be sent again, `alone`."""
        self.check()
        sides = list(dict.fromkeys([WORKING_SIDE, *(describer.side for describer in self.describers)]))
        try:
            self._read_ahead(paths[1:])
            read = [self._outcome(path, sides, alone) for path in paths]
            decoded = [pictures for _, pictures in read if pictures]
            columns = [self._encoded(one, [row[sides.index(one.side)] for row in decoded]) for one in self.describers]
        finally:
            watchdog.rest()
        rows = zip(*columns, strict=True)
        return [
            outcome._replace(signatures=next(rows, ())) if outcome and pictures else outcome
            for outcome, pictures in read
        ]

    def _read_ahead(self, paths: Sequence[bytes]) -> None:
        """Have the system fetch these from the disk while the files before them are decoded."""
        if sys.platform == "linux":
            for path in filter(has_picture_extension, paths):
                watchdog.allow(self.patience)
                with contextlib.suppress(OSError):
                    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                    with contextlib.suppress(OSError):
                        os.posix_fadvise(descriptor, 0, _READ_AHEAD_BYTES, os.POSIX_FADV_WILLNEED)
                    os.close(descriptor)

    def _outcome(self, path: bytes, sides: list[int], alone: bool) -> tuple[Outcome | None, list[Pixels]]:
        try:
            if (data := self._read(path, alone)) is None:
                return Outcome(State.NO_PICTURE), []
            if self.only_hashes:
                return Outcome(State.INDEXED, digest=digest_of(data)), []
            watchdog.allow(self.patience * (_PATIENCE_FOR_HUGE if alone else 1))
            pictures, metadata = decode_at(data, sides, allow_huge=alone)
            facts, header = facts_of(data, metadata), (len(data), *pictures[0][1:])
            return Outcome(State.INDEXED, None, digest_of(data), header, facts), [one.pixels for one in pictures]
        except HugePictureError:
            return None, []
        except PictureError as error:
            return Outcome(State.SKIPPED, str(error)), []
        except OSError as error:
            return Outcome(State.RETRY, f"cannot read the file: {error.strerror or error}"), []
        except MemoryError:
            return Outcome(State.RETRY, "there was not enough memory to decode it"), []

    def _read(self, path: bytes, alone: bool) -> bytes | None:
        """None if it is no picture."""
        watchdog.allow(self.patience)
        with open(path, "rb", buffering=0) as file:
            if not has_picture_extension(path):
                if not sniff(file.read(HEAD_BYTES)):
                    return None
                file.seek(0)
            size = os.fstat(file.fileno()).st_size
            check_bytes(size)
            if size > HUGE_FILE_BYTES and not alone:
                raise HugePictureError
            watchdog.allow(self.patience + size // _SLOWEST_BYTES_A_SECOND)
            return file.readall()

    def _encoded(self, describer: Describer, pictures: list[Pixels]) -> list[bytes | str]:
        """Each picture's signature, or why the describer failed on it."""
        try:
            return list(self._watched(describer, pictures)) if pictures else []
        except Exception as error:
            if isinstance(error, LookalikeError) and not isinstance(error, PictureError):
                raise  # about the set-up, not about a picture
            if len(pictures) == 1:
                return [f"{describer.name} cannot describe it: {error!r}"]
            return [signature for picture in pictures for signature in self._encoded(describer, [picture])]

    def _watched(self, describer: Describer, pictures: list[Pixels]) -> Iterator[bytes]:
        watchdog.allow(self.patience)
        for _, signature in zip(pictures, describer.encode_batch(pictures), strict=True):
            watchdog.allow(self.patience)
            yield signature
