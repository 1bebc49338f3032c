"""SigLIP 2 (Tschannen and others 2025): one tower for pictures and one for text, which meet in one space."""

from pathlib import Path

import numpy as np

from lookalike.methods.networks.transformer import HEAD_WIDTH, Layer, Linear, Transformer
from lookalike.methods.networks.weights import WEIGHTS_FILE, PinnedFile, Release, Weights

TOKENIZER_FILE = "tokenizer.model"
RELEASE = Release(
    "semantic",
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {
        WEIGHTS_FILE: PinnedFile(1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
        TOKENIZER_FILE: PinnedFile(4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
    },
)
GRAPH_VERSION = 1  # raise it whenever a graph would give other numbers
SIDE, TOKENS = 224, 64
_TABLE, _TABLE_ROWS_AT_ONCE = "text_model.embeddings.token_embedding.weight", 16_000
_LAYER = Layer(
    first_norm="layer_norm1",
    query="self_attn.q_proj",
    key="self_attn.k_proj",
    value="self_attn.v_proj",
    output="self_attn.out_proj",
    second_norm="layer_norm2",
    widen="mlp.fc1",
    narrow="mlp.fc2",
)


def picture_graph(weights: Weights) -> bytes:
    network = _transformer(weights)
    positions = weights["vision_model.embeddings.position_embedding.weight"]
    tokens = network.patches("picture", SIDE, "vision_model.embeddings.patch_embedding", positions)
    tokens = network.norm(network.encoded(tokens, "vision_model.encoder.layers"), "vision_model.post_layernorm")

    # The head is one learned question to all the tokens.
    head = "vision_model.head"
    parts = (np.split(weights[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = (Linear(weight.T, bias) for weight, bias in zip(*parts, strict=True))
    asked = network.in_floats(network.op("Identity", weights[f"{head}.probe"][0]), query.scaled(HEAD_WIDTH**-0.5))
    mixed = network.attention(asked, network.in_bytes(tokens, key), network.in_bytes(tokens, value), len(value.bias))
    pooled = network.in_floats(mixed, network.linear(f"{head}.attention.out_proj"))
    hidden = network.in_floats(network.norm(pooled, f"{head}.layernorm"), network.linear(f"{head}.mlp.fc1"))
    output = network.op("Add", pooled, network.in_floats(network.activated(hidden), network.linear(f"{head}.mlp.fc2")))
    return network.serialized("picture", [1, 3, SIDE, SIDE], output)


def text_graph(weights: Weights) -> bytes:
    """It takes the tokens' rows of the table, which is four times its own size and stays on the disk."""
    network = _transformer(weights)
    positions = weights["text_model.embeddings.position_embedding.weight"]
    last = network.encoded(network.op("Add", "rows", positions), "text_model.encoder.layers", only=TOKENS - 1)
    output = network.in_floats(network.norm(last, "text_model.final_layer_norm"), network.linear("text_model.head"))
    return network.serialized("rows", list(positions.shape), output)


def _transformer(weights: Weights) -> Transformer:
    return Transformer(weights, _LAYER, "FastGelu", has_outliers=True, may_overflow=False)


def write_token_table(weights: Weights, path: Path) -> None:
    with path.open("wb") as file:
        for start in range(0, weights.shape(_TABLE)[0], _TABLE_ROWS_AT_ONCE):
            file.write(weights.rows(_TABLE, slice(start, start + _TABLE_ROWS_AT_ONCE)).astype("<f2").tobytes())
