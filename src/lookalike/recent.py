"""Memory that must not grow for as long as a server runs."""

from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def remember(entries: dict[_Key, _Value], key: _Key, value: _Value, most: int) -> None:
    """Store it as the latest, and drop the oldest beyond `most`. Other threads may be doing the same."""
    entries.pop(key, None)
    entries[key] = value
    for oldest in list(entries)[:-most]:
        entries.pop(oldest, None)
