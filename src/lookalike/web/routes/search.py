"""Searches by a picture, by text and by colors."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query

from lookalike.grouping.builder import describers_for
from lookalike.ranking import query as queries
from lookalike.reports.records import copy_record, match_record
from lookalike.text import as_unicode
from lookalike.web import models
from lookalike.web.parameters import (
    AS_SET,
    PICTURE_BODY,
    Among,
    Answering,
    Marks,
    MethodName,
    QueryPicture,
    QueryRegion,
    State,
    required,
)
from lookalike.web.preparation import Need

_Handler = TypeVar("_Handler", bound=Callable[..., object])

router = APIRouter()


def by_id_or_upload(path: str) -> Callable[[_Handler], _Handler]:
    return lambda handler: router.get(path, **AS_SET)(router.post(path, openapi_extra=PICTURE_BODY, **AS_SET)(handler))


@by_id_or_upload("/search")
async def search(
    state: State,
    picture: QueryPicture,
    method: MethodName,
    region: QueryRegion,
    marks: Marks,
    among: Among,
    answering: Answering,
    text: Annotated[list[str] | None, Query(description="What it shows, in any language. Repeatable.")] = None,
    not_text: Annotated[list[str] | None, Query(description="What it should not show. Repeatable.")] = None,
    color: Annotated[list[str] | None, Query(description="COLOR[:PERCENT], in place of pictures. Repeatable.")] = None,
    top: Annotated[int, Query(ge=1, le=1000)] = 20,
    min_score: float = 0,
    include_self: bool = False,
    exact: bool = False,
) -> models.Matches:
    """The pictures that look like the query, best first."""
    query = queries.Query.for_search(
        picture, method=method, text=text, not_text=not_text, like=marks[0], unlike=marks[1], region=region,
        colors=color, top=top, min_score=min_score, include_self=include_self, exact=exact, partial=True,
    )  # fmt: skip

    def matches() -> models.Matches:
        return models.Matches(
            matches=[match_record(one, as_unicode) for one in state.index.search(query, folder=among)]
        )

    need = Need(among, (query.method,), models=bool(query.has_text or region or isinstance(picture, bytes)))
    return await answering(need, matches, models.Matches(matches=[]))


@by_id_or_upload("/copies")
async def copies(
    state: State, picture: QueryPicture, region: QueryRegion, among: Among, answering: Answering
) -> models.Copies:
    """Where the query itself appears, edited or not."""
    query = queries.Query.for_copies(required(picture), region=region, partial=True)

    def found() -> models.Copies:
        return models.Copies(matches=[copy_record(one, as_unicode) for one in state.index.copies(query, folder=among)])

    return await answering(Need(among, tuple(describers_for("edited"))), found, models.Copies(matches=[]))


@by_id_or_upload("/histogram")
def histogram(state: State, picture: QueryPicture, method: MethodName, region: QueryRegion) -> models.Histogram:
    """A picture as `cah` sees it; for another method, as a plain histogram of the same colors."""
    return models.Histogram.of(state.index.explain(required(picture), method, region))
