"""How long work tells its caller how far it has come."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """`done` of `total` steps of a stage. The total is None while it is unknown."""

    stage: str
    done: int
    total: int | None


OnProgress = Callable[[Progress], None]


def unwatched(_: Progress) -> None:
    """For a caller that does not ask."""
