"""Requests take turns at the cores, and one whose client has left meanwhile is dropped."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from lookalike.machine import usable_cores

_Answer = TypeVar("_Answer")
_CLIENT_HAS_LEFT = 499


async def in_turn(request: Request, queue: str, work: Callable[[], _Answer]) -> _Answer:
    """Each queue has its own turns, so that no search waits behind a screen of thumbnails."""
    queues: dict[str, asyncio.Semaphore] = request.app.state.queues
    async with queues.setdefault(queue, asyncio.Semaphore(usable_cores() + 1)):
        if await request.is_disconnected():
            raise HTTPException(_CLIENT_HAS_LEFT, "the client has left")
        return await run_in_threadpool(work)
