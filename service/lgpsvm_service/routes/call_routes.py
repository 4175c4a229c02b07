"""Calling samples, and turning calls that a client has kept into CSV or pages."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from lgpsvm.io.records import dataset_from_records
from lgpsvm_service import reader_tasks
from lgpsvm_service.answers import answer_calls
from lgpsvm_service.backend import Backend, BackendDep, backend_of
from lgpsvm_service.http.accept import CSV, HTML, JSON, preferred_type
from lgpsvm_service.http.openapi import NEW_SAMPLE, answer_body, data_body
from lgpsvm_service.intake.json_body import parse_small
from lgpsvm_service.routes.common import CsvResponse, also_as, model_answer
from lgpsvm_service.routes.receiving import is_json, json_options, receive, receive_json
from lgpsvm_service.schemas import CallsAnswer, PredictFields

router = APIRouter(tags=["Calls"])

# A small JSON prediction is answered in this process. Within these bounds, none holds the event
# loop or the GIL for more than a few milliseconds; anything larger goes to a reader.
_SMALL_BODY_BYTES = 2**19
_SMALL_BATCH = 16
_ON_LOOP_MODEL_BYTES = 2**25


@router.post(
    "/predict",
    response_model=CallsAnswer,
    responses=also_as(CSV, HTML),
    openapi_extra=data_body(PredictFields, NEW_SAMPLE),
)
async def predict(request: Request) -> Response:
    """Calls each sample's class. `Accept` can ask for CSV, or for pages that explain each call."""
    backend = backend_of(request)
    media_type = preferred_type(request.headers.get("accept", ""), JSON, CSV, HTML)
    if media_type != HTML and (answer := await _predict_here(request, backend, media_type)):
        return answer
    async with receive(request, PredictFields) as received:
        model_id = await backend.models.resolve(received.options.model)
        found = await run_in_threadpool(backend.store.models.get, model_id)
        content = await backend.readers.run(
            request,
            reader_tasks.predict,
            received.upload,
            await backend.models.bundle(model_id),
            received.options,
            media_type,
            files=received.files,
        )
    return model_answer(content, media_type, model_id, found.identity)


async def _predict_here(request: Request, backend: Backend, media_type: str) -> Response | None:
    """The answer to a small JSON request, or None for any other."""
    size, limits = int(request.headers.get("content-length", 0)), backend.limits
    if not (0 < size <= _SMALL_BODY_BYTES and is_json(request)):
        return None
    body = parse_small(await request.body(), PredictFields, limits, _SMALL_BATCH)
    if body is None:
        return None
    options = json_options(request, PredictFields, body.options)
    model_id = await backend.models.resolve(options.model)
    model = await backend.models.get(model_id)

    def answer() -> Response:
        dataset = dataset_from_records(
            body.genes,
            body.samples,
            options=options,
            known_genes=model.genes,
            preferred_measure=model.measure,
            labelled=False,
            limits=limits,
        )
        content = answer_calls(model_id, model, dataset, options, media_type, limits)
        return model_answer(content, media_type, model_id, model.identity)

    # Other genes than the model's may have to be translated, which loads a table the first time.
    is_quick = not options.explain and (
        body.genes == model.genes
        if body.genes
        else not any(isinstance(sample.values, dict) for sample in body.samples)
    )
    if is_quick and len(body.samples) * model.nbytes <= _ON_LOOP_MODEL_BYTES:
        return answer()
    return await run_in_threadpool(answer)


@router.post(
    "/calls",
    response_class=CsvResponse,
    responses=also_as(HTML),
    openapi_extra=answer_body(CallsAnswer),
)
async def convert_calls(request: Request, backend: BackendDep) -> Response:
    """Turns an answer of `/predict`, with any of its predictions, into CSV or explanation pages.

    The expression data is not needed again. For CSV, neither is the model.
    """
    media_type = preferred_type(request.headers.get("accept", ""), CSV, HTML)
    run, limits = backend.readers.run, backend.limits
    async with receive_json(request) as files:
        if media_type == CSV:
            return CsvResponse(await run(request, reader_tasks.calls_csv, limits, files=files))
        caller = await run(request, reader_tasks.model_of_calls, files=files)
        found = await run_in_threadpool(backend.store.models.get, caller.model_id)
        bundle = await backend.models.bundle(found.id)
        page = await run(request, reader_tasks.calls_page, bundle, limits, files=files)
    return model_answer(page, HTML, found.id, found.identity)
