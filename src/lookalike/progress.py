"""How long work tells its caller how far it has come."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

_Step = TypeVar("_Step")


class Progress(NamedTuple):
    """`done` of `total` steps of a stage. The total is None while it is unknown."""

    stage: str
    done: int
    total: int | None


OnProgress = Callable[[Progress], None]


def unwatched(_: Progress) -> None:
    """For a caller that does not ask."""


def counting(steps: Sequence[_Step], stage: str, progress: OnProgress) -> Iterator[_Step]:
    for done, step in enumerate(steps):
        progress(Progress(stage, done, len(steps)))
        yield step
    progress(Progress(stage, len(steps), len(steps)))
