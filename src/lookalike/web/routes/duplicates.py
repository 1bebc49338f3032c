"""Duplicates for a program: list the groups, and act on one at a time."""

import asyncio
import dataclasses

from fastapi import APIRouter, HTTPException

from lookalike.clearing.group import Group
from lookalike.grouping.graph import Level
from lookalike.store.records import Skipped
from lookalike.text import short_id
from lookalike.web import models
from lookalike.web.parameters import AS_SET, Among, State
from lookalike.web.state import ServerState

router = APIRouter()


@router.get("/duplicates", **AS_SET)
async def duplicates(state: State, among: Among, level: Level = "same", min_score: float = 0) -> models.Groups:
    def find() -> models.Groups:
        groups = state.index.duplicates(among, level=level, min_score=min_score)
        state.remember_groups((level, among), groups)
        found = models.Groups(groups=[models.Duplicates.of(short_id(group), group) for group in groups])
        if among.filters.period:
            found.undated = state.index.count_undated(among)
        return found

    job = state.jobs.start((level, among, min_score), "Looking for duplicates", find)
    answer: models.Groups = await asyncio.wrap_future(job.outcome)
    return answer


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
    state.take_in(cleared)
    cleared.skipped += (Skipped(path, f"it {group.held[path]}") for path in group.others if path in group.held)
    return models.Trashed.of(cleared)


def _chosen(state: ServerState, choice: models.Choice) -> Group:
    group = state.shown_group(choice.group)
    if group is None:
        raise HTTPException(404, "there is no such group now; ask /api/duplicates again")
    others = [file for file in group.files[1:] if choice.pictures is None or file.id in choice.pictures]
    if choice.pictures is not None and not 0 < len(others) == len(set(choice.pictures)):
        raise HTTPException(400, "pictures must be some of the group's others")
    return dataclasses.replace(group, files=[group.files[0], *others])
