"""A file read for a close comparison, and the comparison of two."""

import functools

from lookalike.arrays import Array
from lookalike.copies.sameness import COMPARE_SIDE, same_pixels, same_shape, sketch, sketches_agree
from lookalike.errors import PictureError
from lookalike.pictures.decode import Picture, decode
from lookalike.pictures.details import Details, all_frames, details_of
from lookalike.pictures.read import digest_of
from lookalike.store.records import File

_DECODE_SIDE = 3 * COMPARE_SIDE  # a reduced decoding lies up to a pixel off; this makes that negligible


class Specimen:
    def __init__(self, data: bytes) -> None:
        self._data = data

    @classmethod
    def of(cls, file: File) -> "Specimen":
        """Raises `PictureError` unless the file still holds what was indexed."""
        try:
            data = file.path.read_bytes()
        except OSError as error:
            raise PictureError(f"cannot read {file.path}: {error.strerror}") from error
        if digest_of(data) != file.digest:
            raise PictureError(f"{file.path} has changed since it was compared")
        return cls(data)

    @functools.cached_property
    def picture(self) -> Picture:
        return decode(self._data, _DECODE_SIDE)

    def details(self, kind: str) -> Details:
        try:
            return details_of(self._data, kind)
        except PictureError:
            return Details(comparable=False)

    def is_same_as(self, other: "Specimen") -> bool:
        """The same bytes, or the same picture in every frame."""
        if self._data == other._data:
            return True
        first, second = self.picture, other.picture
        if not same_shape((first.width, first.height), (second.width, second.height)):
            return False
        mine, theirs = self._own_details, other._own_details
        if not (mine.comparable and theirs.comparable) or mine.frames != theirs.frames or _two_shots(mine, theirs):
            return False
        if mine.frames == 1:
            return same_pixels(first, second)
        frames = (all_frames(one._data, one.picture.format, _DECODE_SIDE) for one in (self, other))
        return all(time == other_time and same_pixels(a, b) for (a, time), (b, other_time) in zip(*frames, strict=True))

    @functools.cached_property
    def _own_details(self) -> Details:
        return self.details(self.picture.format)


class Judge:
    """Compares many files. Pages and screenshots all look alike from afar, so it keeps a sketch of each file
    that it has read, and most of their pairs are settled without reading either again."""

    def __init__(self) -> None:
        self._specimen = functools.lru_cache(maxsize=3)(Specimen.of)
        self._sketches: dict[int, Array] = {}

    def are_same(self, first: File, second: File) -> bool:
        if not same_shape((first.width, first.height), (second.width, second.height)):
            return False
        shortest = min(first.width, first.height, second.width, second.height)
        try:
            near = sketches_agree(self._sketch(first), self._sketch(second), shortest)
            return near and self._specimen(first).is_same_as(self._specimen(second))
        except PictureError:  # gone or changed, and so no duplicate of anything
            return False

    def _sketch(self, file: File) -> Array:
        if file.content not in self._sketches:
            self._sketches[file.content] = sketch(self._specimen(file).picture.pixels)
        return self._sketches[file.content]


def _two_shots(first: Details, second: Details) -> bool:
    """A camera's clock tells shots apart in which nothing visible moved. Editors may drop the fraction."""
    if not (first.taken and second.taken):
        return False
    fractions = {first.taken_fraction.rstrip("0"), second.taken_fraction.rstrip("0")}
    return first.taken != second.taken or (bool(first.taken_fraction and second.taken_fraction) and len(fractions) > 1)
