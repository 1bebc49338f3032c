"""From what a client sends to what `Index` takes. A client never names a file by its path."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from starlette.requests import ClientDisconnect

from lookalike import arguments
from lookalike.methods import TEXT_METHOD
from lookalike.pictures.decode import Region
from lookalike.store.records import File
from lookalike.store.selection import Selection
from lookalike.web.guard import MAX_UPLOAD_BYTES, TOO_LARGE
from lookalike.web.state import ServerState


async def _state(request: Request) -> ServerState:
    state: ServerState = request.app.state.lookalike
    return state


State = Annotated[ServerState, Depends(_state)]


def served_file(state: ServerState, picture: int) -> File:
    if file := state.index.file(picture, state.selection):
        return file
    raise HTTPException(404, f"there is no picture {picture}")


def _selection(
    state: State,
    folder: Annotated[list[str] | None, Query(description="An id or a path from /api/folders. Repeatable.")] = None,
    among: Annotated[list[int] | None, Query(description="An indexed picture to look among. Repeatable.")] = None,
    taken: Annotated[str | None, Query(description="2019, or 2019-06..2020-03-15.")] = None,
    camera: Annotated[str | None, Query(description="Words of its make or model.")] = None,
    min_side: Annotated[int, Query(ge=0, description="Pixels on the shorter side.")] = 0,
) -> Selection:
    paths = [served_file(state, picture).path for picture in among or ()]
    if names := list(filter(None, folder or ())):
        served = {name: path for one, path in state.directories().items() for name in (one, str(path))}
        if not served.keys() >= set(names):
            raise HTTPException(404, "that is not one of the served folders; /api/folders lists them")
        paths += map(served.__getitem__, names)
    asked = Selection.of(paths or state.selection, taken=taken or None, camera=camera or None, min_side=min_side)
    return Selection(asked.paths, asked.filters.narrowed(state.selection.filters))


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


def query_picture(state: ServerState, picture: int | None, upload: bytes | None) -> Path | bytes | None:
    if picture is not None and upload:
        raise HTTPException(400, "send either an id or a picture, not both")
    return upload if picture is None else served_file(state, picture).path


def required(query: Path | bytes | None) -> Path | bytes:
    if query is None:
        raise HTTPException(400, "send an id, or POST a picture")
    return query


async def _method(
    state: State, request: Request, method: Annotated[str | None, Query(description="NAME[:option=value,...]")] = None
) -> str:
    if method and method != state.method and "model" in method.partition(":")[2]:
        raise HTTPException(403, "a model file can be chosen only on the command line: lookalike serve --method")
    if not method and not {"text", "not_text"}.isdisjoint(request.query_params):
        method = TEXT_METHOD
    # A server that has the model in a folder must not download it too.
    return state.method if not method or method == TEXT_METHOD == state.method.partition(":")[0] else method


async def _region(
    region: Annotated[str | None, Query(description="X,Y,W,H in the query's pixels.")] = None,
) -> Region | None:
    return arguments.region(region)


Upload = Annotated[bytes | None, Depends(_upload)]
MethodName = Annotated[str, Depends(_method)]
QueryRegion = Annotated[Region | None, Depends(_region)]
QueryId = Annotated[int | None, Query(alias="id", description="An indexed picture, in place of an upload.")]
Among = Annotated[Selection, Depends(_selection)]
