"""The rule: a file is spare only if its keeper holds everything that it holds."""

import functools
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lookalike.clearing.companions import Companions
from lookalike.clearing.desktop_tags import desktop_tags
from lookalike.clearing.places import Places, is_linked
from lookalike.grouping.graph import Graph
from lookalike.matching.sameness import Sameness
from lookalike.pictures.recorded import is_common, lacking
from lookalike.store.records import VIDEO, File

_DIFFERENCES = {
    Sameness.EDITED: "is cropped or edited differently from the keeper",
    Sameness.SIMILAR: "is another shot than the keeper",
    Sameness.DIFFERENT: "is related to the keeper only by way of another file",
}
_MOST_LISTED, _LONGEST_VALUE = 6, 80


class Reason(NamedTuple):
    """Why a file must stay. Both read on from "it"."""

    held: str
    merit: str  # the same, said of a keeper


class Rule:
    def __init__(self, graph: Graph, places: Places) -> None:
        self.places = places
        self._graph = graph
        self._companions = Companions()
        self._desktop_tags = functools.cache(desktop_tags)
        self.is_linked = functools.cache(is_linked)
        self._reason_to_stay = functools.cache(places.reason_to_stay)

    def is_spare(self, file: File, keeper: File) -> bool:
        return not any(self.reasons(file, keeper))

    def reasons(self, file: File, keeper: File, leaving: Container[Path] = ()) -> Iterator[Reason]:
        """None if it is spare, given that the files in `leaving` go too. Those that cost least come first."""
        if reason := self._reason_to_stay(file.path):
            yield Reason(reason, reason)
        if file.format == VIDEO and (picture := self._companions.picture_of(file.path)):
            yield Reason(f"belongs to {picture.name}", f"belongs to {picture.name}")
        yield from self.losses(file, keeper, leaving)

    def losses(self, file: File, keeper: File, leaving: Container[Path] = ()) -> Iterator[Reason]:
        """Those of the reasons that are not about the file's place."""
        if self.is_linked(keeper.path):
            yield Reason("is the same only as a link, which may break", "is a file, not a link")
        if missing := self._desktop_tags(file.path).items() - self._desktop_tags(keeper.path).items():
            values = _listed(value for _, value in missing)
            yield Reason(f"has a file manager's tags that the keeper lacks: {values}", "has a file manager's tags")
        try:
            if orphans := self._companions.orphans(file.path, keeper.path, leaving):
                yield Reason(lacks_companions(orphans), "has companions")
            if file.content != keeper.content:
                yield from self._by_picture(file, keeper)
                yield from self._by_holdings(file, keeper)
        except OSError as error:
            yield Reason(f"cannot be checked: {error}", "cannot be checked")

    def _by_picture(self, file: File, keeper: File) -> Iterator[Reason]:
        verdict = self._graph.verdict(keeper.content, file.content)
        if verdict.first_holds_second:
            return
        if verdict.sameness == Sameness.TURNED:
            yield Reason("has another orientation tag than the keeper, so it is shown turned or mirrored", "")
            return
        merit = _merit(file, keeper)
        if verdict.sameness == Sameness.RENDITION:
            yield Reason("has more real detail than the keeper", merit)
        elif verdict.sameness == Sameness.ALIKE:
            yield Reason(
                "looks the same, but is not proven to be just the keeper resized or compressed",
                merit * (verdict.poorer == 0),
            )
        else:
            yield Reason(_DIFFERENCES[verdict.sameness], "")

    def _by_holdings(self, file: File, keeper: File) -> Iterator[Reason]:
        if self._graph.verdict(keeper.content, file.content).sameness <= Sameness.EDITED:
            return
        ours, kept = (self._graph.inspections.get(one.content) for one in (file, keeper))
        if not (ours and kept):
            yield Reason("cannot be checked, since it or the keeper cannot be read", "")
            return
        for name in dict.fromkeys(name for digest, name in ours.payloads.items() if digest not in kept.payloads):
            yield Reason(f"has {name} that the keeper lacks", f"has {name}")
        missing = lacking(ours.recorded, kept.recorded)
        for field in filter(is_common, missing):
            theirs = f" (the keeper has {_listed(kept.recorded[field])})" if field in kept.recorded else ""
            yield Reason(
                f"has {field} that the keeper lacks: {_listed(missing[field])}{theirs}", "has the most metadata"
            )
        if rare := [field for field in missing if not is_common(field)]:
            yield Reason(f"has metadata that the keeper lacks: {_listed(rare)}", "has the most metadata")


def lacks_companions(orphans: Iterable[Path]) -> str:
    return f"has companions that the keeper lacks: {_listed(path.name for path in orphans)}"


def _merit(source: File, rendition: File) -> str:
    ours, theirs = (file.width * file.height for file in (source, rendition))
    if ours == theirs:
        return "is the least compressed"
    return "has the most pixels" if ours > theirs else "has all the detail that its enlargement has"


def _listed(values: Iterable[str]) -> str:
    texts = [text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..." for text in sorted(values)]
    return ", ".join(texts[:_MOST_LISTED]) + (f" and {len(texts) - _MOST_LISTED} more" if texts[_MOST_LISTED:] else "")
