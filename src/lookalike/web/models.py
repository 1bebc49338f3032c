"""The shapes of the API's requests and answers."""

import io
from typing import Self

from PIL import Image
from pydantic import BaseModel, Field

from lookalike.clearing.group import Group
from lookalike.grouping.families import Level
from lookalike.methods.cah import Explanation
from lookalike.pictures.preview import data_url
from lookalike.store.records import File
from lookalike.text import as_unicode, readable
from lookalike.web.site import short_id


class Picture(BaseModel):
    id: int
    name: str
    path: str
    width: int
    height: int
    format: str
    size: int = Field(description="In bytes.")
    modified: float = Field(description="In seconds since 1970.")
    digest: str = Field(description="The first half of the file's SHA-256.")

    @classmethod
    def of(cls, file: File, **more: object) -> Self:
        names = {"name": as_unicode(file.path.name), "path": as_unicode(file.path)}
        spelled = {"modified": file.modified / 1e9, "digest": file.digest.hex()}
        return cls.model_validate(file._asdict() | names | spelled | more)


class Pictures(BaseModel):
    total: int
    pictures: list[Picture]


class Match(Picture):
    score: float = Field(description="From 0 to 1; higher is closer.")
    raw: float = Field(description="The method's own measure.")


class Matches(BaseModel):
    matches: list[Match]


class Copy(Picture):
    score: float
    relation: str
    mirrored: bool
    angle: float = Field(description="Degrees counter-clockwise.")
    scale: float
    shown: float = Field(description="How much of the query this picture shows.")
    fills: float = Field(description="How much of this picture that takes up.")
    outline: list[tuple[float, float]] = Field(description="Where the shared part lies, in this picture's pixels.")


class Copies(BaseModel):
    matches: list[Copy]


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
    keep: Picture
    reason: str
    others: list[Picture]
    spare: list[int] = Field(description="The ids of the others that may go.")
    held: dict[int, str] = Field(description="For the id of each of the rest, why it must stay.")

    @classmethod
    def of(cls, group: Group) -> Self:
        keep, *others = map(Picture.of, group.files)
        held = {file.id: readable(group.held[file.path]) for file in group.files if file.path in group.held}
        return cls(
            id=short_id(group), level=group.level, keep=keep, reason=readable(group.reason), others=others,
            spare=[file.id for file in group.spare_files], held=held,
        )  # fmt: skip


class Groups(BaseModel):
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
    version: int = Field(description="Rises when pictures have come, changed or gone.")
    method: str = Field(description="The default.")
    methods: list[str]
    max_upload: int = Field(description="In bytes.")
