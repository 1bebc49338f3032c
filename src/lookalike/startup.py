"""A quick start for the processes that are wholly ours: the command and its workers."""

import gc
import importlib
from types import ModuleType


def import_for_good(name: str) -> ModuleType:
    """Modules never become garbage, and searching them for some takes a sixth of a short run."""
    gc.disable()
    module = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return module
