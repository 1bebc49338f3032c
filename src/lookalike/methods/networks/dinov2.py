"""DINOv2-small (Oquab and others 2023), from one picture to its class token."""

import cv2
import numpy as np

from lookalike.methods.networks.transformer import Layer, Transformer
from lookalike.methods.networks.weights import WEIGHTS_FILE, PinnedFile, Release, Weights

RELEASE = Release(
    "neural",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {WEIGHTS_FILE: PinnedFile(88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1")},
)
GRAPH_VERSION = 1  # raise it whenever the graph would give other numbers
PATCH = 14
_LAYER = Layer(
    first_norm="norm1",
    query="attention.attention.query",
    key="attention.attention.key",
    value="attention.attention.value",
    output="attention.output.dense",
    second_norm="norm2",
    widen="mlp.fc1",
    narrow="mlp.fc2",
    scales=("layer_scale1.lambda1", "layer_scale2.lambda1"),
)


def graph(weights: Weights, side: int) -> bytes:
    network, grid = Transformer(weights, _LAYER, "Gelu"), side // PATCH
    trained = weights["embeddings.position_embeddings"][0]
    squares = trained[1:].reshape(*[round((len(trained) - 1) ** 0.5)] * 2, -1).transpose(2, 0, 1)
    positions = np.array([cv2.resize(one, (grid, grid), interpolation=cv2.INTER_CUBIC).ravel() for one in squares]).T
    patches = network.patches("picture", side, "embeddings.patch_embeddings.projection", positions)
    tokens = network.op("Concat", weights["embeddings.cls_token"][0] + trained[:1], patches, axis=0)
    output = network.norm(network.encoded(tokens, "encoder.layer", only=0), "layernorm")
    return network.serialized("picture", [1, 3, side, side], output)
