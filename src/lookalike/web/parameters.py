"""From what a client sends to what `Index` takes. A client never names a file by its path."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Query, Request
from starlette.requests import ClientDisconnect

from lookalike import arguments
from lookalike.methods import TEXT_METHOD
from lookalike.pictures.decode import Region
from lookalike.store.records import File
from lookalike.store.selection import Selection
from lookalike.web.guard import MAX_UPLOAD_BYTES, TOO_LARGE
from lookalike.web.models import Selected
from lookalike.web.preparation import Mode, Need, Preparation
from lookalike.web.state import ServerState
from lookalike.web.turns import in_turn

NO_FOLDER = "that folder is no longer there, or is not served"
AS_SET: dict[str, Any] = {"response_model_exclude_unset": True}  # `undated` shows only with `taken`
PICTURE_BODY = {"requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}}
_Ids = Annotated[list[int] | None, Query(description="An indexed picture. Repeatable.")]
_Answer = TypeVar("_Answer", bound=Selected)


async def _state(request: Request) -> ServerState:
    state: ServerState = request.app.state.lookalike
    return state


State = Annotated[ServerState, Depends(_state)]


def served_file(state: ServerState, picture: int) -> File:
    if file := state.index.file(picture, state.selection):
        return file
    raise HTTPException(404, "that picture is no longer there")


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
            raise HTTPException(404, NO_FOLDER)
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


Upload = Annotated[bytes | None, Depends(_upload)]


def _picture(
    state: State,
    upload: Upload,
    picture: Annotated[int | None, Query(alias="id", description="An indexed picture, in place of an upload.")] = None,
) -> Path | bytes | None:
    if picture is not None and upload:
        raise HTTPException(400, "send either an id or a picture, not both")
    return upload if picture is None else served_file(state, picture).path


def _marks(state: State, like: _Ids = None, unlike: _Ids = None) -> list[list[Path]]:
    return [[served_file(state, one).path for one in ids or ()] for ids in (like, unlike)]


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


class _Answering:
    """Answers once the long work is done, or with `work` as far as it has come."""

    def __init__(self, request: Request, state: ServerState, mode: Mode) -> None:
        self._request, self._state, self._mode = request, state, mode

    async def __call__(self, need: Need, answer: Callable[[], _Answer], empty: _Answer) -> _Answer:
        def with_undated() -> _Answer:
            found = answer()
            if need.among.filters.period:
                found.undated = self._state.index.count_undated(need.among)
            return found

        preparation: Preparation = self._request.app.state.preparation
        standing = await preparation.meet(need, self._mode)
        found = await in_turn(self._request, "answers", with_undated) if standing.can_answer else empty
        if self._mode != "wait":
            found.coverage = standing.coverage.model_copy(update={"is_answered": standing.can_answer})
        return found


async def _answering(
    request: Request,
    state: State,
    work: Annotated[Mode, Query(description="With `ask` or `start`, answer at once, and with a `coverage`.")] = "wait",
) -> _Answering:
    return _Answering(request, state, work)


Answering = Annotated[_Answering, Depends(_answering)]
MethodName = Annotated[str, Depends(_method)]
QueryRegion = Annotated[Region | None, Depends(_region)]
QueryPicture = Annotated[Path | bytes | None, Depends(_picture)]
Marks = Annotated[list[list[Path]], Depends(_marks)]
Among = Annotated[Selection, Depends(_selection)]
