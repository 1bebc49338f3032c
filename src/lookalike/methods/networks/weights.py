"""A published model's files: from a folder that the user names, or downloaded once at a pinned revision."""

import dataclasses
import functools
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lookalike.arrays import Array
from lookalike.errors import LookalikeError, import_extra
from lookalike.methods.networks import cache, telemetry
from lookalike.progress import OnProgress, Progress, unwatched

WEIGHTS_FILE = "model.safetensors"
_MEGABYTE = 10**6
_PATIENCE_SECONDS = 120

log = logging.getLogger(__name__)


class PinnedFile(NamedTuple):
    size: int
    sha256: str


@dataclasses.dataclass(frozen=True)
class Release:
    """A model on Hugging Face's hub, and the method that uses it."""

    method: str
    repository: str
    revision: str
    files: Mapping[str, PinnedFile]

    def file(self, name: str, folder: str = "", progress: OnProgress = unwatched) -> Path:
        """In the folder, if one is named."""
        if folder:
            return Path(folder, name)
        return self.at_hand(name) or cache.cached(self._place(name), functools.partial(self._download, name, progress))

    def at_hand(self, name: str) -> Path | None:
        """In our cache, or in that of the hub's own library."""
        if (own := cache.folder() / self._place(name)).exists():
            return own
        found = telemetry.model_hub().try_to_load_from_cache(self.repository, name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def bytes_to_download(self) -> int:
        return sum(pinned.size for name, pinned in self.files.items() if not self.at_hand(name))

    def _place(self, name: str) -> str:
        return f"{self.repository.replace('/', '--')}-{self.revision[:8]}/{name}"

    def _download(self, name: str, progress: OnProgress, target: Path) -> None:
        """The hub's library would start again from nothing after an interruption."""
        telemetry.onnx_runtime()  # a missing extra must show before a long download
        size, sha256 = self.files[name]
        with target.open("ab") as file:
            for start, block in self._blocks(name, file.tell()) if file.tell() < size else ():
                file.truncate(start)  # a server may ignore the range, and send all
                file.write(block)
                file.flush()
                progress(Progress("Downloading megabytes", (start + len(block)) // _MEGABYTE, size // _MEGABYTE))
        if cache.sha256_of(target) != sha256:
            target.unlink()
            raise LookalikeError(f"the download of {self.repository} arrived damaged; try again")

    def _blocks(self, name: str, start: int) -> Iterator[tuple[int, bytes]]:
        hub = telemetry.model_hub()
        url, headers = hub.hf_hub_url(self.repository, name, revision=self.revision), {"Range": f"bytes={start}-"}
        try:
            request = {"headers": headers, "follow_redirects": True, "timeout": _PATIENCE_SECONDS}
            with hub.get_session().stream("GET", url, **request) as response:
                response.raise_for_status()
                start, size = start if response.status_code == 206 else 0, self.files[name].size
                amount = f"{(size - start) / _MEGABYTE:,.0f} MB" + (f" of {size / _MEGABYTE:,.0f}" if start else "")
                log.warning("downloading %s of %s (%s) to %s, once", name, self.repository, amount, cache.folder())
                for block in response.iter_bytes(_MEGABYTE):
                    yield start, block
                    start += len(block)
        except Exception as error:  # the hub's, or its HTTP library's
            raise LookalikeError(
                f"cannot download {self.repository} ({type(error).__name__}); connect and the download goes on, or "
                f"put its {' and '.join(self.files)} in a folder and use {self.method}:model=FOLDER"
            ) from error


class Weights:
    """A safetensors file, read a tensor at a time."""

    def __init__(self, path: Path, model: str) -> None:
        self._safetensors, self._path, self._model = import_extra("safetensors", "neural"), path, model

    def __getitem__(self, name: str) -> Array:
        return self.rows(name, slice(None))

    def rows(self, name: str, rows: slice) -> Array:
        return self._read(lambda file: file.get_slice(name)[rows].astype("float32", copy=False))  # type: ignore[no-any-return]

    def shape(self, name: str) -> list[int]:
        return list(self._read(lambda file: file.get_slice(name).get_shape()))

    def count(self, prefix: str, suffix: str) -> int:
        return sum(name.startswith(prefix) and name.endswith(suffix) for name in self._read(lambda file: file.keys()))

    def _read(self, take: Any) -> Any:
        try:
            # Opened each time, so that the pages of a large file do not add up in memory.
            with self._safetensors.safe_open(self._path, "np") as file:
                return take(file)
        except Exception as error:  # its errors have no common base
            raise LookalikeError(
                f"{self._path} does not hold {self._model} weights ({error!r}); download it again"
            ) from error
