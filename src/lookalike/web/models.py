"""The shapes of the API's requests and answers."""

import io
from typing import Literal, Self

from PIL import Image
from pydantic import BaseModel, Field

from lookalike.clearing.group import Group
from lookalike.clearing.review import Move, Reviewed
from lookalike.clearing.undo import Cleared
from lookalike.grouping.graph import Level
from lookalike.methods.cah import Explanation
from lookalike.pictures.preview import data_url
from lookalike.reports.records import CopyRecord, MatchRecord, PictureRecord, picture_record
from lookalike.store.decisions import Action
from lookalike.store.records import Skipped
from lookalike.text import as_unicode, readable


class Cost(BaseModel):
    pictures: int = Field(description="That must be read.")
    seconds: float = Field(description="A rough guess.")
    download: int = Field(description="In bytes.")


class Coverage(BaseModel):
    pictures: int = Field(description="Those that are ready to be searched, of the `total`.")
    total: int
    job: int | None = Field(description="The one that is working on the rest.")
    is_outdated: bool = Field(description="Whether files have changed since these groups were found.")
    is_answered: bool = Field(
        default=True, description="If not, the list is empty only because there is nothing to go by yet."
    )
    cost: Cost | None = Field(default=None, description="Of the rest, if that waits for `work=start`.")
    problem: str | None = Field(default=None, description="Why the last try at the rest failed.")


class Selected(BaseModel):
    coverage: Coverage | None = None
    undated: int = Field(default=0, description="With `taken`: how many pictures were left out for having no date.")


class Pictures(Selected):
    total: int
    pictures: list[PictureRecord]
    position: int | None = None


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
    def of(cls, group_id: str, group: Group, **more: object) -> Self:
        keep, *others = (picture_record(file, as_unicode) for file in group.files)
        held = {file.id: readable(group.held[file.path]) for file in group.files if file.path in group.held}
        return cls(
            id=group_id, level=group.level, keep=keep, reason=readable(group.reason), others=others,
            spare=[file.id for file in group.spare_files], held=held, **more,
        )  # fmt: skip


class Groups(Selected):
    groups: list[Duplicates]


class ReviewedGroup(Duplicates):
    actions: dict[int, Action] = Field(description="For the id of each file on which something is decided.")

    @classmethod
    def of_reviewed(cls, reviewed: Reviewed) -> Self:
        return cls.of(reviewed.id, reviewed.group, actions=reviewed.actions)


class ReviewedGroups(Selected):
    groups: list[ReviewedGroup]


class Decision(BaseModel, extra="forbid"):
    group: str
    keeper: int | None = Field(description="Without one, nothing is decided.")
    actions: dict[int, Literal["keep", "clear", "overrule"]] = Field(
        default={}, description="A held file goes only by `overrule`."
    )


class PlannedMove(BaseModel):
    file: PictureRecord
    keeper: str
    loss: str | None = Field(description="Why it was held, if that was overruled.")

    @classmethod
    def of(cls, move: Move) -> Self:
        loss = None if move.loss is None else readable(move.loss)
        return cls(file=picture_record(move.file, as_unicode), keeper=as_unicode(move.removal.keeper.path), loss=loss)


class Plan(BaseModel):
    id: str
    moves: list[PlannedMove]


class Clearing(BaseModel):
    id: str
    time: float = Field(description="In seconds since 1970.")
    paths: list[str]
    is_in_trash: bool


class DismissalId(BaseModel):
    id: int


class Dismissal(DismissalId):
    paths: list[str]


class History(BaseModel):
    clearings: list[Clearing]
    dismissals: list[Dismissal]


class Choice(BaseModel, extra="forbid"):  # a misspelled `pictures` must not mean all of them
    group: str = Field(description="A group's id.")
    pictures: list[int] | None = Field(default=None, description="Which of its others; by default, all.")


class Left(BaseModel):
    path: str
    reason: str

    @classmethod
    def of(cls, skipped: Skipped) -> Self:
        return cls(path=as_unicode(skipped.path), reason=readable(skipped.reason).removesuffix("; use --move-to"))


class Trashed(BaseModel):
    moved: list[str]
    skipped: list[Left]

    @classmethod
    def of(cls, cleared: Cleared) -> Self:
        return cls(
            moved=[as_unicode(move.source) for move in cleared.moved], skipped=list(map(Left.of, cleared.skipped))
        )


class PassedOver(BaseModel):
    skipped: list[Left]
    ignored: list[Left]
    excluded: list[str]
    in_cloud: int


class Folder(BaseModel):
    id: str
    path: str


class Work(BaseModel):
    stage: str
    done: int
    total: int | None


class Job(BaseModel):
    id: int
    title: str
    progress: Work | None


class Status(BaseModel):
    pictures: int
    skipped: int
    ignored: int = Field(description="Files that are no pictures.")
    folders: list[str]
    away: list[str] = Field(description="Those of them that are not there, as on an unplugged drive.")
    paused: bool = Field(description="Whether indexing was cancelled.")
    jobs: list[Job]
    jobs_ended: int = Field(description="Rises with each.")
    indexing: bool = Field(description="Whether the first pass over the folders is still running.")
    progress: Work | None
    problem: str | None = Field(description="Why the last update failed.")
    notice: str | None = Field(description="Why changes to the folders may show late.")
    version: int = Field(description="Rises when pictures have come, changed or gone.")
    method: str = Field(description="The default.")
    methods: list[str]
    max_upload: int = Field(description="In bytes.")
