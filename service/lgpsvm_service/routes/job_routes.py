"""Following, listing, canceling, retrying and deleting jobs."""

import asyncio
import time
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from lgpsvm_service.backend import BackendDep
from lgpsvm_service.http.hangup import watch_for_hang_up
from lgpsvm_service.routes.common import Limit, Offset, as_json, strict_router
from lgpsvm_service.schemas import JobList
from lgpsvm_worker.summaries import Job, Status

router = strict_router("Jobs")


@router.get("/jobs", response_model=JobList)
def list_jobs(
    backend: BackendDep, status: Status | None = None, limit: Limit = 50, offset: Offset = 0
) -> Response:
    """Newest first, without their results."""
    jobs, total = backend.store.jobs.page(status, limit, offset)
    return as_json(JobList(jobs=jobs, total=total))


@router.get("/jobs/{id}", response_model=Job)
async def get_job(
    id: str,
    request: Request,
    backend: BackendDep,
    wait: Annotated[
        float, Query(ge=0, le=60, description="Seconds to wait for the job to end.")
    ] = 0,
) -> Response:
    """The job, with its result once it has succeeded."""
    jobs = backend.store.jobs
    start = time.monotonic()
    with watch_for_hang_up(request) as check:
        while (waited := time.monotonic() - start) < wait and not backend.stopping.is_set():
            if (await run_in_threadpool(jobs.status, id)).is_final:
                break
            # The job may end on another host, so we look; less often, the longer it has taken.
            await asyncio.sleep(min(0.015 + waited / 40, 0.1))
            check()
    return await run_in_threadpool(lambda: as_json(jobs.get(id)))


@router.post("/jobs/{id}/cancel")
def cancel_job(id: str, backend: BackendDep) -> Job:
    """Stops a queued or running job. A job that has succeeded or failed gives 409."""
    return backend.store.jobs.cancel(id)


@router.post("/jobs/{id}/retry", status_code=202, response_model=Job)
def retry_job(id: str, backend: BackendDep) -> Response:
    """Queues a failed or canceled job again, with the same id and data. Any other gives 409."""
    job = backend.store.jobs.retry(id)
    backend.queue.send(job.id)
    return as_json(job, 202, {"Location": f"/jobs/{job.id}"})


@router.delete("/jobs/{id}", status_code=204)
def delete_job(id: str, backend: BackendDep) -> None:
    """Stops the job if need be, and deletes it with its uploaded data. Its model stays."""
    backend.store.jobs.delete(id)
