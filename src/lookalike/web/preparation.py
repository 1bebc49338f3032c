"""The long work that an answer needs first: whether to start it or to ask, and how far it has come."""

import asyncio
import dataclasses
import functools
from collections.abc import Hashable
from typing import Literal, NamedTuple, TypeAlias

from starlette.concurrency import run_in_threadpool

from lookalike.grouping.graph import Level
from lookalike.methods.base import Describer
from lookalike.recent import remember
from lookalike.store.selection import Selection
from lookalike.text import readable
from lookalike.web import models
from lookalike.web.jobs import CancelledError, Job
from lookalike.web.state import ServerState

# To wait for the work; to answer with what there is, and start only cheap or agreed work; or to agree to it.
Mode: TypeAlias = Literal["wait", "ask", "start"]

_UNASKED_SECONDS = 5
_ALWAYS_ASKED = 0.04  # seconds a picture: the networks
_GRACE_SECONDS = 1  # for which even the page waits, since most work is done by then
_OUTCOMES_KEPT = 100


@dataclasses.dataclass(frozen=True)
class Need:
    among: Selection
    describers: tuple[Describer, ...] = ()
    facts: bool = False
    level: Level | None = None  # if the pictures must be grouped too
    models: bool = dataclasses.field(default=False, compare=False)  # whether the query itself must be described


class Standing(NamedTuple):
    coverage: models.Coverage
    can_answer: bool
    job: Job | None


class Preparation:
    def __init__(self, state: ServerState) -> None:
        self._state = state
        self._last: dict[Hashable, tuple[int, Job]] = {}  # each need's job, after the version it began with

    async def meet(self, need: Need, mode: Mode) -> Standing:
        """Waiting holds no thread, so any number of requests may."""
        standing = await run_in_threadpool(self._standing, need, mode)
        if not standing.job:
            return standing
        outcome = asyncio.wrap_future(standing.job.outcome)
        outcome.add_done_callback(lambda done: done.exception())  # it counts as seen, also if nobody waits any more
        await asyncio.wait([outcome], timeout=None if mode == "wait" else _GRACE_SECONDS)
        if mode == "wait":
            outcome.result()
            return standing._replace(can_answer=True)
        return await run_in_threadpool(self._standing, need, None)

    def _standing(self, need: Need, mode: Mode | None) -> Standing:
        """Without a mode, nothing is started."""
        state, index, unfiltered = self._state, self._state.index, Selection(need.among.paths)
        needs_facts = need.facts or need.among.filters.need_facts
        lacks_facts = needs_facts and index.cost(unfiltered, [], facts=True).unread > 0
        among = unfiltered if lacks_facts else need.among
        cost = index.cost(among, need.describers, facts=lacks_facts)
        sizes = [one.download_size() for one in need.describers if cost.unread or need.models]
        downloads = [size for size in sizes if size is not None]
        version, review = state.reviews.get(need.level, (None, None))
        is_outdated = bool(need.level) and version != state.version

        # Only the page can ask, so for it a job that has failed, or was cancelled, stays so.
        job, failure, is_settled = self._last_try(need)
        is_due = bool(downloads or is_outdated or (cost.unread and (mode == "wait" or not is_settled)))
        is_free = not failure and self._is_agreed(need, cost.seconds, cost.unread, sum(downloads))
        if mode == "start":
            index.consent.set((one.name for one in need.describers), is_given=True)
        if is_due and not job and mode and (is_free or mode != "ask"):
            job = self._start(need)

        total = cost.total if mode == "wait" else index.count(among)  # of files, as the page counts everywhere
        ready = total - cost.unread if cost.unread < cost.total else 0
        coverage = models.Coverage(pictures=ready, total=total, job=job.id if job else None, is_outdated=is_outdated)
        if is_due and not job and not is_free:
            coverage.cost = models.Cost(pictures=total - ready, seconds=cost.seconds, download=sum(downloads))
            coverage.problem = readable(failure) if failure and not isinstance(failure, CancelledError) else None
        has_some = bool(review) if need.level else coverage.pictures > 0 or not is_due
        return Standing(coverage, has_some and not (is_due and (lacks_facts or downloads)), job if is_due else None)

    def _last_try(self, need: Need) -> tuple[Job | None, BaseException | None, bool]:
        """Its job, if that is running; what ended it early; and whether it left only pictures that cannot be read."""
        began, job = self._last.get(need, (None, None))
        if job and job.is_cancelled:
            return None, CancelledError(), False
        if not (job and job.outcome.done()):
            return job, None, False
        return None, job.outcome.exception(), not job.outcome.exception() and began == self._state.version

    def _is_agreed(self, need: Need, seconds: float, pictures: int, download: int) -> bool:
        is_slow = pictures and any(one.seconds > _ALWAYS_ASKED for one in need.describers)
        is_cheap = seconds < _UNASKED_SECONDS and not (is_slow or download)
        known = (self._state.method.partition(":")[0], "fingerprint")
        return is_cheap or all(one.name in known or one.name in self._state.index.consent for one in need.describers)

    def _start(self, need: Need) -> Job:
        version, title = self._state.version, "Looking for duplicates" if need.level else "Preparing the pictures"
        job = self._state.jobs.start(need, title, functools.partial(self._work, need))
        job.on_cancel = lambda: self._state.index.consent.set((one.name for one in need.describers), is_given=False)
        remember(self._last, need, (version, job), _OUTCOMES_KEPT)
        return job

    def _work(self, need: Need) -> None:
        state, version = self._state, self._state.version
        if need.facts or need.among.filters.need_facts:
            state.index.prepare(Selection(need.among.paths), [], facts=True)
        for describer in need.describers if need.models else ():
            describer.download(state.jobs.note)
        state.index.prepare(need.among, need.describers)
        if need.level:
            state.reviews[need.level] = version, state.index.review(need.among, need.level)
