"""Results as the records that both `--json` and the HTTP API show."""

import dataclasses
from collections.abc import Callable
from typing import Any

from lookalike.matching.finder import Copy
from lookalike.ranking.search import Match
from lookalike.store.records import File

Spelling = Callable[[object], str]  # of a name, which need not be valid Unicode


@dataclasses.dataclass
class PictureRecord:
    """`size` is in bytes, `modified` in seconds since 1970, and `digest` the first half of the file's SHA-256.
    `taken` is by the camera's clock."""

    id: int
    name: str
    path: str
    width: int
    height: int
    format: str
    size: int
    modified: float
    digest: str
    taken: str | None
    camera: str | None


@dataclasses.dataclass
class MatchRecord(PictureRecord):
    """`score` is from 0 to 1, and higher is closer. `raw` is the method's own measure."""

    score: float
    raw: float


@dataclasses.dataclass
class CopyRecord(PictureRecord):
    """`angle` is in degrees counter-clockwise. The picture shows the share `shown` of the query, which `fills` that
    share of it, and lies within `outline`, in the picture's pixels."""

    score: float
    relation: str
    mirrored: bool
    angle: float
    scale: float
    shown: float
    fills: float
    outline: tuple[tuple[float, float], ...]


def picture_record(file: File, spell: Spelling) -> PictureRecord:
    return PictureRecord(**_fields(file, spell))


def match_record(match: Match, spell: Spelling) -> MatchRecord:
    return MatchRecord(**_fields(match.file, spell), score=match.score, raw=match.raw)


def copy_record(copy: Copy, spell: Spelling) -> CopyRecord:
    return CopyRecord(**_fields(copy.file, spell), score=copy.score, relation=str(copy.fit), **vars(copy.fit))


def _fields(file: File, spell: Spelling) -> dict[str, Any]:
    plain = {name: getattr(file, name) for name in ("id", "width", "height", "format", "size", "taken", "camera")}
    names = {"name": spell(file.path.name), "path": spell(file.path)}
    return plain | names | {"modified": file.modified / 1e9, "digest": file.digest.hex()}
