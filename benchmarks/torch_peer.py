"""DINOv2 through transformers and PyTorch. It runs in an environment of its own, without Lookalike.

python benchmarks/torch_peer.py OUTPUT.npy PICTURE...
"""

import sys
import time

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoModel

MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])

if __name__ == "__main__":
    output, *paths = sys.argv[1:]
    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    started, tokens = time.perf_counter(), []
    for first in range(0, len(paths), 16):
        squares = [ImageOps.fit(Image.open(path).convert("RGB"), (224, 224)) for path in paths[first : first + 16]]
        with torch.inference_mode():
            batch = torch.from_numpy((np.float32(squares) / 255 - MEAN) / DEVIATION).permute(0, 3, 1, 2)
            tokens.append(torch.nn.functional.normalize(model(batch).pooler_output).numpy())
    print(time.perf_counter() - started)
    np.save(output, np.concatenate(tokens).squeeze())
