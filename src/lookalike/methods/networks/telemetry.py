"""The libraries that would report on their use, imported with that turned off."""

import os
from types import ModuleType

from lookalike.errors import import_extra


def onnx_runtime() -> ModuleType:
    # Importing it writes a device id and queues an event, unless this is set by then.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = import_extra("onnxruntime", "neural")
    runtime.disable_telemetry_events()  # in case our host program imported it first
    return runtime


def model_hub() -> ModuleType:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    vars(import_extra("huggingface_hub.constants", "neural"))["HF_HUB_DISABLE_TELEMETRY"] = True  # likewise
    return import_extra("huggingface_hub", "neural")
