"""Duplicates for a person: decide on them all, clear once, and take any of it back."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException

from lookalike.clearing import holdings
from lookalike.clearing.plan import Plan
from lookalike.clearing.review import Choice, Move, OutdatedError, Review
from lookalike.clearing.undo import Cleared
from lookalike.grouping.builder import describers_for
from lookalike.grouping.graph import Level
from lookalike.store.journal import Moved
from lookalike.text import as_unicode, readable, short_id
from lookalike.web import models
from lookalike.web.parameters import AS_SET, Among, Answering, State
from lookalike.web.preparation import Need
from lookalike.web.state import ServerState

router = APIRouter()


async def _review(state: State, level: Level = "same") -> Review:
    if level not in state.reviews:
        raise OutdatedError("the duplicates have not been looked for yet")
    return state.reviews[level][1]


Shown = Annotated[Review, Depends(_review)]


@router.get("/review", **AS_SET)
async def groups(state: State, among: Among, answering: Answering, level: Level = "same") -> models.ReviewedGroups:
    """The groups that have a file in the selection, with their files elsewhere too."""

    def reviewed() -> models.ReviewedGroups:
        found = state.reviews[level][1].groups()
        if among != state.selection:
            chosen = {
                *state.index.overview(among).ordered(by_time=False).tolist(),
                *state.index.overview(among).videos(),
            }
            found = [one for one in found if any(file.id in chosen for file in one.group.files)]
        return models.ReviewedGroups(groups=list(map(models.ReviewedGroup.of_reviewed, found)))

    need = Need(state.selection, tuple(describers_for(level)), among.filters.need_facts or level == "similar", level)
    return await answering(need, reviewed, models.ReviewedGroups(groups=[]))


@router.get("/review/groups/{group}")
def differences(review: Shown, group: str) -> dict[int, dict[str, str]]:
    """For each file's id, the tags and companions in which the group's files differ."""
    found = holdings.differences(review.groups([group])[0].group.files)
    return {
        file: {readable(field): readable(value) for field, value in fields.items()} for file, fields in found.items()
    }


@router.post("/review/decisions")
def decide(review: Shown, decisions: list[models.Decision]) -> list[models.ReviewedGroup]:
    """Each replaces all that was decided about its group. No file moves."""
    review.decide([Choice(one.group, one.keeper, dict(one.actions)) for one in decisions])
    return list(map(models.ReviewedGroup.of_reviewed, review.groups(one.group for one in decisions)))


@router.post("/review/dismiss")
def dismiss(state: State, review: Shown, choice: models.Choice) -> models.DismissalId:
    """Set some of a group's pictures, or all, apart from the rest."""
    number = review.dismiss(choice.group, choice.pictures)
    state.notice_changes()
    return models.DismissalId(id=number)


@router.get("/review/plan")
def plan(review: Shown) -> models.Plan:
    """What the decisions add up to."""
    moves = review.moves()
    return models.Plan(id=_id_of(moves), moves=list(map(models.PlannedMove.of, moves)))


@router.post("/review/plan/{plan}")
async def clear(state: State, review: Shown, plan: str) -> models.Trashed:
    """Move those files to the trash, unless the plan has changed since it was shown."""

    def carry_out() -> Cleared:
        if _id_of(moves := review.moves()) != plan:
            raise OutdatedError("the files or your decisions have changed meanwhile; look at the list again")
        try:
            return state.index.clear(Plan([move.removal for move in moves]), trash=True)
        finally:
            review.settle(move.file for move in moves if not move.file.path.exists())

    return await _moving(state, plan, "Moving to the trash", carry_out)


@router.get("/history")
def history(state: State) -> models.History:
    """The clearings and dismissals that can be taken back, the latest first."""
    clearings = [
        models.Clearing(
            id=str(batch), time=batch / 1e9, paths=[as_unicode(move.source) for move in moves],
            is_in_trash=moves[0].destination is None,
        )
        for batch, moves in _clearings(state).items()
    ]  # fmt: skip
    dismissals = [
        models.Dismissal(id=number, paths=list(map(as_unicode, paths))) for number, paths in _dismissals(state).items()
    ]
    return models.History(clearings=clearings[::-1], dismissals=dismissals[::-1])


@router.post("/history/clearings/{clearing}/undo")
async def restore(state: State, clearing: int) -> models.Trashed:
    def put_back() -> Cleared:
        if clearing not in _clearings(state):
            raise HTTPException(404, "those files have been restored already")
        return state.index.undo(batch=clearing)

    return await _moving(state, clearing, "Restoring", put_back)


@router.post("/history/dismissals/{dismissal}/undo", status_code=204)
def undismiss(state: State, dismissal: int) -> None:
    if dismissal in _dismissals(state):
        state.index.dismissed().take_back_group(dismissal)
        state.notice_changes()


async def _moving(state: ServerState, key: object, title: str, move: Callable[[], Cleared]) -> models.Trashed:
    """The same request twice shares one job."""

    def work() -> models.Trashed:
        state.take_in(cleared := move())
        return models.Trashed.of(cleared)

    answer: models.Trashed = await asyncio.wrap_future(state.jobs.start((title, key), title, work).outcome)
    return answer


def _id_of(moves: list[Move]) -> str:
    return short_id([(*move.removal[:2], move.loss) for move in moves])


def _clearings(state: ServerState) -> dict[int, list[Moved]]:
    batches: dict[int, list[Moved]] = {}
    for move in state.index.moved():
        batches.setdefault(move.batch, []).append(move)
    return {batch: moves for batch, moves in batches.items() if all(state.serves(move.source) for move in moves)}


def _dismissals(state: ServerState) -> dict[int, list[Path]]:
    groups = {number: list(filter(None, paths)) for number, paths in state.index.dismissed().groups().items()}
    return {number: paths for number, paths in groups.items() if paths and all(map(state.serves, paths))}
