"""The routes under /api."""

import dataclasses
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.security import HTTPBearer

from lookalike.clearing.group import Group
from lookalike.errors import PictureError
from lookalike.grouping.graph import Level
from lookalike.methods import method_names
from lookalike.pictures.preview import THUMBNAIL_SIDE, preview
from lookalike.pictures.read import load
from lookalike.ranking import query as queries
from lookalike.reports.records import PictureRecord, copy_record, match_record, picture_record
from lookalike.store.selection import Selection
from lookalike.text import as_unicode, readable
from lookalike.web import models
from lookalike.web.guard import MAX_UPLOAD_BYTES
from lookalike.web.parameters import (
    Among,
    MethodName,
    QueryId,
    QueryRegion,
    State,
    Upload,
    query_picture,
    required,
    served_file,
)  # fmt: skip
from lookalike.web.state import ServerState

_Handler = TypeVar("_Handler", bound=Callable[..., object])
_Side = Annotated[int, Query(ge=16, le=16384, description="The most pixels on the long side.")]
_Ids = Annotated[list[int] | None, Query(description="An indexed picture. Repeatable.")]
_AS_SET: dict[str, Any] = {"response_model_exclude_unset": True}  # `undated` shows only with `taken`
_PICTURE_BODY = {"requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}}

# The guard checks the token; this only puts it into the OpenAPI description.
router = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])


class Jpeg(Response):
    media_type = "image/jpeg"


def by_id_or_upload(path: str) -> Callable[[_Handler], _Handler]:
    return lambda handler: router.get(path, **_AS_SET)(
        router.post(path, openapi_extra=_PICTURE_BODY, **_AS_SET)(handler)
    )


@router.get("/status")
def status(state: State) -> models.Status:
    indexing, progress = state.indexing, state.progress  # before the count, which must not lag behind them
    return models.Status(
        indexing=indexing,
        version=state.version,
        pictures=state.index.count(state.selection),
        skipped=state.skipped,
        folders=list(map(as_unicode, state.folders)),
        progress=models.Work(**progress._asdict()) if progress else None,
        problem=state.problem and readable(state.problem),
        notice=state.notice,
        method=state.method,
        methods=list(dict.fromkeys([state.method, *method_names()])),
        max_upload=MAX_UPLOAD_BYTES,
    )


@router.get("/folders")
def folders(state: State) -> list[models.Folder]:
    return [models.Folder(id=name, path=as_unicode(path)) for name, path in state.directories().items()]


