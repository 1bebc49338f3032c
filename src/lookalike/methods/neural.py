"""Search by subject, with a neural network run by ONNX Runtime."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from PIL import Image, ImageOps

from lookalike.arrays import Floats, Pixels
from lookalike.errors import LookalikeError, UsageError
from lookalike.methods.embedding import Embedding, unit
from lookalike.methods.networks import cache, dinov2
from lookalike.methods.networks.runtime import session_for
from lookalike.methods.networks.weights import WEIGHTS_FILE, Weights
from lookalike.progress import OnProgress, unwatched

# ImageNet's, which nearly every image model expects.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


@dataclasses.dataclass(frozen=True)
class Neural(Embedding):
    """DINOv2-small, or with `model` a folder of DINOv2 weights or any ONNX image model."""

    name = "neural"
    seconds = 0.05

    model: str = ""
    size: int = 224  # of the square that the network sees, unless the model fixes it

    def __post_init__(self) -> None:
        if not 28 <= self.size <= 1036 or (self.size % dinov2.PATCH and not self._is_onnx):
            raise UsageError(f"size must be from 28 to 1036, for DINOv2 a multiple of 14; not {self.size}")
        if self.model:
            object.__setattr__(self, "model", os.path.abspath(os.path.expanduser(self.model)))

    @property
    def side(self) -> int:
        return 2 * self.size

    def signature_options(self) -> dict[str, object]:
        """A model is known by its bytes, wherever it lies, and by the graph that we would build from them."""
        return {"model": self._model_checksum(), "size": self.size, "graph": dinov2.GRAPH_VERSION}

    def _model_checksum(self) -> str:
        if not self.model:
            return dinov2.RELEASE.revision[:16]
        path = Path(self.model) if self._is_onnx else Path(self.model, WEIGHTS_FILE)
        return _checksum(path, cache.stamp_of(path))

    def download_size(self) -> int | None:
        is_built = self._is_onnx or (cache.folder() / self._graph_name).exists()
        return None if is_built else 0 if self.model else dinov2.RELEASE.bytes_to_download()

    def download(self, progress: OnProgress) -> None:
        if not self._is_onnx:
            self._graph(progress)

    def prepare(self) -> None:
        self.describe(np.zeros((1, 1, 3), np.uint8))

    def describe(self, picture: Pixels) -> Floats:
        try:
            return self._run(session_for(self._graph()), picture)
        except LookalikeError:
            raise
        except Exception as error:  # ONNX Runtime's have no common base
            raise LookalikeError(
                f"cannot run {self.model or 'DINOv2'} ({' '.join(str(error).split())[:200]}); "
                "it must be an ONNX model with one float input of 1 x 3 x height x width"
            ) from error

    @property
    def _is_onnx(self) -> bool:
        return bool(self.model) and not Path(self.model).expanduser().is_dir()

    def _run(self, session: Any, picture: Pixels) -> Floats:
        (entrance,) = session.get_inputs()
        channels_last = entrance.shape[3] == 3
        fixed = entrance.shape[1:3] if channels_last else entrance.shape[2:]
        height, width = (length if isinstance(length, int) else self.size for length in fixed)
        center = ImageOps.fit(Image.fromarray(picture), (width, height), Image.Resampling.BICUBIC)
        batch = ((np.asarray(center) - _MEAN) / _DEVIATION)[None]
        output = session.run(None, {entrance.name: batch if channels_last else batch.transpose(0, 3, 1, 2)})[0]
        if output.ndim == 3:  # a transformer's tokens, the class token first
            output = output[:, 0]
        elif output.ndim == 4:  # a map of features
            output = output.mean(axis=(1, 2) if channels_last else (2, 3))
        return unit(output.ravel().astype(np.float32))

    def _graph(self, progress: OnProgress = unwatched) -> Path:
        def build(path: Path) -> None:
            weights = Weights(dinov2.RELEASE.file(WEIGHTS_FILE, self.model, progress), "DINOv2")
            path.write_bytes(dinov2.graph(weights, self.size))

        name = self._graph_name  # which also shows that a model of the user's can be read
        return Path(self.model) if self._is_onnx else cache.cached(name, build)

    @property
    def _graph_name(self) -> str:
        return f"dinov2-{dinov2.GRAPH_VERSION}-{self._model_checksum()}-{self.size}.onnx"


@functools.lru_cache
def _checksum(path: Path, stamp: str) -> str:
    try:
        return xxhash.xxh3_64_hexdigest(path.read_bytes())
    except OSError as error:
        raise LookalikeError(f"cannot read the model {path}: {error.strerror}; check model=PATH") from error
