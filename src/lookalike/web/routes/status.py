"""How the server is doing."""

from fastapi import APIRouter

from lookalike.methods import method_names
from lookalike.store.records import Skipped
from lookalike.text import as_unicode, readable
from lookalike.web import models
from lookalike.web.guard import MAX_UPLOAD_BYTES
from lookalike.web.parameters import State

_MOST_LISTED = 1000
_METHODS = method_names()

router = APIRouter()


@router.get("/status")
async def status(state: State) -> models.Status:
    """From memory, so it is quick whatever else goes on."""
    indexing = state.indexing  # before the count, which must not lag behind it
    jobs = [
        models.Job(id=job.id, title=job.title, progress=(step := job.progress) and models.Work(**step._asdict()))
        for job in state.jobs.running()
    ]
    return models.Status(
        indexing=indexing,
        paused=state.is_paused,
        version=state.version,
        pictures=state.pictures,
        skipped=state.skipped,
        ignored=state.ignored,
        folders=list(map(as_unicode, state.folders)),
        away=list(map(as_unicode, state.away)),
        progress=next((job.progress for job in reversed(jobs) if job.progress), None),
        jobs=jobs,
        jobs_ended=state.jobs.ended,
        problem=state.problem and readable(state.problem),
        notice=state.notice,
        method=state.method,
        methods=list(dict.fromkeys([state.method, *_METHODS])),
        max_upload=MAX_UPLOAD_BYTES,
    )


@router.post("/jobs/{job}/cancel", status_code=204)
def cancel(state: State, job: int) -> None:
    """What it has done is kept."""
    state.jobs.cancel(job)


@router.post("/indexing/resume", status_code=204)
def resume(state: State) -> None:
    """After indexing was cancelled."""
    state.resume()


@router.get("/skipped")
def skipped(state: State) -> models.PassedOver:
    """The files that are not among the pictures, and why; the first 1,000 of each list."""
    found = state.index.status(state.selection)
    ignored = (
        Skipped(path, "it is a video, so it shows only under Duplicates" if kind == "video" else "it is no picture")
        for path, kind in state.index.overview(state.selection).ignored[:_MOST_LISTED]
    )
    return models.PassedOver(
        skipped=list(map(models.Left.of, found.skipped[:_MOST_LISTED])),
        ignored=list(map(models.Left.of, ignored)),
        excluded=[
            f"{as_unicode(', '.join(patterns))} in {as_unicode(root)}" for root, patterns in found.excludes.items()
        ],
        in_cloud=found.in_cloud,
    )
