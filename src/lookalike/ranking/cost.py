"""What must be done before some pictures can be searched."""

from collections.abc import Sequence
from typing import NamedTuple

from lookalike.machine import usable_cores
from lookalike.methods.base import Describer
from lookalike.store.selection import SelectedFiles

_DECODING_SECONDS_A_BYTE = 1e-8  # for JPEG


class Cost(NamedTuple):
    total: int  # distinct pictures
    unread: int  # those of them that must be read again
    seconds: float  # a rough guess at the time for that


def cost_of(selected: SelectedFiles, describers: Sequence[Describer], *, facts: bool) -> Cost:
    unread, lacking = selected.incomplete([describer.key for describer in describers], facts=facts)
    describing = sum(describer.seconds * count for describer, count in zip(describers, lacking, strict=True))
    decoding = selected.catalogue.bytes_in(unread) * _DECODING_SECONDS_A_BYTE
    return Cost(len(selected.contents), len(unread), (describing + decoding) / usable_cores())
