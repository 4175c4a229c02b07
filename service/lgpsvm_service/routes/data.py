"""The routes that take expression data: predict, train, inspect and evaluate."""

from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool

from lgpsvm.io.read import Inspection
from lgpsvm.io.records import dataset_from_records
from lgpsvm.options import ReadOptions, TrainOptions
from lgpsvm.results.estimates import Evaluation
from lgpsvm_service import reader_tasks
from lgpsvm_service.backend import Backend, BackendDep, backend_of
from lgpsvm_service.intake.json_samples import parse_body
from lgpsvm_service.intake.request import is_json, json_options, receive
from lgpsvm_service.openapi import data_body
from lgpsvm_service.routes.common import as_json
from lgpsvm_service.schemas import PredictFields, Predictions, TrainFields, only
from lgpsvm_worker.records import Job
from lgpsvm_worker.store.files import publish
from lgpsvm_worker.store.tables import new_id

router = APIRouter(tags=["Data"])

# A small JSON prediction is answered in this process. Within these bounds, none holds the event
# loop or the GIL for more than a few milliseconds; anything larger goes to a reader.
_SMALL_BODY_BYTES = 2**19
_SMALL_BATCH = 16
_ON_LOOP_MODEL_BYTES = 2**25


@router.post(
    "/predict",
    response_model=Predictions,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
    openapi_extra=data_body(PredictFields),
)
async def predict(request: Request) -> Response:
    """Calls each sample's class. With `Accept: text/csv`, the answer is CSV."""
    backend = backend_of(request)
    as_csv = _prefers_csv(request.headers.get("accept", ""))
    text = await _predict_here(request, backend, as_csv)
    if text is None:
        async with receive(request, PredictFields) as received:
            model_id = await backend.models.resolve(received.options.model)
            text = await backend.readers.run(
                request,
                reader_tasks.predict,
                received.upload,
                backend.store.files.bundle(model_id),
                received.options.min_probability,
                as_csv,
                files=received.files,
            )
    return Response(text, media_type="text/csv" if as_csv else "application/json")


async def _predict_here(request: Request, backend: Backend, as_csv: bool) -> str | None:
    """The answer to a small JSON request, or None for any other."""
    size = int(request.headers.get("content-length", 0))
    if not (0 < size <= _SMALL_BODY_BYTES and is_json(request)):
        return None
    body = parse_body(await request.body())
    if len(body.samples) > _SMALL_BATCH:
        return None
    options = json_options(request, PredictFields, body.model_extra or {})
    model_id = await backend.models.resolve(options.model)
    model = await backend.models.get(model_id)

    def answer() -> str:
        dataset = dataset_from_records(
            body.genes, body.samples, known_genes=model.genes, labelled=False, limits=backend.limits
        )
        return reader_tasks.predictions_text(
            model_id, model, dataset, options.min_probability, as_csv
        )

    if len(body.samples) * model.nbytes <= _ON_LOOP_MODEL_BYTES:
        return answer()
    return await run_in_threadpool(answer)


def _prefers_csv(accept: str) -> bool:
    return "text/csv" in accept.lower().partition("application/json")[0]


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
        dataset, checksum = await backend.readers.run(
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
            job = store.jobs.get(store.jobs.add(job_id, options, dataset, key, checksum))
            if job.id == job_id:
                backend.queue.send(job_id)
            answer = as_json(job)
            answer.status_code = 202
            answer.headers["Location"] = f"/jobs/{job.id}"
            return answer

        return await run_in_threadpool(accept)


@router.post("/inspect", openapi_extra=data_body(ReadOptions))
async def inspect(request: Request, backend: BackendDep) -> Inspection:
    """Shows how the data would be read. Labels are optional, and nothing is stored."""
    async with receive(request, ReadOptions) as received:
        return await backend.readers.run(
            request, reader_tasks.inspect, received.upload, files=received.files
        )


@router.post("/models/{id}/evaluate", openapi_extra=data_body(ReadOptions))
async def evaluate(id: str, request: Request, backend: BackendDep) -> Evaluation:
    """Scores the model on a labelled cohort that it was not trained on."""
    model = await run_in_threadpool(backend.store.models.get, id)
    bundle = backend.store.files.bundle(model.id)
    async with receive(request, ReadOptions) as received:
        return await backend.readers.run(
            request, reader_tasks.evaluate, received.upload, bundle, files=received.files
        )
