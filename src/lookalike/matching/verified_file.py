"""A file read for a close comparison. Each part is worked out when it is first asked for."""

import functools
import itertools
from collections.abc import Iterator

from lookalike.errors import PictureError
from lookalike.pictures.containers import Payloads, payloads_of
from lookalike.pictures.headers import jxl_header
from lookalike.pictures.opening import any_failure_as_picture_error
from lookalike.pictures.rasters import Raster, rasters
from lookalike.pictures.read import digest_of
from lookalike.pictures.recorded import Recorded, recorded_in
from lookalike.pictures.tags import tags_of
from lookalike.store.records import File


class VerifiedFile:
    def __init__(self, data: bytes, kind: str) -> None:
        self.data = data
        self.kind = kind

    @classmethod
    def of(cls, file: File) -> "VerifiedFile":
        """Raises `PictureError` unless the file still holds what was indexed."""
        try:
            data = file.path.read_bytes()
        except OSError as error:
            raise PictureError(f"cannot read {file.path}: {error.strerror}") from error
        if digest_of(data) != file.digest:
            raise PictureError(f"{file.path} has changed since it was compared")
        return cls(data, file.format)

    @property
    def is_opaque(self) -> bool:
        """Whether we see too little of its picture to compare it with any but its exact copy."""
        is_animated_jxl = self.kind == "JXL" and jxl_header(self.data).animated
        return is_animated_jxl or self.kind in ("RAW", "PSD", "ICO", "PCX", "TGA")

    def frames(self) -> Iterator[Raster]:
        """Only a still picture is kept decoded."""
        return iter(self._first_frames) if len(self._first_frames) == 1 else rasters(self.data, self.kind)

    @functools.cached_property
    def recorded(self) -> Recorded:
        try:
            with any_failure_as_picture_error():
                return recorded_in(tags_of(self.data, self.kind))
        except PictureError:  # no other file can be shown to have it
            return {"damaged metadata": {digest_of(self.data).hex()}}

    @functools.cached_property
    def payloads(self) -> Payloads:
        try:
            with any_failure_as_picture_error():
                return payloads_of(self.data, self.kind)
        except PictureError:
            return {digest_of(self.data): "parts that cannot be read"}

    @functools.cached_property
    def _first_frames(self) -> list[Raster]:
        return list(itertools.islice(rasters(self.data, self.kind), 2))
