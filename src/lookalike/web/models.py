"""The shapes of the API's requests and answers."""

import io
from typing import Self

from PIL import Image
from pydantic import BaseModel, Field

from lookalike.clearing.group import Group
from lookalike.grouping.graph import Level
from lookalike.methods.cah import Explanation
from lookalike.pictures.preview import data_url
from lookalike.reports.records import CopyRecord, MatchRecord, PictureRecord, picture_record
from lookalike.text import as_unicode, readable
from lookalike.web.state import short_id


class Selected(BaseModel):
    undated: int = Field(0, description="With `taken`: how many pictures were left out for having no date.")


class Pictures(Selected):
    total: int
    pictures: list[PictureRecord]


class Matches(Selected):
    matches: list[MatchRecord]


class Copies(Selected):
    matches: list[CopyRecord]


class Histogram(BaseModel):
    quantized: str = Field(description="The picture in its few colors, as a data URL.")
    colors: list[str]
    values: list[list[float]] = Field(description="For each color, a value for each sector.")

    @classmethod
    def of(cls, explanation: Explanation) -> Self:
        Image.fromarray(explanation.quantized).save(stream := io.BytesIO(), "PNG")
        colors = [f"#{swatch.tobytes().hex()}" for swatch in explanation.swatches]
        return cls(quantized=data_url(stream.getvalue(), "png"), colors=colors, values=explanation.histogram.tolist())


class Duplicates(BaseModel):
    id: str = Field(description="Changes when any of its files does.")
    level: Level
    keep: PictureRecord
    reason: str
    others: list[PictureRecord]
    spare: list[int] = Field(description="The ids of the others that may go.")
    held: dict[int, str] = Field(description="For the id of each of the rest, why it must stay.")

    @classmethod
    def of(cls, group: Group) -> Self:
        keep, *others = (picture_record(file, as_unicode) for file in group.files)
        held = {file.id: readable(group.held[file.path]) for file in group.files if file.path in group.held}
        return cls(
            id=short_id(group), level=group.level, keep=keep, reason=readable(group.reason), others=others,
            spare=[file.id for file in group.spare_files], held=held,
        )  # fmt: skip


class Groups(Selected):
    groups: list[Duplicates]


class Choice(BaseModel, extra="forbid"):  # a misspelled `pictures` must not mean all of them
    group: str = Field(description="A group's id.")
    pictures: list[int] | None = Field(None, description="Which of its others; by default, all.")


class Left(BaseModel):
    path: str
    reason: str


class Trashed(BaseModel):
    moved: list[str]
    skipped: list[Left]


class Folder(BaseModel):
    id: str
    path: str


class Work(BaseModel):
    stage: str
    done: int
    total: int | None


class Status(BaseModel):
    pictures: int
    skipped: int
    folders: list[str]
    indexing: bool = Field(description="Whether the first pass over the folders is still running.")
    progress: Work | None
    problem: str | None = Field(description="Why the last update failed.")
    notice: str | None = Field(description="Why changes to the folders may show late.")
    version: int = Field(description="Rises when pictures have come, changed or gone.")
    method: str = Field(description="The default.")
    methods: list[str]
    max_upload: int = Field(description="In bytes.")
