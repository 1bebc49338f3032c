"""One thing that is wrong with one file."""

import dataclasses
import typing
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from lookalike import arguments
from lookalike.errors import UsageError
from lookalike.pictures.gallery import Gallery, Pictured

Kind: TypeAlias = Literal[
    "unreadable", "leak", "conflict", "mislabeled", "outlier",
    "blank", "dark", "bright", "blurry", "odd_size", "duplicate",
]  # fmt: skip
KINDS: tuple[Kind, ...] = typing.get_args(Kind)
OF_QUALITY: tuple[Kind, ...] = ("blank", "dark", "bright", "blurry", "odd_size")


@dataclasses.dataclass(frozen=True)
class Finding(Pictured):
    path: Path
    kind: Kind
    score: float  # from 0 to 1; higher is worse
    detail: str
    other: Path | None = None  # what it conflicts with, or a picture with the label that it should have

    def tiles(self) -> Iterable[tuple[Path, str]]:
        yield self.path, f"{self.kind}, {self.score:.2f}: {self.detail}"
        if self.other:
            yield self.other, self.other.parent.name


class Findings(Gallery[Finding]):
    """The worst first. `left_out` says why any kind was not looked for."""

    def __init__(self, findings: Iterable[Finding] = (), left_out: dict[Kind, str] | None = None) -> None:
        rounded = (dataclasses.replace(one, score=round(float(one.score), 4)) for one in findings)
        super().__init__(sorted(rounded, key=lambda one: (-one.score, KINDS.index(one.kind), one.path)))
        self.left_out = left_out or {}


def kinds_in(names: str | Sequence[str]) -> set[Kind]:
    """A text may have several, with commas between them. `quality` stands for five."""
    words = {word.strip() for name in arguments.several(names, str) for word in str(name).split(",")}
    if unknown := sorted(words - {*KINDS, "quality"}):
        raise UsageError(f"there is no check '{unknown[0]}'; choose from {', '.join(KINDS)}, or quality")
    return {kind for kind in KINDS if kind in words or ("quality" in words and kind in OF_QUALITY)}
