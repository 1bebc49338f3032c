"""The library: its folders, its pictures, and how they look."""

from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request, Response

from lookalike.errors import PictureError
from lookalike.pictures.preview import THUMBNAIL_SIDE, preview
from lookalike.pictures.read import load
from lookalike.reports.records import PictureRecord, picture_record
from lookalike.text import as_unicode, readable, short_id
from lookalike.web import models
from lookalike.web.parameters import (
    AS_SET,
    NO_FOLDER,
    PICTURE_BODY,
    Among,
    Answering,
    State,
    Upload,
    required,
    served_file,
)
from lookalike.web.preparation import Need
from lookalike.web.turns import in_turn

_Side = Annotated[int, Query(ge=16, le=16384, description="The most pixels on the long side.")]

router = APIRouter()


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/folders")
def folders(state: State) -> list[models.Folder]:
    return [models.Folder(id=name, path=as_unicode(path)) for name, path in state.directories().items()]


@router.get("/folders/{folder}")
def folder_now(state: State, folder: str) -> models.Folder:
    """A folder, also by the id that it had before it was renamed or moved."""
    served, overview = state.directories(), state.index.overview(state.selection)
    earlier = (overview.new_place_of(path) for path in overview.known_directories() if short_id(path) == folder)
    if not (path := served.get(folder) or next(earlier, None)) or short_id(path) not in served:
        raise HTTPException(404, NO_FOLDER)
    return models.Folder(id=short_id(path), path=as_unicode(path))


@router.get("/cameras")
def cameras(state: State) -> list[str]:
    """The commonest first."""
    return state.index.overview(state.selection).cameras()


@router.get("/pictures", **AS_SET)
async def pictures(
    state: State,
    among: Among,
    answering: Answering,
    start: Annotated[int, Query(ge=0, le=2**40)] = 0,
    count: Annotated[int, Query(ge=1, le=1000)] = 200,
    order: Annotated[Literal["name", "taken"], Query(description="By folder and name, or the latest first.")] = "name",
    locate: Annotated[int | None, Query(description="A picture whose `position` is wanted.")] = None,
) -> models.Pictures:
    def page() -> models.Pictures:
        files = state.index.files(among, start=start, stop=start + count, by_time=order == "taken")
        found = models.Pictures(
            total=state.index.count(among), pictures=[picture_record(one, as_unicode) for one in files]
        )
        if locate is not None and (file := state.index.file(locate, among)):
            found.position = int(np.argmax(state.index.overview(among).ordered(by_time=order == "taken") == file.id))
        return found

    return await answering(Need(among, facts=order == "taken"), page, models.Pictures(total=0, pictures=[]))


@router.get("/pictures/{picture}")
def details(state: State, picture: int) -> PictureRecord:
    return picture_record(served_file(state, picture), as_unicode)


@router.get("/pictures/{picture}/image", response_class=Jpeg)
async def image(request: Request, state: State, picture: int, side: _Side = THUMBNAIL_SIDE, digest: str = "") -> Jpeg:
    """The picture as an upright JPEG. With its `digest` in the address, a browser may keep it."""

    def jpeg() -> Jpeg:
        file = served_file(state, picture)
        caching = "private, max-age=86400" if digest == file.digest.hex() else "no-store"
        return Jpeg(state.index.preview(file, side), headers={"Cache-Control": caching})

    try:
        return await in_turn(request, "images", jpeg)
    except PictureError as error:
        raise HTTPException(404, readable(error)) from error


@router.post("/preview", response_class=Jpeg, openapi_extra=PICTURE_BODY)
def uploaded_image(upload: Upload, side: _Side = THUMBNAIL_SIDE) -> Jpeg:
    """An upload as an upright JPEG, for formats that browsers cannot show. A header has its full size."""
    _, width, height, _ = load(required(upload))
    return Jpeg(preview(required(upload), side), headers={"Picture-Size": f"{width}x{height}"})
