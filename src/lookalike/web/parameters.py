"""From what a client sends to what `Index` takes. A client never names a file by its path."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from starlette.requests import ClientDisconnect

from lookalike import arguments
from lookalike.pictures.read import Region
from lookalike.store.records import File
from lookalike.web.guard import MAX_UPLOAD_BYTES, TOO_LARGE
from lookalike.web.site import Site


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ServedSite = Annotated[Site, Depends(_site)]


def served_file(site: Site, picture: int) -> File:
    if file := site.index.file(picture, site.folders):
        return file
    raise HTTPException(404, f"there is no picture {picture}")


def scope(site: Site, folder: str | None) -> list[Path]:
    if not folder:
        return site.folders
    for folder_id, path in site.directories().items():
        if folder in (folder_id, str(path)):
            return [path]
    raise HTTPException(404, "that is not one of the served folders; /api/folders lists them")


async def _upload(request: Request) -> bytes | None:
    """Held in memory only."""
    if request.headers.get("content-type", "").startswith(("multipart/", "application/json")):
        raise HTTPException(415, "send the picture itself as the body, as curl --data-binary @FILE does")
    data = bytearray()
    try:
        async for block in request.stream():
            data += block
            if len(data) > MAX_UPLOAD_BYTES:
                raise HTTPException(413, TOO_LARGE)
    except ClientDisconnect:
        raise HTTPException(400, "the upload was cut off") from None
    return bytes(data) if request.method == "POST" else None


def query_picture(site: Site, picture: int | None, upload: bytes | None) -> Path | bytes | None:
    if picture is not None and upload:
        raise HTTPException(400, "send either an id or a picture, not both")
    return upload if picture is None else served_file(site, picture).path


def required(query: Path | bytes | None) -> Path | bytes:
    if query is None:
        raise HTTPException(400, "send an id, or POST a picture")
    return query


async def _method(
    site: ServedSite, method: Annotated[str | None, Query(description="NAME[:option=value,...]")] = None
) -> str:
    if method and method != site.method and "model" in method.partition(":")[2]:
        raise HTTPException(403, "a model file can be chosen only on the command line: lookalike serve --method")
    return method or site.method


async def _region(
    region: Annotated[str | None, Query(description="X,Y,W,H in the query's pixels.")] = None,
) -> Region | None:
    return arguments.region(region)


Upload = Annotated[bytes | None, Depends(_upload)]
MethodName = Annotated[str, Depends(_method)]
QueryRegion = Annotated[Region | None, Depends(_region)]
QueryId = Annotated[int | None, Query(alias="id", description="An indexed picture, in place of an upload.")]
FolderName = Annotated[str | None, Query(description="An id or a path from /api/folders.")]
