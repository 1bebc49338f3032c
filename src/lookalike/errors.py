"""Every error that Lookalike raises on purpose. Each message is one line: the cause, then the remedy."""

import importlib
from types import ModuleType


class LookalikeError(Exception):
    """The base of them all."""


class UsageError(LookalikeError, ValueError):
    """An argument makes no sense."""


class PictureError(LookalikeError):
    """A picture cannot be read."""


class StoreError(LookalikeError):
    """The index cannot be opened or written."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise LookalikeError(
            f"this needs the '{extra}' extra ({error}); run pip install \".[{extra}]\" in Lookalike's source folder"
        ) from error
