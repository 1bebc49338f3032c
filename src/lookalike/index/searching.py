"""Searches, and the signatures that they rank by."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

from lookalike.arrays import Ints
from lookalike.grouping.builder import describers_for
from lookalike.index.base import IndexBase
from lookalike.matching.edit import CHECK_SIDE
from lookalike.matching.finder import Copy, find_copies
from lookalike.methods import DEFAULT_METHOD, get_method
from lookalike.methods.base import Method
from lookalike.methods.cah import ColorAngleHistogram, Explanation
from lookalike.methods.palette import Colors
from lookalike.pictures.decode import Region
from lookalike.pictures.gallery import Gallery
from lookalike.pictures.read import Source, read_picture
from lookalike.ranking import search
from lookalike.ranking.query import Query, Words
from lookalike.ranking.search import Match, Signatures
from lookalike.store.filters import FilterOptions
from lookalike.store.records import File
from lookalike.store.selection import Selection, Where


class Searching(IndexBase):
    def search(
        self,
        query: Source | Query | None = None,
        *,
        text: Words = None,
        not_text: Words = None,
        top: int = 20,
        method: str | Method | None = None,
        folder: Where = None,
        min_score: float = 0,
        include_self: bool = False,
        like: Sequence[Source] = (),
        unlike: Sequence[Source] = (),
        region: Region | None = None,
        colors: Colors = (),
        exact: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> list[Match]:
        """The pictures most like `query`, `like` and `text`, and least like `unlike` and `not_text`; or with `colors`.

        The method is `blend`, or `semantic` if there is a text.
        """
        if not isinstance(query, Query):
            query = Query.for_search(
                query, method=method, text=text, not_text=not_text, like=like, unlike=unlike, region=region,
                colors=colors, top=top, min_score=min_score, include_self=include_self, exact=exact,
            )  # fmt: skip
        selected = self._described(Selection.of(folder, **filters), *([] if query.partial else [query.method]))
        if query.has_text:  # the signatures may be older than the cache of models
            query.method.download(self._progress)
        return Gallery(search.matches(query, self._cache.matrix(query.method, selected), selected))

    def search_many(self, queries: Iterable[Source], **options: Any) -> list[list[Match]]:
        """One list of matches a query, with the options of `search`."""
        options["folder"] = Selection.of(options.get("folder"))  # once, since it may be an iterator
        return [self.search(query, **options) for query in queries]

    def copies(
        self,
        query: Source | Query,
        *,
        folder: Where = None,
        top: int | None = None,
        min_score: float = 0,
        include_self: bool = False,
        region: Region | None = None,
        **filters: Unpack[FilterOptions],
    ) -> list[Copy]:
        """Where this very picture, or a region of it, appears, edited or not."""
        if not isinstance(query, Query):
            query = Query.for_copies(query, top, region, min_score=min_score, include_self=include_self)
        query.examples[0].picture(CHECK_SIDE)  # so that a bad query fails before keypoints are computed
        selected = self._described(
            Selection.of(folder, **filters), *([] if query.partial else describers_for("edited"))
        )
        return Gallery(find_copies(query, self._cache, selected))

    def explain(self, picture: Source, method: str | Method = "cah", region: Region | None = None) -> Explanation:
        """A picture as `cah` sees it; for another method, as a plain histogram of the same colors."""
        chosen = get_method(method)
        histogram = chosen if isinstance(chosen, ColorAngleHistogram) else ColorAngleHistogram(sectors=1)
        return histogram.explain(read_picture(picture, region=region))

    def signatures(
        self, folder: Where = None, *, method: str | Method = DEFAULT_METHOD, **filters: Unpack[FilterOptions]
    ) -> Signatures:
        """Every file's signature, as stored, a block at a time."""
        selected = self._described(Selection.of(folder, **filters), chosen := get_method(method))
        return search.signatures(chosen, self._cache.matrix(chosen, selected), selected)

    def orders(self, folder: Where, files: Sequence[File], queries: Ints, method: str | Method) -> Iterator[Ints]:
        """For evaluation: whole rankings of a folder's `files`, as positions in that list, one at a time."""
        selected = self._described(Selection.of(folder), chosen := get_method(method))
        return search.orders(chosen, self._cache.matrix(chosen, selected), selected, files, queries)
