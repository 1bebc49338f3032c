"""A transformer encoder as an ONNX graph with 8-bit weights. A model adds its own entrance and head."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from lookalike.arrays import Array
from lookalike.errors import import_extra
from lookalike.methods.networks.weights import Weights

HEAD_WIDTH = 64
Value = str  # the name of an input of the graph, or of a node's output


class Linear(NamedTuple):
    weight: Array  # inputs x outputs
    bias: Array

    def scaled(self, factor: Array | float) -> "Linear":
        return Linear(self.weight * factor, self.bias * factor)


class Layer(NamedTuple):
    """What a model's file calls the parts of a layer."""

    first_norm: str
    query: str
    key: str
    value: str
    output: str
    second_norm: str
    widen: str
    narrow: str
    scales: tuple[str, str] | None = None  # of the two sums, if it has them


@dataclasses.dataclass
class Transformer:
    weights: Weights
    layer: Layer
    activation: str  # one of ONNX Runtime's own operators
    has_outliers: bool = False  # whether a few tokens grow so large in a layer that one scale would ruin the rest
    may_overflow: bool = True  # if not, the weights lose half a bit, and processors without VNNI run a fifth quicker

    def __post_init__(self) -> None:
        self._onnx = import_extra("onnx", "neural")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialized(self, entrance: Value, shape: list[int], output: Value) -> bytes:
        helper, real = self._onnx.helper, self._onnx.TensorProto.FLOAT
        inputs, outputs = (
            [helper.make_tensor_value_info(entrance, real, shape)],
            [helper.make_tensor_value_info(output, real, None)],
        )
        graph = helper.make_graph(self._nodes, "transformer", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def patches(self, picture: Value, side: int, name: str, positions: Array) -> Value:
        """A token for each patch of a picture that is 1 x 3 x side x side."""
        projection = self.weights[f"{name}.weight"]
        patch, grid = projection.shape[-1], side // projection.shape[-1]
        patches = self.op("Reshape", picture, np.array([3, grid, patch, grid, patch]))
        patches = self.op("Reshape", self.op("Transpose", patches, perm=[1, 3, 0, 2, 4]), np.array([grid**2, -1]))
        patches = self.op("MatMul", patches, projection.reshape(len(projection), -1).T)
        return self.op("Add", patches, positions + self.weights[f"{name}.bias"])

    def encoded(self, tokens: Value, prefix: str, only: int | None = None) -> Value:
        """Through all layers. If `only` one token is read afterwards, the last layer leaves out the others."""
        layers = self.weights.count(prefix, f"{self.layer.widen}.weight")
        for number in range(layers):
            tokens = self._through(tokens, f"{prefix}.{number}.", only if number == layers - 1 else None)
        return tokens

    def attention(self, query: Value, key: Value, value: Value, width: int) -> Value:
        """The query must be scaled already."""
        shape, orders = np.array([-1, width // HEAD_WIDTH, HEAD_WIDTH]), ([1, 0, 2], [1, 2, 0], [1, 0, 2])
        query, key, value = (
            self.op("Transpose", self.op("Reshape", one, shape), perm=order)
            for one, order in zip((query, key, value), orders, strict=True)
        )
        mixed = self.op("MatMul", self.op("Softmax", self.op("MatMul", query, key)), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, width]))

    def activated(self, source: Value) -> Value:
        return self.op(self.activation, source, domain="com.microsoft")

    def linear(self, name: str) -> Linear:
        return Linear(self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"])

    def in_floats(self, source: Value, linear: Linear) -> Value:
        return self.op("Gemm", source, *linear)

    def in_bytes(self, source: Value, linear: Linear) -> Value:
        """Each output's weights are on their own scale, and all of the source is on one."""
        largest = np.abs(linear.weight).max(axis=0)
        if not self.may_overflow:  # those processors add each two neighboring products in 16 bits
            largest = np.maximum(largest, np.abs(linear.weight[::2] + linear.weight[1::2]).max(axis=0))
        step = largest / 127 + np.float32(1e-20)
        quantized, zeros = np.rint(linear.weight / step).astype(np.int8), np.zeros(len(step), np.int8)
        return self.op("DynamicQuantizeMatMul", source, quantized, step, zeros, linear.bias, domain="com.microsoft")

    def norm(self, source: Value, name: str) -> Value:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", source, gain, bias, epsilon=1e-6)

    def op(self, kind: str, *inputs: Value | Array, **attributes: object) -> Value:
        names = []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"constant{len(self._constants)}")
            if not isinstance(value, str):
                self._constants.append(self._onnx.numpy_helper.from_array(np.ascontiguousarray(value), names[-1]))
        output = f"value{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def _through(self, tokens: Value, prefix: str, only: int | None) -> Value:
        names = self.layer
        query, key, value, output, widen, narrow = (
            self.linear(prefix + name)
            for name in (names.query, names.key, names.value, names.output, names.widen, names.narrow)
        )
        if names.scales:
            output, narrow = (
                one.scaled(self.weights[prefix + name])
                for one, name in zip((output, narrow), names.scales, strict=True)
            )
        normal = asking = self.norm(tokens, prefix + names.first_norm)
        if only is not None:
            tokens, asking = (self.op("Gather", all_, np.array([only])) for all_ in (tokens, normal))
        asked = self.in_bytes(asking, query.scaled(HEAD_WIDTH**-0.5))
        mixed = self.attention(asked, self.in_bytes(normal, key), self.in_bytes(normal, value), len(value.bias))
        tokens = self.op("Add", tokens, self.in_bytes(mixed, output))
        hidden = self.activated(self.in_bytes(self.norm(tokens, prefix + names.second_norm), widen))
        return self.op("Add", tokens, self._narrowed(hidden, narrow))

    def _narrowed(self, hidden: Value, narrow: Linear) -> Value:
        if not self.has_outliers:
            return self.in_bytes(hidden, narrow)
        sizes = self.op("Max", self.op("ReduceMax", hidden, axes=[1]), np.ones(1, np.float32))
        product = self.in_bytes(self.op("Div", hidden, sizes), narrow._replace(bias=0 * narrow.bias))
        return self.op("Add", self.op("Mul", product, sizes), narrow.bias)
