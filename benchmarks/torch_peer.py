"""The float models through transformers and PyTorch. It runs in an environment of its own, without Lookalike.

python benchmarks/torch_peer.py neural|semantic|text OUTPUT.npy PICTURE_OR_TEXT...
"""

import sys
import time

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoModel, AutoProcessor

MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
DINO, SIGLIP = "facebook/dinov2-small", "google/siglip2-base-patch16-224"


def neural(paths: list[str]):
    squares = [ImageOps.fit(Image.open(path).convert("RGB"), (224, 224)) for path in paths]
    return model(torch.from_numpy((np.float32(squares) / 255 - MEAN) / DEVIATION).permute(0, 3, 1, 2))


def semantic(paths: list[str]):
    return model.vision_model(
        **processor(images=[Image.open(one).convert("RGB") for one in paths], return_tensors="pt")
    )


def text(texts: list[str]):
    tokens = processor(text=[one.lower() for one in texts], padding="max_length", max_length=64, return_tensors="pt")
    return model.text_model(tokens["input_ids"])


if __name__ == "__main__":
    kind, output, *inputs = sys.argv[1:]
    model = AutoModel.from_pretrained(DINO if kind == "neural" else SIGLIP).eval()
    processor = None if kind == "neural" else AutoProcessor.from_pretrained(SIGLIP)
    embed, started = {"neural": neural, "semantic": semantic, "text": text}[kind], time.perf_counter()
    with torch.inference_mode():
        vectors = torch.cat([embed(inputs[at : at + 16]).pooler_output for at in range(0, len(inputs), 16)])
    print(time.perf_counter() - started)
    np.save(output, torch.nn.functional.normalize(vectors).numpy().squeeze())
