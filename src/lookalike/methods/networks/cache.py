"""The folder for downloads and for what is built from them."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs

from lookalike.errors import LookalikeError, import_extra
from lookalike.text import short_id


def folder() -> Path:
    return Path(os.environ.get("LOOKALIKE_CACHE") or platformdirs.user_cache_path("lookalike"))


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """Made once, by one process. `write` gets an unfinished file, which may hold what an earlier try left."""
    if not (path := folder() / name).exists():
        with _reporting(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with import_extra("filelock", "neural").FileLock(f"{path}.lock"):
                if not path.exists():
                    write(unfinished := Path(f"{path}.unfinished"))
                    os.replace(unfinished, path)
    return path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(model: Path) -> str:
    """Changes whenever the file does."""
    try:
        status = model.stat()
    except OSError as error:
        raise LookalikeError(f"cannot read the model {model}: {error.strerror}; check model=PATH") from error
    return short_id([model, status.st_size, status.st_mtime_ns, status.st_ctime_ns])


def remembered_sha256(model: Path) -> str:
    """Reading a large model takes longer than a search."""
    return cached(f"checksums/{stamp_of(model)}", lambda file: file.write_text(sha256_of(model))).read_text()


@contextlib.contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LookalikeError(f"cannot make {path} ({error}); free some space, or set LOOKALIKE_CACHE") from error
