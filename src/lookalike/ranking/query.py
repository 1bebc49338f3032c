"""What is searched for: weighted terms, and the method that compares pictures with them."""

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from lookalike import arguments
from lookalike.arrays import Codes, Floats
from lookalike.errors import UsageError
from lookalike.methods import DEFAULT_METHOD, TEXT_METHOD, get_describer, get_method
from lookalike.methods.base import Describer, Method
from lookalike.methods.palette import Colors, Palette
from lookalike.methods.semantic import Semantic
from lookalike.pictures.decode import Picture, Region
from lookalike.pictures.read import Source, load, rereadable
from lookalike.store.catalogue import Catalogue
from lookalike.store.records import File

Words = str | Sequence[str] | None

_UNLIKE_WEIGHT = 0.5  # of all unwanted pictures together, and of all unwanted texts, against the wanted terms' 1


class Probe(NamedTuple):
    """A term, ready to be compared with stored signatures."""

    weight: float
    likeness: Callable[[Codes], Floats]  # to each row, in the method's own measure
    score: Callable[[Floats, float], Floats]  # from 0 to 1, given those and the lowest of all
    signature: Codes | None = None  # if the term is a picture
    content: int | None = None  # if that picture is indexed

    @classmethod
    def of(cls, method: Method, signature: Codes, weight: float = 1, content: int | None = None) -> Self:
        def score(likeness: Floats, lowest: float) -> Floats:
            return method.score(likeness, signature, lowest)

        return cls(weight, functools.partial(method.likeness, signature), score, signature, content)


class Example:
    """A picture to look for, or with a negative weight to avoid. It is decoded at most once for each size."""

    def __init__(self, source: Source, weight: float = 1, region: Region | None = None) -> None:
        self.weight = weight
        self.path = arguments.absolute(source) if isinstance(source, str | os.PathLike) else None
        self._source, self._region = rereadable(source), region
        self._pictures: dict[int, Picture] = {}

    def picture(self, side: int) -> Picture:
        """A region counts as a picture of its own."""
        if side not in self._pictures:
            picture = load(self._source, side, self._region)
            self._pictures[side] = Picture(picture.pixels, *self._region[2:], "") if self._region else picture
        return self._pictures[side]

    def probe(self, method: Describer, catalogue: Catalogue) -> Probe:
        assert isinstance(method, Method)
        # An indexed, unchanged file need not be decoded.
        file = catalogue.file_at(self.path) if self.path and not self._region else None
        if file and file.identity_now() and (stored := catalogue.signatures(method.key, [file.content])):
            return Probe.of(method, np.frombuffer(stored[file.content], np.uint8), self.weight, file.content)
        return Probe.of(method, method.pack(method.describe(self.picture(method.side).pixels)), self.weight)


class Text(NamedTuple):
    """Words to look for, or with a negative weight to avoid."""

    words: str
    weight: float

    def probe(self, method: Describer, catalogue: Catalogue) -> Probe:
        assert isinstance(method, Semantic)
        likeness = functools.partial(method.text_likeness, method.describe_text(self.words))
        return Probe(self.weight, likeness, lambda cosines, _: method.text_score(cosines))


class WantedColors:
    def __init__(self, colors: Colors) -> None:
        self._palette = Palette(colors)

    def probe(self, method: Describer, catalogue: Catalogue) -> Probe:
        return Probe(1, self._palette.match, lambda likeness, _: likeness)


@dataclasses.dataclass
class Query:
    """Each interface builds one, which checks all that can be checked without the index."""

    method: Describer
    terms: Sequence[Example | Text | WantedColors]
    top: int | None = 20  # None for all
    min_score: float = 0
    include_self: bool = False
    exact: bool = False  # whether to score every picture, also where there are clusters
    partial: bool = False  # whether to leave out the pictures that lack the signature, rather than describe them

    def __post_init__(self) -> None:
        self.top = None if self.top is None else arguments.positive("top", self.top)
        arguments.share("min_score", self.min_score)

    @classmethod
    def for_search(
        cls,
        picture: Source | None = None,
        *,
        method: str | Method | None = None,
        text: Words = None,
        not_text: Words = None,
        like: Sequence[Source] | None = None,
        unlike: Sequence[Source] | None = None,
        region: Region | None = None,
        colors: Colors | None = None,
        **limits: Any,
    ) -> Self:
        """`region` is a part of `picture`. The `limits` are this class's other fields."""
        wanted, unwanted = [*arguments.pictures(picture), *arguments.pictures(like)], arguments.pictures(unlike)
        texts, not_texts = arguments.texts(text), arguments.texts(not_text)
        chosen = get_method((TEXT_METHOD if texts or not_texts else DEFAULT_METHOD) if method is None else method)
        if colors and (wanted or unwanted or region or texts or not_texts):
            raise UsageError("search by colors, or by pictures and text, not both at once")
        if colors:
            return cls(get_describer("colors"), [WantedColors(colors)], **limits)
        if not (wanted or texts) or (region and picture is None):
            raise UsageError("name a query picture, or a text or colors to search for")
        if (texts or not_texts) and not isinstance(chosen, Semantic):
            raise UsageError(f"{chosen.name} cannot search by text; leave the method out, or choose {TEXT_METHOD}")
        # However many pictures are marked, the text keeps its half.
        share = 0.5 if wanted and texts else 1
        terms: list[Example | Text] = [
            *(Example(one, share / len(wanted), None if at else region) for at, one in enumerate(wanted)),
            *(Example(one, -_UNLIKE_WEIGHT / len(unwanted)) for one in unwanted),
            *(Text(one, share / len(texts)) for one in texts),
            *(Text(one, -_UNLIKE_WEIGHT / len(not_texts)) for one in not_texts),
        ]
        return cls(chosen, terms, **limits)

    @classmethod
    def for_copies(cls, picture: Source, top: int | None = None, region: Region | None = None, **limits: Any) -> Self:
        return cls(get_describer("keypoints"), [Example(picture, region=region)], top, **limits)

    @property
    def examples(self) -> list[Example]:
        return [term for term in self.terms if isinstance(term, Example)]

    @property
    def has_text(self) -> bool:
        return any(isinstance(term, Text) for term in self.terms)

    def own_files(self) -> "OwnFiles":
        """The examples that must not be among the results."""
        left_out = (example for example in self.examples if example.weight < 0 or not self.include_self)
        return OwnFiles([example.path for example in left_out if example.path])


class OwnFiles:
    """Some files, by whichever path they are met again."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._statuses = [os.stat(path) for path in paths]
        self._sizes = {status.st_size for status in self._statuses}

    def __len__(self) -> int:
        return len(self._statuses)

    def __contains__(self, file: File) -> bool:
        try:
            return file.size in self._sizes and any(os.path.samestat(os.stat(file.path), one) for one in self._statuses)
        except OSError:
            return False
