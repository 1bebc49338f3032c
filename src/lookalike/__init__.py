"""Reverse image search for your own pictures."""

import importlib
import logging
from typing import TYPE_CHECKING

from lookalike.errors import LookalikeError, PictureError, StoreError, UsageError

if TYPE_CHECKING:
    from lookalike.audit.finding import Finding
    from lookalike.clearing.group import Group
    from lookalike.grouping.graph import Pair
    from lookalike.index import Index
    from lookalike.indexing.indexer import Report
    from lookalike.matching.finder import Copy
    from lookalike.methods.base import Method
    from lookalike.pairs import compare, describe, same
    from lookalike.pictures.read import read_picture
    from lookalike.progress import Progress
    from lookalike.ranking.search import Match

logging.getLogger(__name__).addHandler(logging.NullHandler())  # the library itself never prints

# Loaded on first use, so that a worker process or --help imports only what it needs.
_MODULE_OF = {
    "Copy": "matching.finder",
    "Finding": "audit.finding",
    "Group": "clearing.group",
    "Index": "index",
    "Match": "ranking.search",
    "Method": "methods.base",
    "Pair": "grouping.graph",
    "Progress": "progress",
    "Report": "indexing.indexer",
    "compare": "pairs",
    "describe": "pairs",
    "read_picture": "pictures.read",
    "same": "pairs",
}
__all__ = [
    "Copy", "Finding", "Group", "Index", "LookalikeError", "Match", "Method", "Pair", "PictureError",
    "Progress", "Report", "StoreError", "UsageError", "compare", "describe", "read_picture", "same",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'lookalike' has no attribute '{name}'")
    return getattr(importlib.import_module(f"lookalike.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
