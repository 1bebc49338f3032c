"""DINOv2-small (Oquab and others 2023) as an 8-bit ONNX graph, built from its official weights."""

import os
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import platformdirs
import xxhash

from lookalike.arrays import Array
from lookalike.errors import LookalikeError, import_extra
from lookalike.methods import telemetry

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WEIGHTS_FILE = "model.safetensors"
GRAPH_VERSION = 1  # raise it whenever the graph would give other numbers
_PATCH, _HEAD_WIDTH = 14, 64


def graph_file(folder: Path | None, side: int) -> Path:
    """The cached graph for the weights in a folder; without one, for the official weights."""
    weights = folder / WEIGHTS_FILE if folder else None
    origin = file_checksum(weights) if weights else REVISION
    cache = Path(os.environ.get("LOOKALIKE_CACHE") or platformdirs.user_cache_path("lookalike"))
    path = cache / f"dinov2-{GRAPH_VERSION}-{origin[:16]}-{side}.onnx"
    if not path.exists():
        graph = _Graph(_load(weights or _download()), side).build()
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as workshop:
            Path(workshop, path.name).write_bytes(graph)
            os.replace(Path(workshop, path.name), path)
    return path


def file_checksum(path: Path) -> str:
    try:
        return xxhash.xxh3_64_hexdigest(path.read_bytes())
    except OSError as error:
        raise LookalikeError(f"cannot read the model {path}: {error.strerror}; check model=PATH") from error


def _download() -> Path:
    hub = telemetry.model_hub()
    try:
        return Path(hub.hf_hub_download(REPOSITORY, WEIGHTS_FILE, revision=REVISION, token=False))
    except Exception as error:  # the hub's, the HTTP library's or the disk's
        raise LookalikeError(
            f"cannot download {REPOSITORY} ({type(error).__name__}); connect once, or put its {WEIGHTS_FILE} "
            "in a folder and use neural:model=FOLDER"
        ) from error


def _load(path: Path) -> dict[str, Array]:
    safetensors = import_extra("safetensors.numpy", "neural")
    try:
        weights: dict[str, Array] = safetensors.load_file(path)
        weights["embeddings.position_embeddings"], weights["encoder.layer.0.mlp.fc1.weight"]
    except Exception as error:
        raise LookalikeError(f"{path} does not hold DINOv2 weights ({error!r}); download it again") from error
    return weights


class _Graph:
    """A vision transformer from one picture to its class token."""

    def __init__(self, weights: dict[str, Array], side: int) -> None:
        self._onnx = import_extra("onnx", "neural")
        self._weights = weights
        self._side = side
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self) -> bytes:
        tokens = self._embedded("picture")
        layers = sum(name.endswith("mlp.fc1.weight") for name in self._weights)
        for layer in range(layers):
            tokens = self._layer(tokens, f"encoder.layer.{layer}", class_token_only=layer == layers - 1)
        output = self._norm(tokens, "layernorm")
        helper, real = self._onnx.helper, self._onnx.TensorProto.FLOAT
        inputs = [helper.make_tensor_value_info("picture", real, [1, 3, self._side, self._side])]
        outputs = [helper.make_tensor_value_info(output, real, None)]
        graph = helper.make_graph(self._nodes, "dinov2", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _embedded(self, picture: str) -> str:
        projection = self._weights["embeddings.patch_embeddings.projection.weight"]
        grid, width = self._side // _PATCH, len(projection)
        trained = self._weights["embeddings.position_embeddings"][0]
        squares = trained[1:].reshape(*[round((len(trained) - 1) ** 0.5)] * 2, width).transpose(2, 0, 1)
        positions = np.array(
            [cv2.resize(one, (grid, grid), interpolation=cv2.INTER_CUBIC).ravel() for one in squares]
        ).T
        patches = self._op("Reshape", picture, np.array([3, grid, _PATCH, grid, _PATCH]))
        patches = self._op("Reshape", self._op("Transpose", patches, perm=[1, 3, 0, 2, 4]), np.array([grid**2, -1]))
        patches = self._op("MatMul", patches, projection.reshape(width, -1).T)
        patches = self._op("Add", patches, positions + self._weights["embeddings.patch_embeddings.projection.bias"])
        return self._op("Concat", self._weights["embeddings.cls_token"][0] + trained[:1], patches, axis=0)

    def _layer(self, tokens: str, name: str, class_token_only: bool) -> str:
        normal = asking = self._norm(tokens, f"{name}.norm1")
        if class_token_only:  # nothing reads the last layer's other tokens
            tokens, asking = (self._op("Gather", all_, np.array([0])) for all_ in (tokens, normal))
        width = len(self._weights["layernorm.weight"])

        def heads(source: str, part: str, order: list[int], scale: float = 1) -> str:
            values = self._linear(source, f"{name}.attention.attention.{part}", scale)
            split = self._op("Reshape", values, np.array([-1, width // _HEAD_WIDTH, _HEAD_WIDTH]))
            return self._op("Transpose", split, perm=order)

        query, key = heads(asking, "query", [1, 0, 2], _HEAD_WIDTH**-0.5), heads(normal, "key", [1, 2, 0])
        mixed = self._op(
            "MatMul", self._op("Softmax", self._op("MatMul", query, key)), heads(normal, "value", [1, 0, 2])
        )
        mixed = self._op("Reshape", self._op("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, width]))
        scales = [self._weights[f"{name}.layer_scale{number}.lambda1"] for number in (1, 2)]
        tokens = self._op("Add", tokens, self._linear(mixed, f"{name}.attention.output.dense", scales[0]))
        hidden = self._linear(self._norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = self._op("Gelu", hidden, domain="com.microsoft")
        return self._op("Add", tokens, self._linear(hidden, f"{name}.mlp.fc2", scales[1]))

    def _linear(self, source: str, name: str, scale: Array | float = 1) -> str:
        """With 8-bit weights, each output's on its own scale."""
        weight, bias = self._weights[f"{name}.weight"].T * scale, self._weights[f"{name}.bias"] * scale
        step = np.abs(weight).max(axis=0) / 127 + np.float32(1e-20)
        quantized = np.rint(weight / step).astype(np.int8)
        return self._op(
            "DynamicQuantizeMatMul", source, quantized, step, np.zeros(len(step), np.int8), bias, domain="com.microsoft"
        )

    def _norm(self, source: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self._op("LayerNormalization", source, gain, bias, epsilon=1e-6)

    def _op(self, kind: str, *inputs: str | Array, **attributes: object) -> str:
        names = []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"constant{len(self._constants)}")
            if not isinstance(value, str):
                self._constants.append(self._onnx.numpy_helper.from_array(np.ascontiguousarray(value), names[-1]))
        output = f"value{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(kind, names, [output], **attributes))
        return output
