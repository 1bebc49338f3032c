"""What must be done before some pictures can be searched."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lookalike.machine import usable_cores
from lookalike.methods.base import Describer
from lookalike.store.selection import SelectedFiles

_DECODING_SECONDS_A_BYTE = 1e-8  # for JPEG


class Cost(NamedTuple):
    total: int  # distinct pictures
    unread: int  # those of them that must be read again
    seconds: float  # a rough guess at the time for that


def cost_of(selected: SelectedFiles, describers: Sequence[Describer], *, facts: bool) -> Cost:
    contents, catalogue = selected.contents, selected.catalogue
    lacking = [catalogue.lacking(describer.key, contents) for describer in describers]
    unread = np.unique(np.concatenate([catalogue.lacking_facts(contents) if facts else contents[:0], *lacking]))
    describing = sum(describer.seconds * len(some) for describer, some in zip(describers, lacking, strict=True))
    decoding = catalogue.bytes_in(unread) * _DECODING_SECONDS_A_BYTE
    return Cost(len(contents), len(unread), (describing + decoding) / usable_cores())
