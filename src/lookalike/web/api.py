"""The routes under /api."""

import dataclasses
from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.security import HTTPBearer

from lookalike.clearing.group import Group
from lookalike.errors import PictureError
from lookalike.grouping.families import Level
from lookalike.methods import method_names
from lookalike.pictures.preview import THUMBNAIL_SIDE, preview
from lookalike.pictures.read import load
from lookalike.text import as_unicode, readable
from lookalike.web import models
from lookalike.web.guard import MAX_UPLOAD_BYTES
from lookalike.web.parameters import (
    FolderName,
    MethodName,
    QueryId,
    QueryRegion,
    ServedSite,
    Upload,
    query_picture,
    required,
    scope,
    served_file,
)  # fmt: skip
from lookalike.web.site import Site, short_id

_Handler = TypeVar("_Handler", bound=Callable[..., object])
_Side = Annotated[int, Query(ge=16, le=16384, description="The most pixels on the long side.")]
_Ids = Annotated[list[int] | None, Query(description="An indexed picture. Repeatable.")]
_PICTURE_BODY = {"requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}}

# The guard checks the token; this only puts it into the OpenAPI description.
router = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])


class Jpeg(Response):
    media_type = "image/jpeg"


def by_id_or_upload(path: str) -> Callable[[_Handler], _Handler]:
    return lambda handler: router.get(path)(router.post(path, openapi_extra=_PICTURE_BODY)(handler))


@router.get("/status")
def status(site: ServedSite) -> models.Status:
    indexing, progress = site.indexing, site.progress  # before the count, which must not lag behind them
    return models.Status(
        indexing=indexing,
        version=site.version,
        pictures=site.index.count(site.folders),
        skipped=site.skipped,
        folders=list(map(as_unicode, site.folders)),
        progress=models.Work(**progress._asdict()) if progress else None,
        problem=site.problem and readable(site.problem),
        method=site.method,
        methods=list(dict.fromkeys([site.method, *method_names()])),
        max_upload=MAX_UPLOAD_BYTES,
    )


@router.get("/folders")
def folders(site: ServedSite) -> list[models.Folder]:
    return [models.Folder(id=name, path=as_unicode(path)) for name, path in site.directories().items()]


@router.get("/pictures")
def pictures(
    site: ServedSite,
    folder: FolderName = None,
    start: Annotated[int, Query(ge=0, le=2**40)] = 0,
    count: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> models.Pictures:
    """The library, by folder and name."""
    where = scope(site, folder)
    files = site.index.files(where, start=start, stop=start + count)
    return models.Pictures(total=site.index.count(where), pictures=list(map(models.Picture.of, files)))


@router.get("/pictures/{picture}")
def details(site: ServedSite, picture: int) -> models.Picture:
    return models.Picture.of(served_file(site, picture))


@router.get("/pictures/{picture}/image", response_class=Jpeg)
def image(site: ServedSite, picture: int, side: _Side = THUMBNAIL_SIDE, digest: str = "") -> Jpeg:
    """The picture as an upright JPEG. With its `digest` in the address, a browser may keep it."""
    file = served_file(site, picture)
    try:
        caching = "private, max-age=86400" if digest == file.digest.hex() else "no-store"
        return Jpeg(site.index.preview(file, side), headers={"Cache-Control": caching})
    except PictureError as error:
        raise HTTPException(404, readable(error)) from error


@router.post("/preview", response_class=Jpeg, openapi_extra=_PICTURE_BODY)
def uploaded_image(upload: Upload, side: _Side = THUMBNAIL_SIDE) -> Jpeg:
    """An upload as an upright JPEG, for formats that browsers cannot show. A header has its full size."""
    _, width, height, _ = load(required(upload))
    return Jpeg(preview(required(upload), side), headers={"Picture-Size": f"{width}x{height}"})


@by_id_or_upload("/search")
def search(
    site: ServedSite,
    upload: Upload,
    method: MethodName,
    region: QueryRegion,
    picture: QueryId = None,
    like: _Ids = None,
    unlike: _Ids = None,
    color: Annotated[list[str] | None, Query(description="COLOR[:PERCENT], in place of pictures. Repeatable.")] = None,
    folder: FolderName = None,
    top: Annotated[int, Query(ge=1, le=1000)] = 20,
    min_score: float = 0,
    include_self: bool = False,
    exact: bool = False,
) -> models.Matches:
    """The pictures that look like the query, best first."""
    wanted, unwanted = ([served_file(site, one).path for one in ids or ()] for ids in (like, unlike))
    matches = site.index.search(
        query_picture(site, picture, upload), top=top, method=method, folder=scope(site, folder), min_score=min_score,
        include_self=include_self, like=wanted, unlike=unwanted, region=region, colors=color or (), exact=exact,
    )  # fmt: skip
    return models.Matches(matches=[models.Match.of(one.file, score=one.score, raw=one.raw) for one in matches])


@by_id_or_upload("/copies")
def copies(site: ServedSite, upload: Upload, picture: QueryId = None, folder: FolderName = None) -> models.Copies:
    """Where the query itself appears, edited or not."""
    found = site.index.copies(required(query_picture(site, picture, upload)), folder=scope(site, folder))
    return models.Copies(
        matches=[
            models.Copy.of(one.file, score=one.score, relation=str(one.fit), **dataclasses.asdict(one.fit))
            for one in found
        ]
    )


@by_id_or_upload("/histogram")
def histogram(
    site: ServedSite, upload: Upload, method: MethodName, region: QueryRegion, picture: QueryId = None
) -> models.Histogram:
    """A picture as `cah` sees it; for another method, as a plain histogram of the same colors."""
    return models.Histogram.of(site.index.explain(required(query_picture(site, picture, upload)), method, region))


@router.get("/duplicates")
def duplicates(site: ServedSite, level: Level = "same", folder: FolderName = None) -> models.Groups:
    groups = site.index.duplicates(scope(site, folder), level=level)
    site.groups[level, folder or ""] = {short_id(group): group for group in groups}
    return models.Groups(groups=list(map(models.Duplicates.of, groups)))


@router.post("/duplicates/dismiss", status_code=204)
def dismiss(site: ServedSite, choice: models.Choice) -> None:
    """Remember that these are no duplicates of their keeper."""
    group = _chosen(site, choice)
    site.index.dismiss(group.keep, *group.others)


@router.post("/duplicates/trash")
def trash(site: ServedSite, choice: models.Choice) -> models.Trashed:
    """Move the spare files to the trash, each after a last check of it and its keeper. Held ones are skipped."""
    group = _chosen(site, choice)
    cleared = site.index.clear([group], trash=True)
    site.refresh_soon()
    held = [(path, f"it {group.held[path]}") for path in group.others if path in group.held]
    left = [models.Left(path=as_unicode(path), reason=readable(reason)) for path, reason in [*cleared.skipped, *held]]
    return models.Trashed(moved=[as_unicode(move.source) for move in cleared.moved], skipped=left)


def _chosen(site: Site, choice: models.Choice) -> Group:
    group = next((shown[choice.group] for shown in list(site.groups.values()) if choice.group in shown), None)
    if group is None:
        raise HTTPException(404, "there is no such group now; ask /api/duplicates again")
    others = [file for file in group.files[1:] if choice.pictures is None or file.id in choice.pictures]
    if choice.pictures is not None and not 0 < len(others) == len(set(choice.pictures)):
        raise HTTPException(400, "pictures must be some of the group's others")
    return dataclasses.replace(group, files=[group.files[0], *others])