@router.get("/pictures", **_AS_SET)
def pictures(
    state: State,
    among: Among,
    start: Annotated[int, Query(ge=0, le=2**40)] = 0,
    count: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> models.Pictures:
    """The library, by folder and name."""
    records = [picture_record(file, as_unicode) for file in state.index.files(among, start=start, stop=start + count)]
    return models.Pictures(total=state.index.count(among), pictures=records, **_undated(state, among))


@router.get("/pictures/{picture}")
def details(state: State, picture: int) -> PictureRecord:
    return picture_record(served_file(state, picture), as_unicode)


@router.get("/pictures/{picture}/image", response_class=Jpeg)
def image(state: State, picture: int, side: _Side = THUMBNAIL_SIDE, digest: str = "") -> Jpeg:
    """The picture as an upright JPEG. With its `digest` in the address, a browser may keep it."""
    file = served_file(state, picture)
    try:
        caching = "private, max-age=86400" if digest == file.digest.hex() else "no-store"
        return Jpeg(state.index.preview(file, side), headers={"Cache-Control": caching})
    except PictureError as error:
        raise HTTPException(404, readable(error)) from error


@router.post("/preview", response_class=Jpeg, openapi_extra=_PICTURE_BODY)
def uploaded_image(upload: Upload, side: _Side = THUMBNAIL_SIDE) -> Jpeg:
    """An upload as an upright JPEG, for formats that browsers cannot show. A header has its full size."""
    _, width, height, _ = load(required(upload))
    return Jpeg(preview(required(upload), side), headers={"Picture-Size": f"{width}x{height}"})


@by_id_or_upload("/search")
def search(
    state: State,
    upload: Upload,
    method: MethodName,
    region: QueryRegion,
    among: Among,
    picture: QueryId = None,
    text: Annotated[list[str] | None, Query(description="What it shows, in any language. Repeatable.")] = None,
    not_text: Annotated[list[str] | None, Query(description="What it should not show. Repeatable.")] = None,
    like: _Ids = None,
    unlike: _Ids = None,
    color: Annotated[list[str] | None, Query(description="COLOR[:PERCENT], in place of pictures. Repeatable.")] = None,
    top: Annotated[int, Query(ge=1, le=1000)] = 20,
    min_score: float = 0,
    include_self: bool = False,
    exact: bool = False,
) -> models.Matches:
    """The pictures that look like the query, best first."""
    wanted, unwanted = ([served_file(state, one).path for one in ids or ()] for ids in (like, unlike))
    query = queries.Query.for_search(
        query_picture(state, picture, upload), method=method, text=text, not_text=not_text, like=wanted,
        unlike=unwanted, region=region, colors=color, top=top, min_score=min_score,
        include_self=include_self, exact=exact,
    )  # fmt: skip
    records = [match_record(match, as_unicode) for match in state.index.search(query, folder=among)]
    return models.Matches(matches=records, **_undated(state, among))


@by_id_or_upload("/copies")
def copies(state: State, upload: Upload, among: Among, region: QueryRegion, picture: QueryId = None) -> models.Copies:
    """Where the query itself appears, edited or not."""
    found = state.index.copies(required(query_picture(state, picture, upload)), folder=among, region=region)
    return models.Copies(matches=[copy_record(copy, as_unicode) for copy in found], **_undated(state, among))


@by_id_or_upload("/histogram")
def histogram(
    state: State, upload: Upload, method: MethodName, region: QueryRegion, picture: QueryId = None
) -> models.Histogram:
    """A picture as `cah` sees it; for another method, as a plain histogram of the same colors."""
    return models.Histogram.of(state.index.explain(required(query_picture(state, picture, upload)), method, region))


@router.get("/duplicates", **_AS_SET)
def duplicates(state: State, among: Among, level: Level = "same", min_score: float = 0) -> models.Groups:
    groups = state.index.duplicates(among, level=level, min_score=min_score)
    state.remember_groups((level, among), groups)
    return models.Groups(groups=list(map(models.Duplicates.of, groups)), **_undated(state, among))


@router.post("/duplicates/dismiss", status_code=204)
def dismiss(state: State, choice: models.Choice) -> None:
    """Remember that these are no duplicates of their keeper."""
    group = _chosen(state, choice)
    state.index.dismiss(group.keep, *group.others)


@router.post("/duplicates/trash")
def trash(state: State, choice: models.Choice) -> models.Trashed:
    """Move the spare files to the trash, each after a last check of it and its keeper. Held ones are skipped."""
    group = _chosen(state, choice)
    cleared = state.index.clear([group], trash=True)
    state.refresh_soon()
    held = [(path, f"it {group.held[path]}") for path in group.others if path in group.held]
    left = [models.Left(path=as_unicode(path), reason=readable(reason)) for path, reason in [*cleared.skipped, *held]]
    return models.Trashed(moved=[as_unicode(move.source) for move in cleared.moved], skipped=left)


def _undated(state: ServerState, among: Selection) -> dict[str, int]:
    return {"undated": state.index.count_undated(among)} if among.filters.period else {}


def _chosen(state: ServerState, choice: models.Choice) -> Group:
    group = state.shown_group(choice.group)
    if group is None:
        raise HTTPException(404, "there is no such group now; ask /api/duplicates again")
    others = [file for file in group.files[1:] if choice.pictures is None or file.id in choice.pictures]
    if choice.pictures is not None and not 0 < len(others) == len(set(choice.pictures)):
        raise HTTPException(400, "pictures must be some of the group's others")
    return dataclasses.replace(group, files=[group.files[0], *others])
