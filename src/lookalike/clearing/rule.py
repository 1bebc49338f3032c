"""The rule: a file is spare only if its keeper holds everything that it holds."""

import functools
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lookalike.clearing.companions import Companions, desktop_tags
from lookalike.clearing.places import Places, is_linked
from lookalike.errors import PictureError
from lookalike.grouping.verdicts import Verdicts
from lookalike.matching.sameness import Sameness
from lookalike.pictures.containers import Payloads
from lookalike.pictures.recorded import Recorded, is_common, lacking
from lookalike.store.records import File

_MOST_LISTED, _LONGEST_VALUE = 6, 80


class Reason(NamedTuple):
    """Why a file must stay. Both read on from "it"."""

    held: str
    merit: str  # the same, said of a keeper


class Rule:
    def __init__(self, verdicts: Verdicts, places: Places) -> None:
        self.places = places
        self._verdicts = verdicts
        self._companions = Companions()
        self._holdings: dict[int, tuple[Recorded, Payloads]] = {}
        self._desktop_tags = functools.cache(desktop_tags)
        self.is_linked = functools.cache(is_linked)
        self._reason_to_stay = functools.cache(places.reason_to_stay)

    def is_spare(self, file: File, keeper: File) -> bool:
        return not any(self.reasons(file, keeper))

    def reasons(self, file: File, keeper: File, leaving: Container[Path] = ()) -> Iterator[Reason]:
        """None if it is spare, given that the files in `leaving` go too. Those that cost least come first."""
        if reason := self._reason_to_stay(file.path):
            yield Reason(reason, reason)
        if self.is_linked(keeper.path):
            yield Reason("is the same only as a link, which may break", "is a file, not a link")
        if missing := self._desktop_tags(file.path).items() - self._desktop_tags(keeper.path).items():
            values = _listed(value.decode(errors="replace") for _, value in missing)
            yield Reason(f"has a file manager's tags that the keeper lacks: {values}", "has a file manager's tags")
        try:
            if orphans := self._companions.orphans(file.path, keeper.path, leaving):
                yield Reason(lacks_companions(orphans), "has companions")
            if file.content != keeper.content:
                yield from self._by_picture(file, keeper)
                yield from self._by_holdings(file, keeper)
        except (OSError, PictureError) as error:
            yield Reason(f"cannot be checked: {error}", "cannot be checked")

    def _by_picture(self, file: File, keeper: File) -> Iterator[Reason]:
        verdict = self._verdicts.on(keeper, file)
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
            yield Reason("is cropped or edited differently from the keeper", "")

    def _by_holdings(self, file: File, keeper: File) -> Iterator[Reason]:
        if self._verdicts.on(keeper, file).sameness <= Sameness.EDITED:
            return
        (recorded, payloads), (kept_recorded, kept_payloads) = map(self._holdings_of, (file, keeper))
        for name in dict.fromkeys(name for digest, name in payloads.items() if digest not in kept_payloads):
            yield Reason(f"has {name} that the keeper lacks", f"has {name}")
        missing = lacking(recorded, kept_recorded)
        for field in filter(is_common, missing):
            theirs = f" (the keeper has {_listed(kept_recorded[field])})" if field in kept_recorded else ""
            yield Reason(
                f"has {field} that the keeper lacks: {_listed(missing[field])}{theirs}", "has the most metadata"
            )
        if rare := [field for field in missing if not is_common(field)]:
            yield Reason(f"has metadata that the keeper lacks: {_listed(rare)}", "has the most metadata")

    def _holdings_of(self, file: File) -> tuple[Recorded, Payloads]:
        if file.content not in self._holdings:
            verified_file = self._verdicts.verified_file(file)
            self._holdings[file.content] = verified_file.recorded, verified_file.payloads
        return self._holdings[file.content]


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
