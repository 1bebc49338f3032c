"""What a worker does: read a file once, decode it once, and give it to every method."""

import dataclasses
import os
from collections.abc import Sequence

from lookalike.errors import LookalikeError, PictureError
from lookalike.methods.base import Describer
from lookalike.pictures.decode import HugePictureError, decode
from lookalike.pictures.formats import HEAD_BYTES, check_bytes, has_picture_extension, sniff
from lookalike.pictures.read import digest_of
from lookalike.store.records import Outcome, State

HUGE_FILE_BYTES = 256 << 20


@dataclasses.dataclass(frozen=True)
class Reader:
    """Turns paths into outcomes. With no describers it only hashes."""

    describers: Sequence[Describer]
    keys: Sequence[str]  # as the machine that holds the index computed them
    # Dask may answer a repeated call from memory, though the files have changed. This makes each run's calls new.
    run: bytes = dataclasses.field(default_factory=lambda: os.urandom(8))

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
        return [self._outcome(path, alone) for path in paths]

    def _outcome(self, path: bytes, alone: bool) -> Outcome | None:
        try:
            return self._read(path, alone)
        except HugePictureError:
            return None
        except PictureError as error:
            return Outcome(State.SKIPPED, str(error))
        except LookalikeError:
            raise  # about the set-up, not about this file
        except OSError as error:
            return Outcome(State.RETRY, f"cannot read the file: {error.strerror or error}")
        except Exception as error:  # out of memory, or a method that fails on this picture
            return Outcome(State.RETRY, f"cannot describe the picture: {error!r}")

    def _read(self, path: bytes, alone: bool) -> Outcome:
        with open(path, "rb", buffering=0) as file:
            if not has_picture_extension(path):
                if not sniff(file.read(HEAD_BYTES)):
                    return Outcome(State.NO_PICTURE)
                file.seek(0)
            size = os.fstat(file.fileno()).st_size
            check_bytes(size)
            if size > HUGE_FILE_BYTES and not alone:
                raise HugePictureError
            data = file.readall()
        if not self.describers:
            return Outcome(State.INDEXED, digest=digest_of(data))
        pictures = {side: decode(data, side, allow_huge=alone) for side in {one.side for one in self.describers}}
        signatures = [describer.encode(pictures[describer.side].pixels) for describer in self.describers]
        _, width, height, kind = pictures[self.describers[0].side]
        return Outcome(State.INDEXED, None, digest_of(data), (len(data), width, height, kind), signatures)
