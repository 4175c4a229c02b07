"""The routes that take a cohort or a saved model: train, inspect, evaluate, adapt and import."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from fastapi.responses import HTMLResponse

from lgpsvm.io.inspection import Inspection
from lgpsvm.options import NameOption, TrainOptions
from lgpsvm_service import reader_tasks
from lgpsvm_service.backend import Backend, BackendDep
from lgpsvm_service.http.accept import HTML, JSON, preferred_type
from lgpsvm_service.http.openapi import answer_body, bundle_body, data_body
from lgpsvm_service.routes.common import Found, also_as, as_json, model_answer
from lgpsvm_service.routes.model_routes import model_detail
from lgpsvm_service.routes.receiving import receive, receive_json
from lgpsvm_service.schemas import (
    BUNDLE_FILES,
    AdaptFields,
    EvaluateFields,
    EvaluationAnswer,
    InspectFields,
    ModelDetail,
    TrainFields,
    only,
)
from lgpsvm_worker.store.files import publish
from lgpsvm_worker.store.tables import new_id
from lgpsvm_worker.summaries import Job

router = APIRouter(tags=["Data"])

_DRAFT = "model.joblib"


@router.post("/train", status_code=202, response_model=Job, openapi_extra=data_body(TrainFields))
async def train(
    request: Request,
    backend: BackendDep,
    key: Annotated[
        str,
        Header(
            alias="Idempotency-Key",
            description="Repeating a request with the same key gives the same job.",
        ),
    ] = "",
) -> Response:
    """Checks the data, then queues a job that trains a model on it. `Location` names the job."""
    store = backend.store
    await run_in_threadpool(store.jobs.check_room, key)
    job_id = new_id()
    async with (
        receive(request, TrainFields) as received,
        contextmanager_in_threadpool(store.files.workspace(job_id)) as workspace,
    ):
        options = only(TrainOptions, received.options)
        draft = workspace / "upload.npz"
        dataset, source, checksum = await backend.readers.run(
            request,
            reader_tasks.check_and_save,
            received.upload,
            options,
            draft,
            bool(key),
            files=received.files,
        )

        def accept() -> Response:
            publish(draft, store.files.upload(job_id))
            job = store.jobs.get(
                store.jobs.add(job_id, options, dataset, key, checksum, source=source)
            )
            if job.id == job_id:
                backend.queue.send(job_id)
            return as_json(job, 202, {"Location": f"/jobs/{job.id}"})

        return await run_in_threadpool(accept)


@router.post("/inspect", openapi_extra=data_body(InspectFields))
async def inspect(request: Request, backend: BackendDep) -> Inspection:
    """Shows how the data would be read. Labels are optional, and nothing is stored."""
    async with receive(request, InspectFields) as received:
        bundle = await _bundle_of(received.options.model, backend)
        return await backend.readers.run(
            request, reader_tasks.inspect, received.upload, bundle, files=received.files
        )


@router.post(
    "/models/{id}/evaluate",
    response_model=EvaluationAnswer,
    responses=also_as(HTML),
    openapi_extra=data_body(EvaluateFields),
)
async def evaluate(found: Found, request: Request, backend: BackendDep) -> Response:
    """Scores the model on a labelled cohort. With `Accept: text/html`, the answer is a report."""
    media_type = preferred_type(request.headers.get("accept", ""), JSON, HTML)
    async with receive(request, EvaluateFields) as received:
        content = await backend.readers.run(
            request,
            reader_tasks.evaluate,
            received.upload,
            await backend.models.bundle(found.id),
            await _bundle_of(received.options.against, backend),
            media_type,
            files=received.files,
        )
    return model_answer(content, media_type, found.id, found.identity)


@router.post(
    "/models/{id}/evaluation-report",
    response_class=HTMLResponse,
    openapi_extra=answer_body(EvaluationAnswer),
)
async def report_evaluation(found: Found, request: Request, backend: BackendDep) -> Response:
    """Turns an answer of `evaluate` into its report, without the expression data."""
    bundle = await backend.models.bundle(found.id)
    async with receive_json(request) as files:
        page = await backend.readers.run(request, reader_tasks.evaluation_page, bundle, files=files)
    return model_answer(page, HTML, found.id, found.identity)


@router.post(
    "/models/{id}/adapt",
    status_code=201,
    response_model=ModelDetail,
    openapi_extra=data_body(AdaptFields),
)
async def adapt(parent: Found, request: Request, backend: BackendDep) -> Response:
    """Makes a new model for another lab, from that lab's samples and any labels that they have."""
    store, model_id = backend.store, new_id()
    async with (
        receive(request, AdaptFields) as received,
        contextmanager_in_threadpool(store.files.workspace(model_id)) as workspace,
    ):
        name, draft = received.options.name, workspace / _DRAFT
        facts = await backend.readers.run(
            request,
            reader_tasks.adapt,
            received.upload,
            await backend.models.bundle(parent.id),
            name,
            draft,
            files=received.files,
        )
        made = await run_in_threadpool(
            store.models.add,
            model_id,
            draft,
            facts,
            origin="adapted",
            name=name,
            parent_id=parent.id,
        )
    return await model_detail(made, backend, is_new=True)


@router.post("/models", status_code=201, response_model=ModelDetail, openapi_extra=bundle_body())
async def import_model(request: Request, backend: BackendDep) -> Response:
    """Checks a saved model and stores it. Without `name`, it asks for the name in the file."""
    store, model_id = backend.store, new_id()
    async with (
        receive(request, NameOption, BUNDLE_FILES) as received,
        contextmanager_in_threadpool(store.files.workspace(model_id)) as workspace,
    ):
        draft = workspace / _DRAFT
        facts = await backend.readers.run(
            request, reader_tasks.import_bundle, received.upload, draft, files=received.files
        )
        name = received.options.name or facts.options.name
        made = await run_in_threadpool(
            store.models.add, model_id, draft, facts, origin="imported", name=name
        )
    return await model_detail(made, backend, is_new=True)


async def _bundle_of(model: str | None, backend: Backend) -> Path | None:
    return await backend.models.bundle(await backend.models.resolve(model)) if model else None
