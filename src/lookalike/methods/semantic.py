"""Search by meaning: pictures and words in one space."""

import dataclasses
import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lookalike.arrays import Codes, Floats, Pixels
from lookalike.errors import LookalikeError, import_extra
from lookalike.methods import distances
from lookalike.methods.embedding import Embedding, unit
from lookalike.methods.networks import cache, siglip
from lookalike.methods.networks.runtime import session_for
from lookalike.methods.networks.siglip import RELEASE, TOKENIZER_FILE
from lookalike.methods.networks.weights import WEIGHTS_FILE, Weights
from lookalike.progress import OnProgress, unwatched

# The cosines that score 0 and 1. Unrelated pictures then vary about as much in their score for a text as for a picture,
# so each term of a query counts. Half-way for text was set on every second subject of benchmarks/text.py.
_PICTURE_COSINES = 0.45, 1.0
_TEXT_COSINES = 0.02, 0.20
_LARGEST_COMPONENT = 0.75  # a few reach 0.6, where most stay under 0.05
_TEXT_SCALE = 1 << 14


@dataclasses.dataclass(frozen=True)
class Semantic(Embedding):
    """SigLIP 2, from the hub or with `model` from a folder of its files."""

    name = "semantic"
    seconds = 0.15

    model: str = ""

    def __post_init__(self) -> None:
        if self.model:
            object.__setattr__(self, "model", os.path.abspath(os.path.expanduser(self.model)))

    @property
    def side(self) -> int:
        return 2 * siglip.SIDE

    def signature_options(self) -> dict[str, object]:
        """The official weights have one key, wherever they lie."""
        return {"model": self._model_checksum(), "graph": siglip.GRAPH_VERSION}

    def download_size(self) -> int | None:
        is_built = (cache.folder() / self._folder / TOKENIZER_FILE).exists()  # which comes last
        return None if is_built else 0 if self.model else RELEASE.bytes_to_download()

    def download(self, progress: OnProgress) -> None:
        """Both towers at once, so that all works offline afterwards."""
        self._files(progress)

    def describe(self, picture: Pixels) -> Floats:
        square = Image.fromarray(picture).resize((siglip.SIDE,) * 2, Image.Resampling.BILINEAR)
        return _run(self._files().picture_graph, np.asarray(square, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1)

    def describe_text(self, text: str) -> Floats:
        """A unit vector, near those of the pictures that the text describes."""
        return _text_vector(self._files(), text)

    def text_likeness(self, vector: Floats, rows: Codes) -> Floats:
        """The cosine. A text's are small and close together, so it is not rounded to bytes."""
        sums = distances.total(distances.product, np.rint(vector * _TEXT_SCALE).astype(np.int16), rows)
        return sums / (_TEXT_SCALE * self._scale(len(vector)))

    def text_score(self, likeness: Floats) -> Floats:
        return np.interp(likeness, _TEXT_COSINES, (0, 1))

    def score(self, similarity: Floats, query: Codes, lowest: float) -> Floats:
        return np.interp(similarity, _PICTURE_COSINES, (0, 1))

    def _scale(self, length: int) -> float:
        return 127 / _LARGEST_COMPONENT

    def _model_checksum(self) -> str:
        own = self.model and cache.remembered_sha256(Path(self.model, WEIGHTS_FILE))
        return (own or RELEASE.files[WEIGHTS_FILE].sha256)[:16]

    @property
    def _folder(self) -> str:
        return f"siglip-{siglip.GRAPH_VERSION}-{self._model_checksum()}"

    def _files(self, progress: OnProgress = unwatched) -> "_Files":
        folder = self._folder

        def built(name: str, write: Callable[[Weights, Path], object]) -> Path:
            def weights() -> Weights:
                return Weights(RELEASE.file(WEIGHTS_FILE, self.model, progress), "SigLIP 2")

            return cache.cached(f"{folder}/{name}", lambda path: write(weights(), path))

        def copy_tokenizer(path: Path) -> None:
            _tokenizer(source := RELEASE.file(TOKENIZER_FILE, self.model, progress))
            shutil.copyfile(source, path)

        return _Files(
            built("picture.onnx", lambda weights, path: path.write_bytes(siglip.picture_graph(weights))),
            built("text.onnx", lambda weights, path: path.write_bytes(siglip.text_graph(weights))),
            built("tokens.float16", siglip.write_token_table),
            cache.cached(f"{folder}/{TOKENIZER_FILE}", copy_tokenizer),
        )


@dataclasses.dataclass(frozen=True)
class _Files:
    picture_graph: Path
    text_graph: Path
    token_table: Path
    tokenizer: Path


@functools.lru_cache  # the page asks again for each further screen
def _text_vector(files: _Files, text: str) -> Floats:
    tokenizer = _tokenizer(files.tokenizer)
    tokens = [*tokenizer.encode(text.lower())[: siglip.TOKENS - 1], tokenizer.eos_id()]
    table = np.memmap(files.token_table, "<f2", "r").reshape(tokenizer.vocab_size(), -1)
    rows = table[tokens + [tokenizer.pad_id()] * (siglip.TOKENS - len(tokens))]
    return _run(files.text_graph, rows.astype(np.float32))


@functools.cache
def _tokenizer(path: Path) -> Any:
    try:
        return import_extra("sentencepiece", "neural").SentencePieceProcessor(model_proto=path.read_bytes())
    except (OSError, RuntimeError) as error:
        raise LookalikeError(f"cannot read {path} as a tokenizer ({error}); download it again") from error


def _run(graph: Path, values: Floats) -> Floats:
    session = session_for(graph, may_overflow=False)
    return unit(session.run(None, {session.get_inputs()[0].name: values})[0].ravel())
