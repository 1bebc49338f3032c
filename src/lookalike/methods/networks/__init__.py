"""Pretrained networks: how their weights are fetched, built into ONNX graphs, and run."""
