"""Stored models, and what can be downloaded from each."""

import os
from collections.abc import Iterator
from typing import IO, Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse

from lgpsvm_service import reader_tasks
from lgpsvm_service.backend import Backend, BackendDep
from lgpsvm_service.http.accept import HTML
from lgpsvm_service.model_tables import TABLES
from lgpsvm_service.routes.common import (
    CsvResponse,
    Found,
    Limit,
    Offset,
    as_json,
    attachment,
    model_answer,
    model_headers,
    strict_router,
)
from lgpsvm_service.schemas import ModelDetail, ModelList
from lgpsvm_worker.summaries import ModelSummary

router = strict_router("Models")

_PIECE_BYTES = 2**20


class BundleResponse(Response):
    media_type = "application/octet-stream"


@router.get("/models", response_model=ModelList)
def list_models(backend: BackendDep, limit: Limit = 50, offset: Offset = 0) -> Response:
    """Newest first."""
    models, total = backend.store.models.page(limit, offset)
    return as_json(ModelList(models=models, total=total))


@router.get("/models/{id}", response_model=ModelDetail)
async def get_model(found: Found, backend: BackendDep) -> Response:
    """The model with its genes, classes and training result. Only its `names` ever change."""
    return await model_detail(found, backend)


async def model_detail(found: ModelSummary, backend: Backend, *, is_new: bool = False) -> Response:
    model = await backend.models.get(found.id)
    own = {name: getattr(model, name) for name in ("genes", "classes", "symbols", "measure")}
    detail = ModelDetail(
        **dict(found) | own, is_format_1=not model.classifier.can_travel, result=model.result
    )
    headers = model_headers(found.id, model.identity)
    if is_new:
        headers["Location"] = f"/models/{found.id}"
    return await run_in_threadpool(as_json, detail, 201 if is_new else 200, headers)


@router.delete("/models/{id}", status_code=204)
async def delete_model(found: Found, backend: BackendDep) -> None:
    """Deletes the model and its file. The job that made it stays."""
    await run_in_threadpool(backend.store.models.delete, found.id)
    backend.models.forget(found.id)


@router.get("/models/{id}/report", response_class=HTMLResponse)
async def get_report(found: Found, request: Request, backend: BackendDep) -> Response:
    """One self-contained HTML file, drawn when it is asked for."""
    bundle = await backend.models.bundle(found.id)
    page = await backend.readers.run(request, reader_tasks.report, bundle)
    return model_answer(page, HTML, found.id, found.identity)


@router.get("/models/{id}/bundle", response_class=BundleResponse)
async def get_bundle(
    found: Found,
    request: Request,
    backend: BackendDep,
    share: Annotated[
        bool, Query(description="Gives a form with no sample's id, label or profile.")
    ] = False,
) -> Response:
    """The model's file, for `POST /models`, `lgpsvm predict` and `lgpsvm.load_model`."""
    if share:
        bundle = await backend.models.bundle(found.id)
        content, identity = await backend.readers.run(
            request, reader_tasks.shareable_bundle, bundle
        )
        headers = model_headers(found.id, identity) | attachment(f"{found.id}-shareable.joblib")
        return BundleResponse(content, headers=headers)
    # An open file outlives a delete, so the download is whole or does not begin.
    file = await run_in_threadpool(backend.store.models.open, found.id)
    headers = model_headers(found.id, found.identity) | attachment(f"{found.id}.joblib")
    headers["Content-Length"] = str(os.fstat(file.fileno()).st_size)
    return StreamingResponse(_pieces(file), 200, headers, BundleResponse.media_type)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while piece := file.read(_PIECE_BYTES):
            yield piece


def _add_table_route(name: str) -> None:
    @router.get(
        f"/models/{{id}}/{name}.csv",
        name=f"get_{name}_csv",
        description=TABLES[name].__doc__,
        response_class=CsvResponse,
    )
    async def get_table(found: Found, request: Request, backend: BackendDep) -> Response:
        bundle = await backend.models.bundle(found.id)
        content = await backend.readers.run(request, reader_tasks.table, bundle, name)
        headers = model_headers(found.id, found.identity) | attachment(f"{found.id}-{name}.csv")
        return CsvResponse(content, headers=headers)


for _name in TABLES:
    _add_table_route(_name)
