"""Trained models, and what can be downloaded from each."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse

from lgpsvm.io.export import driving_genes_csv, held_out_csv
from lgpsvm_service import reader_tasks
from lgpsvm_service.backend import BackendDep
from lgpsvm_service.routes.common import (
    CsvResponse,
    Limit,
    Offset,
    as_json,
    attachment,
    strict_router,
)
from lgpsvm_service.schemas import ModelDetail, ModelList
from lgpsvm_service.stored_model import file_is_gone
from lgpsvm_worker.records import ModelSummary

router = strict_router("Models")

_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"


def _find(id: str, backend: BackendDep) -> ModelSummary:
    return backend.store.models.get(id)


Found = Annotated[ModelSummary, Depends(_find)]


class BundleResponse(FileResponse):
    media_type = "application/octet-stream"


@router.get("/models", response_model=ModelList)
def list_models(backend: BackendDep, limit: Limit = 50, offset: Offset = 0) -> Response:
    """Newest first."""
    models, total = backend.store.models.page(limit, offset)
    return as_json(ModelList(models=models, total=total))


@router.get("/models/{id}", response_model=ModelDetail)
async def get_model(found: Found, backend: BackendDep) -> Response:
    """The model with its genes, classes and training result. It never changes."""
    model = await backend.models.get(found.id)
    detail = ModelDetail(
        **dict(found), genes=model.genes, classes=model.classes, result=model.result
    )
    return as_json(detail)


@router.delete("/models/{id}", status_code=204)
async def delete_model(id: str, backend: BackendDep) -> None:
    """Deletes the model and its file. The job that made it stays."""
    await run_in_threadpool(backend.store.models.delete, id)
    backend.models.forget(id)


@router.get("/models/{id}/report", response_class=HTMLResponse)
async def get_report(found: Found, request: Request, backend: BackendDep) -> Response:
    """One self-contained HTML file, drawn when it is asked for."""
    bundle = backend.store.files.bundle(found.id)
    page = await backend.readers.run(request, reader_tasks.report, bundle)
    return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@router.get("/models/{id}/bundle", response_class=BundleResponse)
def get_bundle(found: Found, backend: BackendDep) -> Response:
    """The joblib file, for `lgpsvm predict` and `lgpsvm.load_model`."""
    path: Path = backend.store.files.bundle(found.id)
    if not path.exists():
        raise file_is_gone(path)
    return BundleResponse(path, headers=attachment(path.name), media_type=BundleResponse.media_type)


@router.get("/models/{id}/predictions.csv", response_class=CsvResponse)
async def get_held_out_predictions(found: Found, backend: BackendDep) -> Response:
    """Each training sample, as called by a model that never saw it."""
    model = await backend.models.get(found.id)
    text = await run_in_threadpool(held_out_csv, model.classes, model.result.predictions)
    return CsvResponse(text, headers=attachment(f"{found.id}-predictions.csv"))


@router.get("/models/{id}/genes.csv", response_class=CsvResponse)
async def get_driving_genes(found: Found, backend: BackendDep) -> Response:
    """The genes that drive each class."""
    model = await backend.models.get(found.id)
    text = driving_genes_csv(model.result.driving_genes)
    return CsvResponse(text, headers=attachment(f"{found.id}-genes.csv"))
