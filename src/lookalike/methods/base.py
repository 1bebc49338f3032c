"""The protocol that every method follows."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from lookalike.arrays import Codes, Floats, Pixels
from lookalike.pictures import decode
from lookalike.progress import OnProgress


@dataclasses.dataclass(frozen=True)
class Describer(ABC):
    """Anything that the index computes from a picture and stores. Its fields are its options."""

    name: ClassVar[str]
    version: ClassVar[int] = 1  # raise it whenever the stored bytes would change
    seconds: ClassVar[float] = 0.0005  # about what a picture takes a core, apart from decoding

    @property
    def side(self) -> int:
        """The long side of the working picture that it reads."""
        return decode.WORKING_SIDE

    def signature_options(self) -> dict[str, object]:
        """The options that change the stored bytes."""
        return dataclasses.asdict(self)

    @property
    def key(self) -> str:
        """What its signatures are stored under, so that new code never meets old numbers."""
        options = ",".join(f"{name}={value}" for name, value in self.signature_options().items())
        return f"{self.name}/{self.version}.{decode.VERSION}/{options}"

    def download_size(self) -> int | None:
        """The bytes that `download` would fetch; None if it has nothing left to do."""
        return None

    def download(self, progress: OnProgress) -> None:  # noqa: B027
        """Get a model that is not at hand yet, and tell how far that has come. Runs before `prepare`."""

    def prepare(self) -> None:  # noqa: B027
        """Fetch or build what `encode` needs. Runs in the main process before any worker starts."""

    @abstractmethod
    def encode(self, picture: Pixels) -> bytes:
        """The bytes to store. The picture is height x width x 3, uint8, RGB, upright, and at most `side` long."""

    def encode_batch(self, pictures: Sequence[Pixels]) -> Iterable[bytes]:
        """What `encode` gives for each of up to 64 pictures. Override it if they are quicker done together."""
        return map(self.encode, pictures)


@dataclasses.dataclass(frozen=True)
class Method(Describer):
    """A way to rank pictures. A new one needs a `name`, `describe` and `similarity`."""

    reranks: ClassVar[bool] = False  # by neighborhood; needs signatures of unit length

    @abstractmethod
    def describe(self, picture: Pixels) -> Floats:
        """The signature: a float vector of the same length for every picture, which comes as for `encode`."""

    @abstractmethod
    def similarity(self, query: Codes, rows: Codes) -> Floats:
        """The raw likeness of a packed query, of n bytes, to each of m x n packed rows: m floats.

        Higher is closer, and none beats the query itself.
        """

    def score(self, similarity: Floats, query: Codes, lowest: float) -> Floats:
        """Raw likeness from 0 to 1, an identical picture at 1. `lowest` is the worst picture's likeness."""
        return np.clip(similarity, 0, 1)

    def pack(self, signature: Floats) -> Codes:
        """A signature as a vector of bytes; by default, 32-bit floats."""
        return np.ascontiguousarray(signature, "<f4").view(np.uint8)

    def unpack(self, codes: Codes) -> Floats:
        """Signatures again, from one packed row or many."""
        return np.ascontiguousarray(codes).view("<f4")

    def coordinates(self, codes: Codes) -> Floats:
        """Packed rows as float32 points, close together where `similarity` is high; for clustering."""
        return self.unpack(codes)

    def variants(self, query: Codes) -> Codes:
        """The query in each orientation that counts as the same picture, itself first; the best one wins."""
        return query[None]

    def encode(self, picture: Pixels) -> bytes:
        return self.pack(self.describe(picture)).tobytes()

    def likeness(self, query: Codes, rows: Codes) -> Floats:
        """`similarity` in the query's best orientation."""
        best: Floats = functools.reduce(np.maximum, (self.similarity(one, rows) for one in self.variants(query)))
        return best
